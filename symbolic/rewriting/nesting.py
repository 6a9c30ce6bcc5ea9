"""A change of a list inside another, as the change of a copy that is then put back."""

import ast
from collections.abc import Iterator

from symbolic.rewriting.hoisting import Hoister
from symbolic.rewriting.kinds import Analysis, changed_by
from symbolic.rewriting.liveness import Liveness
from symbolic.rewriting.simulation import Function, Simulation
from symbolic.rewriting.trees import (
    Block,
    Comprehension,
    Node,
    assign,
    base_of,
    blocks,
    callee,
    callees,
    cloned,
    code,
    expression,
    header,
    loaded,
    name,
    reads,
    refusal,
    rewrite,
    spelled,
    statements,
    walk,
)


def kept_by(node: Node) -> Iterator[Node]:
    """The expressions whose very objects a statement puts in a variable or a collection."""
    for part in walk(header(node)):
        match part:
            case ast.Assign(_, value) | ast.ListComp(value) | ast.DictComp(_, value):
                yield value
            case ast.Tuple(items, ast.Load()) | ast.List(items, ast.Load()) | ast.Dict(_, items):
                yield from items
            case ast.Call(ast.Attribute(_, "append" | "insert"), items):
                yield from items


def without_nested_changes(simulation: Simulation, analysis: Analysis, function: Function) -> None:
    """`grid[i].append(x)` changes a copy and puts it back, if nothing else can hold that list."""

    def is_nested(node: Node) -> bool:
        target = changed_by(node)
        return isinstance(target, ast.Subscript) and bool(analysis.sites(analysis.of(target)))

    if not any(map(is_nested, walk(function.body))):
        return
    keys = {
        part.slice
        for node in walk(function.body)
        if is_nested(node)
        for part in walk(changed_by(node))
        if isinstance(part, ast.Subscript) and callees(part.slice)
    }
    function.body = Hoister(
        simulation, lambda n: n in keys or (isinstance(n, ast.Call) and is_nested(n))
    ).block(function.body)
    analysis, after = Analysis(simulation), Liveness(function.body).after
    loops = [
        (each, set(statements(each.body)))
        for each in statements(function.body)
        if isinstance(each, ast.For)
    ]

    def holds(node: Node, sites: set[Node]) -> bool:
        return bool(analysis.sites(analysis.within(analysis.of(node))) & sites)

    def is_shared(statement: Node, target: Node) -> bool:
        sites = analysis.sites(analysis.of(target))
        others = (name(each, statement) for each in after[statement] - reads(base_of(target)))
        visited = (loop.iter for loop, inside in loops if statement in inside)
        for node in statements(function.body):
            in_place = isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
            for value in kept_by(node):
                is_new = (
                    isinstance(
                        value, ast.List | ast.Dict | ast.Set | ast.BinOp | ast.Call | Comprehension
                    )
                    and callee(value) not in ("random.choice", "builtins.max", "builtins.min")
                ) or isinstance(getattr(value, "slice", None), ast.Slice)
                once = (
                    sum(
                        getattr(part, "id", None) == getattr(value, "id", "")
                        for part in walk(header(node))
                    )
                    == 1
                )
                is_moved = (
                    once
                    and value.id not in after[node]
                    and not any(isinstance(p, Comprehension) for p in walk(header(node)))
                )
                if analysis.sites(analysis.of(value)) & sites and not (
                    is_new or is_moved or (in_place and value is node.value)
                ):
                    return True
            repeating = (
                p
                for p in walk(header(node))
                if isinstance(p, ast.BinOp | ast.AugAssign)
                or getattr(getattr(p, "func", None), "attr", "") == "extend"
                or callee(p) == "random.choices"
            )
            for part in repeating:
                whole = (
                    part.value
                    if isinstance(part, ast.AugAssign)
                    else part.args[0]
                    if isinstance(part, ast.Call)
                    else part
                )
                if analysis.sites(analysis.within(analysis.items(analysis.of(whole)))) & sites:
                    return True
        return any(holds(each, sites) for each in (*others, *visited))

    def copied(node: Node, shared: bool) -> Block:
        part = next(
            (
                each
                for each in walk(node)
                if isinstance(changed_by(each), ast.Subscript)
                and (not isinstance(each, ast.AugAssign) or is_nested(each))
            ),
            None,
        )
        if part is None:
            return [node]
        target, held = changed_by(part), simulation.fresh("items")
        if shared:
            cause = f"`{spelled(loaded(target))}` is changed in place, but may share its value"
            return [refusal(node, cause, "Give each place a list of its own, made with list(…).")]
        new = name(held, node)
        new.ctx = ast.Store() if isinstance(part, ast.AugAssign) else ast.Load()
        changed = rewrite(node, lambda each: new if each is target else each)
        back = copied(assign(cloned(target), expression("T.copy()", node, T=held)), False)
        return [*code("T = L.copy()", node, T=held, L=loaded(target)), changed, *back]

    def change(node: Node) -> Node:
        if not isinstance(node, ast.stmt) or blocks(node) or node not in verdicts:
            return node
        return copied(node, verdicts[node])

    simple = (node for node in statements(function.body) if not blocks(node))
    verdicts = {
        node: is_shared(node, changed_by(part))
        for node in simple
        for part in walk(node)
        if is_nested(part)
    }
    function.body = rewrite(function.body, change)
