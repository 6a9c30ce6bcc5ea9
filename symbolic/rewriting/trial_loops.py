"""The shapes of a loop of trials, and of the statements that gather its results."""

import ast

from symbolic.rewriting.simulation import value_of
from symbolic.rewriting.trees import (
    Block,
    Loop,
    Node,
    assigned,
    blocks,
    code,
    exits,
    header,
    is_endless,
    reads,
    statements,
)


def range_of(source: Node) -> Node | None:
    match source:
        case ast.Call(ast.Name("builtins.range"), [count] | [ast.Constant(0), count], []):
            return count
        case ast.Call(
            ast.Name("builtins.range"),
            [ast.Constant(1), ast.BinOp(count, ast.Add(), ast.Constant(1))],
            [],
        ):
            return count
    return None


def with_counted_loops(body: Block) -> Block:
    """`i = 0; while i < n: …; i += 1` as a `for` loop."""
    for place, node in enumerate(body):
        match node:
            case ast.While(
                ast.Compare(ast.Name(word), [ast.Lt() | ast.NotEq() | ast.LtE() as op], [count]),
                inside,
                [],
            ):
                setting = [
                    each for each in statements(body[:place]) if word in assigned(header(each))
                ]
                steps = [each for each in statements(inside) if word in assigned(header(each))]
                start = code(f"X = {int(isinstance(op, ast.LtE))}", node, X=word)
                is_counted = (
                    list(map(ast.dump, steps)) == list(map(ast.dump, code("X += 1", node, X=word)))
                    and steps[0] in inside
                )
                if (
                    is_counted
                    and list(map(ast.dump, setting)) == list(map(ast.dump, start))
                    and setting[0] in body
                    and not exits(node, ast.Continue)
                    and not reads(count) & assigned(inside)
                ):
                    body[place] = code("for _ in range(N): B", node, _="_#0", N=count, B=inside)[0]
    return body


def times_run(
    block: Block, wanted: set[Node], so_far: set[int]
) -> tuple[set[int], set[int], set[int]]:
    """How often the wanted statements may have run: at the end, at a `break`, at a `continue`."""
    broken, continued = set[int](), set[int]()
    for node in block:
        if node in wanted:
            so_far = {min(n + 1, 2) for n in so_far}
        elif isinstance(node, ast.Break | ast.Continue):
            (broken if isinstance(node, ast.Break) else continued).update(so_far)
            so_far = set()
        elif isinstance(node, Loop):
            head, size = set(so_far), 0
            while size != (size := len(head)):
                end, left, again = times_run(node.body, wanted, head)
                head |= end | again
            done, *outer = times_run(node.orelse, wanted, set() if is_endless(node) else head)
            so_far, broken, continued = left | done, broken | outer[0], continued | outer[1]
        elif inner := blocks(node):
            ways = [
                times_run(each, wanted, so_far)
                for each in (*inner, *[[]] * isinstance(node, ast.Match))
            ]
            so_far, left, again = (set[int]().union(*column) for column in zip(*ways, strict=True))
            broken, continued = broken | left, continued | again
    return so_far, broken, continued


def runs_once(loop: Node, wanted: set[Node]) -> bool:
    end, _, continued = times_run(loop.body, wanted, {0})
    return end | continued == {1}


def gathering(node: Node, index: str) -> tuple[str, str] | None:
    """The variable in which a statement may gather a trial's result, and how it does."""
    match node:
        case ast.AugAssign(ast.Name(word), ast.Add() | ast.Sub()):
            return word, "total"
        case ast.Assign([ast.Name(word)], ast.BinOp(ast.Name(again), ast.Add() | ast.Sub())) if (
            word == again
        ):
            return word, "total"
        case ast.AugAssign(ast.Subscript(ast.Name(word)), ast.Add() | ast.Sub()):
            return word, "table"
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(word), "append"), [_])):
            return word, "list"
        case ast.Assign([ast.Subscript(ast.Name(word), ast.Name(place))], value) if (
            place == index and index not in reads(value)
        ):
            return word, "slot"
    return None


def adds_one(node: Node) -> bool:
    match node:
        case ast.AugAssign(_, ast.Add(), ast.Constant(1)) | ast.Assign(
            _, ast.BinOp(_, ast.Add(), ast.Constant(1))
        ):
            return True
    return False


def is_zeros(node: Node) -> bool:
    match node:
        case ast.Call(ast.Name("collections.Counter"), [], []) | ast.Call(ast.Name("numpy.zeros")):
            return True
        case ast.List(items) | ast.Dict(_, items):
            return all(value_of(item) == 0 for item in items)
        case ast.ListComp(item) | ast.DictComp(_, item) | ast.BinOp(ast.List([item]), ast.Mult()):
            return value_of(item) == 0
    return False
