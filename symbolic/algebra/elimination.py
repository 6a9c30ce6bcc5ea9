"""Solve x = b + A·x, where A holds the chances of a chain that is sure to be left.

Unknowns are eliminated cheapest first while the rows stay sparse. What remains goes to FLINT if
the entries are rationals, and to SuperLU if they are floats. Over any other field, such as that of
rational functions, elimination goes on to the end, and any regular system is solved.
A rational system that is not square goes straight to FLINT, by `dependence`.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from heapq import heapify, heappop, heappush
from typing import Any

from gmpy2 import mpq

from symbolic.algebra.rationals import bits, cost
from symbolic.core.budget import Allowance

Scalar = Any
"""An exact rational, a float, or an element of a field whose arithmetic accepts integers."""
Vector = dict[int, Scalar]

MOST_FILL = 64
FEW_UNKNOWNS = 30


class Linear:
    """A factored system. `rows` is used up, and a zero pivot raises `ZeroDivisionError`.

    The entries are rationals if there is a `budget`, of any field if `generic`, and else floats.
    """

    def __init__(
        self, rows: dict[int, Vector], budget: Allowance | None = None, *, generic: bool = False
    ) -> None:
        self.pivots: list[tuple[int, Scalar, Vector, Vector]] = []
        self.budget, self.generic = budget, generic
        self.eliminate(rows)
        self.core = list(rows)
        if rows:
            self.solve_core = _dense_exact(rows, budget) if budget else _sparse_float(rows)

    def eliminate(self, rows: dict[int, Vector]) -> None:
        users: dict[int, set[int]] = defaultdict(set)
        for i, row in rows.items():
            for j in row:
                users[j].add(i)
        queue = [(len(row) * len(users[i]), i) for i, row in rows.items()]
        heapify(queue)
        while queue:
            expected, i = heappop(queue)
            fill = len(rows[i]) * len(users[i])
            if fill > expected:
                heappush(queue, (fill, i))
            elif fill > MOST_FILL and len(rows) > FEW_UNKNOWNS and not self.generic:
                return
            else:
                self.pivot(i, rows, users)

    def borrow(self, i: int, rows: dict[int, Vector], users: dict[int, set[int]]) -> None:
        """Add to the equation of x[i], from which x[i] has cancelled, another that holds it."""
        lender = min((user for user in users[i] if user != i and rows[user][i]), default=None)
        if lender is None:
            raise ZeroDivisionError("the system is singular")
        zero = rows[i][i] - 1
        for j, entry in (*rows[lender].items(), (lender, -1)):
            rows[i][j] = rows[i].get(j, zero) + entry
            users[j].add(i)
        self.pivots.append((lender, 1, {}, {i: 1}))

    def pivot(self, i: int, rows: dict[int, Vector], users: dict[int, set[int]]) -> None:
        if self.generic and rows[i].get(i) == 1:
            self.borrow(i, rows, users)
        row = rows.pop(i)
        leaving = 1 - row.pop(i, 0)
        if leaving != 1:
            row = {j: entry / leaving for j, entry in row.items()}
        column = {user: rows[user].pop(i) for user in users.pop(i) if user != i}
        for j, entry in row.items():
            users[j].discard(i)
            users[j].update(column)
            for user, factor in column.items():
                rows[user][j] = rows[user].get(j, 0) + factor * entry
        self.pivots.append((i, leaving, row, column))
        if self.budget:
            size = max(map(bits, [leaving, *row.values()]))
            self.budget.spend(cost(size, (1 + len(row)) * (1 + len(column))))

    def solve(self, constants: Mapping[int, Scalar]) -> Vector:
        x: Vector = defaultdict(int, constants)
        for i, leaving, _, column in self.pivots:
            if x[i]:
                x[i] /= leaving
                for user, factor in column.items():
                    x[user] += factor * x[i]
        if self.core:
            x.update(zip(self.core, self.solve_core([x[i] for i in self.core]), strict=True))
        for i, _, row, _ in reversed(self.pivots):
            x[i] += sum(entry * x[j] for j, entry in row.items())
            if self.budget:
                self.budget.spend(cost(bits(x[i]), len(row)))
        return x


def dependence(
    rows: Sequence[Sequence[int | Fraction]], column: int | None = None
) -> list[int | Fraction] | None:
    """Weights that combine the columns into zero: 1 for `column`, and 0 for all after it.

    None if that column is independent of those before. By default it is the first that is not.

    >>> dependence([[1, 2, 5], [3, 6, 7]])
    [-2, 1, 0]
    """
    from flint import fmpq_mat

    from symbolic.algebra.polynomials import from_flint, to_flint

    echelon, rank = fmpq_mat([list(map(to_flint, row)) for row in rows]).rref()
    columns = range(echelon.ncols())
    pivots = [next(j for j in columns[i:] if echelon[i, j]) for i in range(rank)]
    free = next((j for j in columns if j not in pivots and column in (None, j)), None)
    if free is None:
        return None
    weights = {j: -from_flint(echelon[i, free]) for i, j in enumerate(pivots)} | {free: 1}
    return [weights.get(j, 0) for j in columns]


def _dense_exact(
    rows: dict[int, Vector], budget: Allowance
) -> Callable[[list[Scalar]], list[Scalar]]:
    from flint import fmpq_mat

    from symbolic.algebra.polynomials import to_flint

    count = len(rows)
    answer_bits = sum(max(map(bits, row.values()), default=1) for row in rows.values())
    budget.spend(count**2 / 4, to_come=count**2 * answer_bits / 2000)
    place = {i: position for position, i in enumerate(rows)}
    matrix = fmpq_mat(count, count)
    for i, row in rows.items():
        matrix[place[i], place[i]] = 1
        for j, entry in row.items():
            matrix[place[i], place[j]] -= to_flint(entry)

    def solve(constants: list[Scalar]) -> list[Scalar]:
        size = answer_bits + max(map(bits, constants))
        budget.spend(count**2 * size / 2000 + cost(size, count))
        answer = matrix.solve(fmpq_mat(count, 1, list(map(to_flint, constants))))
        return [mpq(int(entry.p), int(entry.q)) for entry in answer.entries()]

    return solve


def _sparse_float(rows: dict[int, Vector]) -> Callable[[list[Scalar]], list[Scalar]]:
    import numpy
    from scipy.sparse import csc_matrix
    from scipy.sparse.linalg import splu

    place = {i: position for position, i in enumerate(rows)}
    cells = [(place[i], place[j], -entry) for i, row in rows.items() for j, entry in row.items()]
    cells += [(position, position, 1.0) for position in place.values()]
    down, across, entries = zip(*cells, strict=True)
    try:
        factors = splu(csc_matrix((entries, (down, across))))
    except RuntimeError as error:
        raise ZeroDivisionError(str(error)) from error
    return lambda constants: list(map(float, factors.solve(numpy.array(constants, dtype=float))))
