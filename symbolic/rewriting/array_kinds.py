"""The number of dimensions of numpy's results, and whether they are truth values, for `kinds`.

One of numpy's scalars is an array without dimensions, since its truth values are not Python's:
their sum is their `or`.
"""

import ast
from collections.abc import Iterable
from itertools import product

from symbolic.rewriting.array_functions import ELEMENTWISE, OTHERS, REDUCTIONS
from symbolic.rewriting.kinds import NONE, NUMBER, UNIFORM, Analysis, Kind, Kinds
from symbolic.rewriting.trees import Node, callee

Shape = tuple[int, bool]
_LOGICAL = ast.BitAnd | ast.BitOr | ast.BitXor | ast.Add | ast.Mult | ast.Invert
MOST_DIMENSIONS = 2


def arrays(shapes: Iterable[Shape], site: Node) -> Kinds:
    return {Kind("array", (min(rank, MOST_DIMENSIONS + 1), truth), site) for rank, truth in shapes}


def is_truth(node: Node) -> bool:
    """Whether an expression is plainly True or False."""
    match node:
        case ast.Constant(value):
            return isinstance(value, bool)
        case ast.List(parts) | ast.Tuple(parts) | ast.BoolOp(_, parts):
            return bool(parts) and all(map(is_truth, parts))
        case ast.ListComp(item) | ast.BinOp(ast.List([item]), ast.Mult()):
            return is_truth(item)
    is_negation = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    return is_negation or isinstance(node, ast.Compare) or callee(node) == "builtins.bool"


def shapes(analysis: Analysis, kinds: Kinds, depth: int = 0) -> set[Shape]:
    """The shapes that numpy takes these for."""
    found = set()
    for kind in list(kinds):
        if kind.tag == "array":
            found.add(kind.detail)
        elif kind.tag in ("list", "tuple") and depth <= MOST_DIMENSIONS:
            inside = shapes(analysis, analysis.items({kind}), depth + 1)
            found |= {(rank + 1, truth) for rank, truth in inside}
        elif kind.tag in ("number", "text", "uniform"):
            found.add((0, False))
    return found


def shapes_of(analysis: Analysis, node: Node) -> set[Shape]:
    if isinstance(node, ast.List) and not node.elts:
        return {(1, False)}
    found = shapes(analysis, analysis.of(node))
    return {(rank, truth or is_truth(node)) for rank, truth in found}


def elementwise(node: Node, op: Node, left: Kinds, right: Kinds) -> Kinds:
    if isinstance(op, ast.In | ast.NotIn | ast.Is | ast.IsNot):
        return set()
    found = set()
    for a, b in product(left, right):
        own = [kind.detail for kind in (a, b) if kind.tag == "array"]
        if own and NONE not in (a, b):
            lists = any(kind.tag in ("list", "tuple") for kind in (a, b))
            if lists and isinstance(op, ast.Mult) and not max(own)[0]:
                continue  # A list is repeated.
            logical = isinstance(op, _LOGICAL) and len(own) == 2 and own[0][1] and own[1][1]
            found.add((max(max(own)[0], lists), logical or isinstance(op, ast.cmpop)))
    return arrays(found, node)


def indexed(analysis: Analysis, node: Node, sources: Kinds) -> Kinds:
    found: Kinds = set()
    for kind in [kind for kind in sources if kind.tag == "array"]:
        rank, truth = kind.detail
        keys = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        single = [key for key in keys if not isinstance(key, ast.Slice)]
        for chosen in product(*(shapes_of(analysis, key) for key in single)):
            left = rank - sum(each[0] == 0 for each in chosen)
            is_view = not any(each[0] for each in chosen)
            found |= arrays([(max(left, 0), truth)], kind.site if is_view else node)
    return found


def of_function(analysis: Analysis, node: Node, word: str) -> Kinds | None:
    """None if numpy's function of this name is not known."""
    given = [shapes_of(analysis, arg) for arg in node.args]
    named = {keyword.arg: keyword.value for keyword in node.keywords}
    wanted = getattr(named.get("dtype"), "id", None)
    if word in ("array", "scalar") and given:
        if UNIFORM in analysis.of(node.args[0]):
            return {UNIFORM}
        found = {(rank, wanted == "builtins.bool" if wanted else truth) for rank, truth in given[0]}
        return arrays(found, node)
    if word in REDUCTIONS and given:
        return _reduced(node, word, given[0], "axis" in named or len(given) > 1)
    if word in ELEMENTWISE and given:
        truth = ELEMENTWISE[word].is_boolean
        each = (
            (max(all_of)[0], all_of[0][1] if truth is None else truth) for all_of in product(*given)
        )
        return arrays(each, node)
    if formula := OTHERS.get((word, len(given))):
        truths = (
            {shape[1] for shape in given[0]} if formula.is_boolean is None else {formula.is_boolean}
        )
        truths = {True} if wanted == "builtins.bool" else truths
        return arrays(((formula.rank, truth) for truth in truths), node)
    return None


def _reduced(node: Node, word: str, given: set[Shape], has_axis: bool) -> Kinds:
    formula = REDUCTIONS[word]
    by_rows = has_axis or word in ("sort", "diff")
    found = (
        (
            max(rank - 1, 0) * by_rows + formula.rank,
            truth if formula.is_boolean is None else formula.is_boolean,
        )
        for rank, truth in given
    )
    return arrays(found, node)


def of_method(analysis: Analysis, node: Node, kind: Kind, word: str) -> Kinds:
    rank, _ = kind.detail
    match word:
        case "sort" | "fill":
            return {NONE}
        case "copy":
            return arrays([kind.detail], node)
        case "astype":
            return arrays(
                [(rank, getattr((*node.args, None)[0], "id", "") == "builtins.bool")], node
            )
        case "tolist" | "item":
            found = {NUMBER}
            for depth in range(rank * (word == "tolist")):
                found = analysis.made("list", (node, depth), found)
            return found
        case _ if word in REDUCTIONS:
            return _reduced(node, word, {kind.detail}, bool(node.args or node.keywords))
    return set()
