"""numpy's functions on arrays of one dimension, as expressions on lists."""

from typing import NamedTuple


class Formula(NamedTuple):
    text: str
    """A, B and C are the arguments, and I and J are new variables."""
    rank: int
    """The number of dimensions of the result."""
    is_boolean: bool | None = False
    """None if the result holds truth values just when the first argument does."""


REDUCTIONS = {
    "sum": Formula("sum(A)", 0),
    "prod": Formula("math.prod(A)", 0),
    "max": Formula("max(A)", 0, None),
    "min": Formula("min(A)", 0, None),
    "mean": Formula("sum(A) / len(A)", 0),
    "any": Formula("any(A)", 0, True),
    "all": Formula("all(A)", 0, True),
    "count_nonzero": Formula("sum([I != 0 for I in A])", 0),
    "argmax": Formula("list(A).index(max(A))", 0),
    "argmin": Formula("list(A).index(min(A))", 0),
    "ptp": Formula("max(A) - min(A)", 0),
    "median": Formula("(sorted(A)[len(A) // 2] + sorted(A)[(len(A) - 1) // 2]) / 2", 0),
    "cumsum": Formula("list(itertools.accumulate(A))", 1),
    "diff": Formula("[J - I for I, J in itertools.pairwise(A)]", 1),
    "sort": Formula("sorted(A)", 1, None),
}
"""These take `axis=` for a table."""

ELEMENTWISE = {
    "abs": Formula("abs(A)", 0, None),
    "floor": Formula("math.floor(A)", 0),
    "ceil": Formula("math.ceil(A)", 0),
    "sign": Formula("(A > 0) - (A < 0)", 0),
    "maximum": Formula("max(A, B)", 0, None),
    "minimum": Formula("min(A, B)", 0, None),
    "logical_and": Formula("bool(A and B)", 0, True),
    "logical_or": Formula("bool(A or B)", 0, True),
    "logical_not": Formula("not A", 0, True),
    "where": Formula("B if A else C", 0),
    "clip": Formula("min(max(A, B), C)", 0),
}

OTHERS = {
    ("arange", 1): Formula("list(range(A))", 1),
    ("arange", 2): Formula("list(range(A, B))", 1),
    ("arange", 3): Formula("list(range(A, B, C))", 1),
    ("zeros", 1): Formula("[0] * A", 1),
    ("ones", 1): Formula("[1] * A", 1),
    ("full", 2): Formula("[B] * A", 1),
    ("copy", 1): Formula("list(A)", 1, None),
    ("unique", 1): Formula("sorted(set(A))", 1, None),
    ("bincount", 1): Formula("[list(A).count(I) for I in range(max(A, default=-1) + 1)]", 1),
    ("array_equal", 2): Formula("list(A) == list(B)", 0, True),
    ("isin", 2): Formula("[I in B for I in A]", 1, True),
    ("dot", 2): Formula("sum([A[I] * B[I] for I in range(max(len(A), len(B)))])", 0),
    ("concatenate", 1): Formula("[J for I in A for J in I]", 1),
    ("append", 2): Formula("[*A, *B]", 1),
    ("flatnonzero", 1): Formula("[I for I in range(len(A)) if A[I]]", 1),
    ("size", 1): Formula("len(A)", 0),
}
"""By name and number of arguments."""

FUNCTIONS = frozenset({*REDUCTIONS, *ELEMENTWISE, *(word for word, _ in OTHERS), "array"})
