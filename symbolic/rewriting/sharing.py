"""Lists that are handed on, or that have a second name, in the terms of the game language.

The language lets only a variable change in place, and checks that nothing else holds its value.
"""

import ast

from symbolic.rewriting.copies import bindings, interference, is_mutable, split_targets
from symbolic.rewriting.kinds import Analysis, changed_by, tags
from symbolic.rewriting.liveness import Liveness
from symbolic.rewriting.nesting import kept_by, without_nested_changes
from symbolic.rewriting.simulation import Function, Simulation
from symbolic.rewriting.trees import (
    Block,
    Comprehension,
    Node,
    assign,
    assigned,
    base_of,
    callees,
    cloned,
    code,
    expression,
    header,
    is_atom,
    loaded,
    name,
    reads,
    rewrite,
    statements,
    walk,
)


def refilled(simulation: Simulation, target: Node, items: Node) -> Block:
    """Replace the items of a list, in place."""
    held = simulation.fresh("items")
    return code("T = X\nL.clear()\nL.extend(T)", items, T=held, X=items, L=loaded(target))


def settle_sharing(simulation: Simulation) -> None:
    for step in (_by_position, _without_aliases, without_nested_changes, _with_moves):
        analysis = Analysis(simulation)
        for key in analysis.reached:
            if any(map(changed_by, walk((function := simulation.functions[key]).body))):
                step(simulation, analysis, function)


def _changed_names(analysis: Analysis, root: Node) -> set[str]:
    targets = (
        each for each in map(changed_by, walk(root)) if each and analysis.sites(analysis.of(each))
    )
    return {getattr(base_of(each), "id", "") for each in targets}


def _by_position(simulation: Simulation, analysis: Analysis, function: Function) -> None:
    """A loop that changes the lists that it visits reaches them by position. So does a slice."""

    def change(node: Node) -> Node:
        match node:
            case ast.For(ast.Name(word), ast.Name() | ast.Tuple() | ast.List() as source) if (
                word in _changed_names(analysis, node.body)
            ):
                place, parts = simulation.fresh("place"), getattr(source, "elts", None)
                if parts is not None and not all(isinstance(part, ast.Name) for part in parts):
                    return node
                item = expression("S[P]", node, S=source, P=place)
                for k, part in reversed(list(enumerate(parts or ()))):
                    item = (
                        part
                        if k == len(parts or ()) - 1
                        else expression(f"X if P == {k} else Y", node, X=part, P=place, Y=item)
                    )
                size = str(len(parts)) if parts else "len(S)"
                loop = code(
                    f"for P in range({size}): X = Y", node, P=place, S=source, X=word, Y=item
                )[0]
                loop.body, loop.orelse = loop.body + node.body, node.orelse
                return loop
            case ast.Assign([ast.Name(word)], ast.IfExp(test) as value) if callees(
                test
            ) and word in _changed_names(analysis, function.body):
                value.test = name(simulation.fresh("test"), test)
                return [assign(value.test.id, test), node]
            case ast.Expr(ast.Call(ast.Attribute(table, "update"), [more], [])) if tags(
                kinds := analysis.of(table)
            ) == {"dict"}:
                counts, given = {kind.detail for kind in kinds}, tags(analysis.of(more))
                text = "for K, V in dict(M).items(): T[K] = V"
                if "counts" in counts:
                    text = (
                        "for K, V in M.items(): T[K] += V"
                        if "dict" in given
                        else "for K in M: T[K] += 1"
                    )
                if len(counts) == 1 and (len(given) == 1 or "dict" not in given):
                    return code(
                        text,
                        node,
                        K=simulation.fresh("key"),
                        V=simulation.fresh("value"),
                        M=more,
                        T=table,
                    )
            case ast.Assign([ast.Subscript(items, ast.Slice(_, _, None)) as part], value) if (
                not callees(part)
            ):
                start = cloned(loaded(part))
                start.slice.lower, start.slice.upper = (
                    None,
                    start.slice.lower or expression("0", node),
                )
                text = "A + list(X) + L[len(A) + len(B):]"
                return refilled(
                    simulation,
                    items,
                    expression(text, node, A=start, B=loaded(part), X=value, L=items),
                )
        return node

    function.body = rewrite(function.body, change)


def _is_path(node: Node) -> bool:
    match node:
        case ast.Subscript(source, key):
            return (
                _is_path(source)
                and not isinstance(key, ast.Slice)
                and not callees(key)
                and not assigned(key)
            )
        case ast.IfExp(test, body, orelse):
            return _is_path(body) and _is_path(orelse) and not callees(test) and not assigned(test)
    return isinstance(node, ast.Name)


def _without_aliases(simulation: Simulation, analysis: Analysis, function: Function) -> None:
    """After `row = grid[i]`, `row` is `grid[i]`, as long as that goes on naming the same list."""
    changed = analysis.changed(function.body)
    while True:
        counts, conflicts = bindings(function), interference(function, analysis)
        after = Liveness(function.body).after
        for node in statements(function.body):
            if not (
                isinstance(node, ast.Assign) and _is_path(node.value) and len(node.targets) == 1
            ):
                continue
            word, path = getattr(node.targets[0], "id", ""), node.value
            if counts[word] != 1 or not analysis.sites(analysis.held[word]) & changed:
                continue
            meanwhile = [s for s in statements(function.body) if word in after[s] and s is not node]
            holders = [part.value for part in walk(path) if isinstance(part, ast.Subscript)]
            holding = set().union(*(analysis.sites(analysis.of(each)) for each in holders))
            rebound = (
                reads(path)
                & conflicts[word]
                & set().union(*(assigned(header(s)) for s in meanwhile))
            )
            if not rebound and not any(analysis.changed(header(s)) & holding for s in meanwhile):
                body = rewrite(function.body, lambda each, gone=node: [] if each is gone else each)  # type: ignore[misc]
                function.body = split_targets(cloned(body, {word: path}))
                break
        else:
            return


def _with_moves(simulation: Simulation, analysis: Analysis, function: Function) -> None:
    """A list that is handed on and not used again is copied, and the old one is emptied.

    Nothing can see either step unless the old list has yet another name, and since it is now
    changed in place, the language then refuses the game.
    """
    after, changed = Liveness(function.body).after, analysis.changed(function.body)
    own = simulation.variables(function) - (
        set() if function.name == simulation.root else set(function.parameters)
    )

    def change(node: Node) -> Node:
        if not isinstance(node, ast.Assign | ast.Expr):
            return node
        mentions = [part.id for part in walk(node) if isinstance(part, ast.Name)]
        repeated = [
            each for part in walk(node) if isinstance(part, Comprehension) for each in walk(part)
        ]
        moved = [
            value
            for value in kept_by(node)
            if is_atom(value)
            and getattr(value, "id", "") in own - after[node]
            and mentions.count(value.id) == 1
            and value not in repeated
            and is_mutable(analysis, value)
            and analysis.sites(analysis.of(value)) & changed
        ]
        rewrite(node, lambda each: expression("X.copy()", each, X=each) if each in moved else each)
        return [node, *(step for value in moved for step in code("X.clear()", node, X=value))]

    function.body = rewrite(function.body, change)
