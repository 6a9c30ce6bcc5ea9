"""`print` does nothing, unless a game has no other result: then it pays what it prints last."""

import ast
from collections.abc import Iterator

from symbolic.core.errors import BadInput
from symbolic.rewriting.kinds import Analysis, changed_by
from symbolic.rewriting.libraries import EXITS, PRINTS, is_draw, rolling_functions
from symbolic.rewriting.simulation import TOP, Simulation
from symbolic.rewriting.trees import (
    Block,
    Loop,
    Node,
    assign,
    assigned,
    base_of,
    blocks,
    call,
    callee,
    callees,
    code,
    constant,
    header,
    name,
    placed,
    reads,
    rewrite,
    spelled,
    statements,
    walk,
)

SHOWN = "#shown"
_FORMATTING = ("builtins.str", "builtins.round", "builtins.format", "builtins.repr", "numpy.round")


class NoResult(BadInput):
    """A game neither returns its result nor prints it."""


def pieces(node: Node) -> Iterator[Node]:
    """The values in what is printed, without their formats and the words around them."""
    match node:
        case ast.JoinedStr(parts):
            yield from (
                p
                for part in parts
                for p in pieces(part.value if isinstance(part, ast.FormattedValue) else part)
            )
        case ast.BinOp(ast.Constant(str()), ast.Mod(), values):
            yield from (p for part in getattr(values, "elts", [values]) for p in pieces(part))
        case ast.BinOp(left, ast.Add(), right) if _is_text(node):
            yield from (*pieces(left), *pieces(right))
        case ast.Call(ast.Attribute(ast.Constant(str()), "format"), args, keywords):
            yield from (p for part in (*args, *(k.value for k in keywords)) for p in pieces(part))
        case ast.Call(_, [value, *rest]) if callee(node) in _FORMATTING and (
            rest or callee(node) != "builtins.round"
        ):
            yield from pieces(value)
        case ast.Starred(value):
            yield value
        case _:
            yield node


def _is_text(node: Node) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_text(node.left) or _is_text(node.right)
    is_literal = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_literal or isinstance(node, ast.JoinedStr) or callee(node) == "builtins.str"


def printed(statement: Node) -> list[Node] | None:
    """What a statement prints, if it does. A notebook shows an expression that stands alone."""
    if not isinstance(statement, ast.Expr):
        return None
    if isinstance(statement.value, ast.Call) and callee(statement.value) in PRINTS:
        return [piece for arg in statement.value.args for piece in pieces(arg)]
    return [statement.value] if isinstance(statement.value, ast.BinOp | ast.Name) else None


def remove_prints(simulation: Simulation, marked: bool) -> None:
    """If `marked`, each leaves a marker for `pay_what_is_printed`."""

    def change(node: Node) -> Node:
        if (values := printed(node)) is None:
            return node
        if not marked:
            return [
                placed(ast.Expr(value), node)
                for value in values
                if callees(value) or assigned(value)
            ]
        shown = call(SHOWN, values, node)
        shown.labels = list(map(spelled, values))
        return placed(ast.Expr(shown), node)

    def leave(node: Node) -> Node:
        is_exit = isinstance(node, ast.Expr) and callee(node.value) in EXITS
        if not is_exit:
            return node
        return [
            *(placed(ast.Expr(arg), node) for arg in node.value.args),
            *code("return None", node),
        ]

    simulation.rewrite(change)
    if marked and simulation.played in simulation.functions:
        played = simulation.functions[simulation.played]
        played.body = rewrite(played.body, leave)


def random_variables(simulation: Simulation, body: Block) -> set[str]:
    """The variables, and the functions, whose values may depend on a roll."""
    found = rolling_functions(simulation)

    def is_random(root: Node) -> bool:
        return any(each in found or is_draw(each) for each in reads(root))

    def visit(block: Block, steered: bool) -> None:
        for node in block:
            parts = header(node)
            here = steered or is_random(parts)
            if isinstance(node, Loop):
                leaving = (
                    s
                    for s in statements(node.body)
                    if any(isinstance(n, ast.Break | ast.Continue) for n in walk(s))
                )
                here = here or any(is_random(header(each)) for each in leaving)
            if here:
                changed = (base_of(part) for part in map(changed_by, walk(parts)) if part)
                found.update(assigned(parts), (getattr(part, "id", "") for part in changed))
            for inner in blocks(node):
                visit(inner, here)

    size = -1
    while size != (size := len(found)):
        visit(body, False)
    return found


def _last_prints(block: Block, depth: int = 0, always: bool = True) -> Iterator[tuple[Node, bool]]:
    """The prints that cannot run twice, each with whether it runs in every play."""
    for place, node in enumerate(block):
        if isinstance(node, ast.Expr) and callee(node.value) == SHOWN:
            left = any(isinstance(each, ast.Break) for each in block[place:])
            ended = any(
                "returned" in word for each in block[place:] for word in assigned(header(each))
            )
            if depth == 0 or (left and (depth == 1 or ended)):
                yield node, always
        for inner in blocks(node):
            yield from _last_prints(
                inner, depth + (inner is node.body if isinstance(node, Loop) else 0), False
            )


def pay_what_is_printed(simulation: Simulation) -> None:
    game, analysis = simulation.game, Analysis(simulation)
    varying = random_variables(simulation, game.body)

    def results(node: Node, words: bool) -> list[tuple[str, Node]]:
        def fits(value: Node) -> bool:
            kinds = {k.tag for k in analysis.of(value) if k.tag != "array" or k.detail[0]} - {
                "none"
            }
            is_random = any(each in varying or is_draw(each) for each in reads(value))
            return kinds == {"text"} if words else is_random and kinds <= {"number", "outside"}

        return [
            pair for pair in zip(node.value.labels, node.value.args, strict=True) if fits(pair[1])
        ]

    last = list(_last_prints(game.body))
    chosen = {node: found for node, always in last if always and (found := results(node, False))}
    shared = not chosen
    if shared:
        chosen = {node: found for node, _ in last if (found := results(node, False))}
    if not chosen:
        chosen = {
            node: found
            for node, always in last
            if (found := results(node, True)) and (not always or reads(found[-1][1]) & varying)
        }
        chosen = {node: found[-1:] for node, found in chosen.items()}
    if not chosen or (shared and len(set(map(len, chosen.values()))) > 1):
        who = (
            "this script"
            if simulation.played not in simulation.functions and simulation.played == TOP
            else "this game"
        )
        cure = (
            "Put one play in a function that returns its result, or print one number at the end. "
            "Several results go in a tuple: a list is taken for the results of many trials."
        )
        raise NoResult(
            f"{who} returns nothing, and it is unclear which printed value is its result", cure
        )
    labels: dict[str, str] = {}
    common = [simulation.fresh("printed") for _ in next(iter(chosen.values()))]

    def change(node: Node) -> Node:
        if not isinstance(node, ast.Expr) or callee(node.value) != SHOWN:
            return node
        kept = {id(value): label for label, value in chosen.get(node, ())}
        held, out = iter(common), []
        for value in getattr(node.value, "args", ()):
            if id(value) in kept:
                labels.setdefault(
                    variable := next(held) if shared else simulation.fresh("printed"),
                    kept[id(value)],
                )
            out.append(
                assign(variable, value) if id(value) in kept else placed(ast.Expr(value), node)
            )
        return out

    game.body = rewrite(game.body, change)
    end = placed(constant(None, game), next(reversed(chosen)))
    result = placed(ast.Tuple([name(each, end) for each in labels], ast.Load()), end)
    result.labels, result.is_printed = list(labels.values()), True
    game.body.append(placed(ast.Return(result), end))
