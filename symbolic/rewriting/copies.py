"""Remove needless second names, so that a list that changes has one name, as the language asks."""

import ast
from collections import Counter, defaultdict
from itertools import combinations

from symbolic.rewriting.kinds import MUTABLE, Analysis, changed_by, tags
from symbolic.rewriting.liveness import Liveness
from symbolic.rewriting.simulation import Function, Simulation
from symbolic.rewriting.trees import (
    Block,
    Node,
    assign,
    assigned,
    blocks,
    cloned,
    header,
    name,
    placed,
    reads,
    rewrite,
    statements,
    stem,
    walk,
)

_NAMELESS = ("value", "self", "item", "items", "source", "printed", "result", "found")


def split_targets(body: Block) -> Block:
    """`(a if test else b).append(x)` and the like, as an `if` statement."""

    def split(node: Node) -> Node:
        if not isinstance(node, ast.stmt) or blocks(node):
            return node
        targets = [*getattr(node, "targets", ()), *filter(None, map(changed_by, walk(node)))]
        targets += [part for each in targets for part in getattr(each, "elts", ())]
        for target in targets:
            while isinstance(target, ast.Subscript):
                target = target.value
            if isinstance(target, ast.IfExp):
                ways = [_with(node, target, side) for side in (target.body, target.orelse)]
                return placed(ast.If(target.test, *map(split_targets, ways)), node)
        return node

    return list(rewrite(body, split))


def _with(statement: Node, old: Node, new: Node) -> Block:
    """A copy of a statement, with another expression in place of one."""
    old.is_replaced = True
    return list(
        rewrite(
            cloned([statement]), lambda node: cloned(new) if hasattr(node, "is_replaced") else node
        )
    )


def remove_copies(simulation: Simulation) -> None:
    while True:
        analysis = Analysis(simulation)
        functions = [simulation.functions[key] for key in analysis.reached]
        if not sum(_Copies(simulation, analysis, each).run() for each in functions):
            return


def interference(function: Function, analysis: Analysis) -> dict[str, set[str]]:
    """For each variable, those that get a new value while it is live, and the other way round."""
    liveness, found = Liveness(function.body), defaultdict[str, set[str]](set)
    pairs = list(combinations({*function.parameters, *liveness.at_start}, 2))
    for node in statements(function.body):
        defined, live = assigned(header(node)), set(liveness.after[node])
        if isinstance(node, ast.AugAssign) and is_mutable(analysis, node.target):
            defined = assigned(node.value)
        if any(isinstance(part, ast.NamedExpr) for part in walk(header(node))):
            live |= reads(header(node))
        if copy := _copy(node):
            live.discard(copy[1])
        pairs += ((a, b) for a in defined for b in live | defined if a != b)
    for a, b in pairs:
        found[a].add(b)
        found[b].add(a)
    return found


def is_mutable(analysis: Analysis, node: Node) -> bool:
    kinds = analysis.of(node)
    return bool(kinds) and all(analysis.sites([kind]) for kind in kinds)


def _copy(node: Node) -> tuple[str, str] | None:
    match node:
        case ast.Assign([ast.Name(new)], ast.Name(old)):
            return new, old
    return None


def bindings(function: Function) -> Counter[str]:
    """How many statements give each variable a value. A parameter has one to start with."""
    found = Counter(function.parameters)
    for node in statements(function.body):
        found.update(assigned(header(node)))
    return found


class _Copies:
    def __init__(self, simulation: Simulation, analysis: Analysis, function: Function) -> None:
        self.simulation, self.analysis, self.function = simulation, analysis, function

    def run(self) -> bool:
        function = self.function
        before = sum(1 for _ in walk(function.body))
        function.body = rewrite(function.body, self.one_by_one)
        function.body = rewrite(cloned(function.body, self.merged()), _folded)
        known = self.constants()
        function.body = rewrite(
            function.body,
            lambda n: [] if isinstance(n, ast.Assign) and assigned(n) & known.keys() else n,
        )
        function.body = rewrite(cloned(function.body, known), _folded)
        return before != sum(1 for _ in walk(function.body))

    def one_by_one(self, node: Node) -> Node:
        """`a, b = x, y` as two assignments, through new variables if lists change places."""
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                if any(isinstance(part, ast.Starred) for part in (*targets, *values)):
                    return node
                plain = all(isinstance(part, ast.Name) for part in targets)
                if plain and not any(
                    assigned(targets[:k]) & reads(values[k]) for k in range(len(values))
                ):
                    return list(map(assign, targets, values))
                if any(
                    tags(self.analysis.of(value)) & MUTABLE and isinstance(value, ast.Name)
                    for value in values
                ):
                    held = [self.simulation.fresh("value") for _ in values]
                    for each, value in zip(held, values, strict=True):
                        self.analysis.add(each, self.analysis.of(value))
                    return [
                        *map(assign, held, values),
                        *map(assign, targets, (name(each, node) for each in held)),
                    ]
        return node

    def rank(self, variable: str, changes: int) -> tuple[bool, bool, bool, bool, int]:
        is_named = variable in self.simulation.owners or "." in variable
        number = int(variable.rpartition("#")[2])
        return (
            variable not in self.function.parameters,
            not is_named,
            stem(variable) in _NAMELESS,
            changes < 2,
            number,
        )

    def merged(self) -> dict[str, str]:
        """Two variables of which one copies the other are one, unless they are ever in conflict."""
        function, held = self.function, self.analysis.held
        own, counts = self.simulation.variables(function), bindings(function)
        conflicts, into = interference(function, self.analysis), dict[str, str]()

        def found(variable: str) -> str:
            return found(into[variable]) if variable in into else variable

        for copy in filter(None, map(_copy, statements(function.body))):
            new, old = map(found, copy)
            if new == old or not {new, old} <= own or new in conflicts[old]:
                continue
            kept, gone = sorted((new, old), key=lambda each: self.rank(each, counts[each]))
            is_spare = gone not in self.simulation.owners or (
                gone == new and counts[new] == 1 and stem(new) == stem(old)
            )
            stays_fixed = kept not in function.parameters or counts[gone] == 1
            if (self.analysis.sites(held[old]) or (is_spare and stays_fixed)) and tags(
                held[new]
            ) - {"none"} == tags(held[old]) - {"none"}:
                into[gone] = kept
                counts[kept] += counts[gone] - 1
                for other in conflicts[gone]:
                    conflicts[kept].add(other)
                    conflicts[other].add(kept)
        return {each: found(each) for each in into}

    def constants(self) -> dict[str, Node]:
        """The made-up variables that only ever hold one constant."""
        counts, found = bindings(self.function), {}
        for node in statements(self.function.body):
            match node:
                case ast.Assign([ast.Name(word)], ast.Constant() as value) if (
                    counts[word] == 1 and word not in self.simulation.owners
                ):
                    found[word] = value
        return found


def _folded(node: Node) -> Node:
    match node:
        case ast.Assign([ast.Name(new)], ast.Name(old)) if new == old:
            return []
        case ast.Compare(
            ast.Constant(a), [ast.Is() | ast.IsNot() | ast.Eq() as op], [ast.Constant(b)]
        ) if None in (a, b) or isinstance(a, str):
            return placed(ast.Constant((a == b) != isinstance(op, ast.IsNot)), node)
        case ast.If(ast.Constant(holds), body, orelse):
            return body if holds else orelse
        case ast.IfExp(ast.Constant(holds), body, orelse):
            return body if holds else orelse
    return node
