"""numpy's random functions, as those of `random`."""

import ast

from symbolic.rewriting.kinds import Analysis, tags
from symbolic.rewriting.libraries import (
    ARRAY,
    LEGACY,
    SCALAR,
    WRITTEN_OUT,
    library_function,
)
from symbolic.rewriting.simulation import Simulation
from symbolic.rewriting.trees import Node, call, cloned, expression, is_none, refused

_PLAIN = ("randint", "random_integers", "binomial", "geometric")
"""Without `size`, these give one of Python's own numbers."""


def drawn(
    simulation: Simulation, analysis: Analysis, full: str, given: dict[str, Node], at: Node
) -> Node | None:
    """The draw with these arguments, which may be repeated. None while their kinds are unknown."""
    word, size = full.rpartition(".")[2], given["size"]
    parts = {key.upper(): value for key, value in given.items()} | {"I": simulation.fresh("_")}
    for key in given.keys() & {"endpoint", "replace"}:
        if not isinstance(given[key], ast.Constant):
            return refused(at, f"`{key}` must be written as True or False")
    weighted = not is_none(given.get("p"))
    match word:
        case "randint" | "integers" | "random_integers":
            closed = word == "random_integers" or getattr(given.get("endpoint"), "value", False)
            ends = (
                "LOW, HIGH"
                if not is_none(given["high"])
                else f"{int(word == 'random_integers')}, LOW"
            )
            text = f"random.{'randint' if closed else 'randrange'}({ends})"
        case "random" | "uniform":
            text = "random.random()" if word == "random" else "LOW + (HIGH - LOW) * random.random()"
        case "binomial":
            text = "sum([random.random() < P for I in range(N)])"
        case "geometric":
            text = "F(P)"
        case _:
            if (faces := population(analysis, given["a"])) is None:
                return None
            parts["A"], word = faces, "weighted" if weighted else word
            text = "F(list(A), list(P))" if weighted else "random.choice(A)"
            if not given["replace"].value and not is_none(size):
                word = "weighted_sample" if weighted else word
                text = "F(list(A), list(P), SIZE)" if weighted else "random.sample(list(A), SIZE)"
                size = None
    if "F(" in text:
        parts["F"] = library_function(simulation, f"#{word}", WRITTEN_OUT[f"#{word}"], at).name
    one = expression(text, at, **parts)
    if size is None:
        return call(ARRAY, [one], at)
    if is_none(size):
        return (
            one if full.rpartition(".")[0] == LEGACY and word in _PLAIN else call(SCALAR, [one], at)
        )
    for length in reversed(size.elts if isinstance(size, ast.Tuple | ast.List) else [size]):
        text = "[X for I in range(N)]"
        one = call(
            ARRAY, [expression(text, at, X=one, I=simulation.fresh("_"), N=cloned(length))], at
        )
    return one


def population(analysis: Analysis, source: Node) -> Node | None:
    """numpy takes a number n for the numbers below n."""
    kinds = analysis.of(source)
    counts = {
        kind
        for kind in kinds
        if kind.tag == "number" or (kind.tag == "array" and not kind.detail[0])
    }
    if not kinds:
        return None
    if counts and tags(kinds - counts) - {"none"}:
        return refused(
            source, "this may be a number or a collection", "Give each a name of its own."
        )
    return expression("range(A)", source, A=source) if counts else source
