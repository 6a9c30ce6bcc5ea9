"""Recursion that rolls or changes the game, as a loop.

A call in the last place is a jump. One whose result is only scaled and shifted is a jump too, with
the shift added to a running total. Any other puts the caller's variables on a stack, so the game
is finite if the depth is bounded.
"""

import ast
from typing import NamedTuple

from symbolic.rewriting.array_kinds import is_truth
from symbolic.rewriting.hoisting import Hoister
from symbolic.rewriting.kinds import Analysis, changed_by, tags
from symbolic.rewriting.liveness import Liveness
from symbolic.rewriting.machines import CutFunction, goto, target
from symbolic.rewriting.simulation import Function, Simulation, arguments
from symbolic.rewriting.trees import (
    Block,
    Node,
    affine,
    arithmetic,
    assign,
    assigned,
    callee,
    callees,
    cloned,
    code,
    constant,
    expression,
    is_library,
    is_none,
    name,
    placed,
    reads,
    refusal,
    rewrite,
    walk,
)

_RESULT = "result#0"


class _Use(NamedTuple):
    """The caller returns scale · result + shift."""

    scale: Node
    shift: Node


def remove_recursion(simulation: Simulation, chosen: set[str]) -> set[str]:
    """Turn the cycles that have a chosen function into loops. Returns the functions changed."""
    onward = {
        key: simulation.reached(callees(each.body) & simulation.functions.keys())
        for key, each in simulation.functions.items()
    }
    analysis, done = Analysis(simulation), set[str]()
    for key in sorted(chosen):
        if key in onward[key] and key not in done:
            cycle = sorted(other for other in onward[key] if key in onward[other])
            done.update(cycle)
            looped = {
                first: _Machine(simulation, analysis, cycle).entered_at(first) for first in cycle
            }
            for first, (parameters, body) in looped.items():
                function = simulation.functions[first]
                renamed = dict(zip(function.parameters, parameters, strict=True))
                function.defaults = {renamed[each]: v for each, v in function.defaults.items()}
                function.parameters, function.body = parameters, body
                function.rest = function.rest and renamed[function.rest]
    return done


class _Machine:
    def __init__(self, simulation: Simulation, analysis: Analysis, cycle: list[str]) -> None:
        self.simulation, self.cycle = simulation, cycle
        self.functions = [simulation.functions[key] for key in cycle]
        results = [kind for key in cycle for kind in analysis.held[key, "return"]]
        self.is_numeric = tags(results) <= {"number", "none"}
        self.is_silent = tags(results) <= {"none"}
        self.counter, self.stack, self.total, self.scale, self.result = map(
            simulation.fresh, ("step", "calls", "total", "scale", "result")
        )
        self.own = set[str]().union(*map(simulation.variables, self.functions))
        self.live: dict[Node, list[str]] = {}

    def is_call(self, node: Node) -> bool:
        return (
            isinstance(node, ast.Assign | ast.Expr | ast.Return)
            and callee(node.value) in self.cycle
        )

    def entered_at(self, first: str) -> tuple[list[str], Block]:
        """The parameters and the body of a function that does what this one did."""
        at = self.simulation.functions[first]
        if any(
            self.simulation.owners.get(each) in self.cycle
            for other in self.simulation.functions.values()
            for each in self.simulation.outside(other)
        ):
            cause = "a function that calls itself cannot share its variables with an inner one"
            return at.parameters, [refusal(at, cause, "Pass them as arguments.")]
        steps = self.steps(returns_leave=False)
        uses = {node: self.use(steps, node, after) for node, after in steps.cuts}
        if all(uses.values()):
            body = self.without_stack(steps, {node: use for node, use in uses.items() if use}, at)
        else:
            body = self.with_stack(self.steps(returns_leave=True), at)
        renamed = {each: self.simulation.fresh(each) for each in sorted(self.own)}
        return [renamed[each] for each in at.parameters], cloned(body, renamed)

    def steps(self, returns_leave: bool) -> CutFunction:
        def is_cut(node: Node) -> bool:
            return self.is_call(node) or (returns_leave and isinstance(node, ast.Return))

        steps = CutFunction(self.simulation, is_cut)
        hoister = Hoister(self.simulation, lambda node: callee(node) in self.cycle)
        self.entries = {function.name: steps.reserve() for function in self.functions}
        for function in self.functions:
            body = hoister.block(cloned(function.body)) + code("return None", function)
            body = rewrite(body, lambda node: self.unrolled(steps, node))
            self.own |= assigned(body) - self.simulation.outside(function)
            after = Liveness(body).after
            self.live |= {
                node: sorted(after[node] & self.own - assigned(node))
                for node in after
                if self.is_call(node)
            }
            steps.blocks[self.entries[function.name]] = steps.split(body, [])
        return steps

    def unrolled(self, steps: CutFunction, node: Node) -> Node:
        """A loop that is cut needs variables for its place, which a call must save."""
        return (
            steps.as_while(node)
            if isinstance(node, ast.For) and any(map(steps.is_cut, walk(node)))
            else node
        )

    def use(self, steps: CutFunction, node: Node, after: int) -> _Use | None:
        """What the caller does with the result of a call, if that needs no stack."""
        known: dict[str, Node] = {}
        match node:
            case ast.Return():
                return _Use(constant(1, node), constant(0, node))
            case ast.Assign([ast.Name(word)]):
                known[word] = name(_RESULT, node)
            case ast.Assign():
                return None
        pending, seen = list(steps.blocks[after]), {after}
        while True:
            match step := pending.pop(0):
                case ast.Assign([ast.Name(word)], value) if word in self.own and self.is_pure(
                    value
                ):
                    known[word] = cloned(value, known)
                case ast.AugAssign(ast.Name(word), op, value) if (
                    word in self.own and self.is_numeric and self.is_pure(value)
                ):
                    known[word] = cloned(
                        placed(ast.BinOp(name(word, step), op, value), step), known
                    )
                case ast.Return(value) if self.is_silent and is_none(value):
                    return _Use(constant(1, node), constant(0, node))
                case ast.Return(ast.expr() as value) if self.is_pure(value):
                    return self.linear(cloned(value, known))
                case _ if (onward := target(step)) is not None and onward not in seen:
                    seen.add(onward)
                    pending = list(steps.blocks[onward])
                case _:
                    return None

    def is_pure(self, node: Node) -> bool:
        """Whether it may be worked out before the call instead of after it."""
        plain = all(
            isinstance(
                part,
                ast.Name
                | ast.Constant
                | ast.BinOp
                | ast.UnaryOp
                | ast.operator
                | ast.unaryop
                | ast.Compare
                | ast.cmpop,
            )
            for part in walk(node)
        )
        steady = {each for each in reads(node) if each not in self.own and not is_library(each)}
        bodies = [
            s
            for each in self.simulation.reached(self.cycle)
            for s in self.simulation.functions[each].body
        ]
        changed = reads(
            [part for part in map(changed_by, walk(bodies)) if isinstance(part, ast.Name)]
        )
        return plain and not steady & (assigned(bodies) | changed)

    def linear(self, value: Node) -> _Use | None:
        if isinstance(value, ast.UnaryOp) and isinstance(value.op, ast.Not) and self.gives_truths():
            value = expression("1 - X", value, X=value.operand)
        found = affine(value, lambda part: getattr(part, "id", "") == _RESULT)
        return _Use(*found[1:]) if found and (self.is_numeric or found[0] is value) else None

    def gives_truths(self) -> bool:
        returns = (
            n for each in self.functions for n in walk(each.body) if isinstance(n, ast.Return)
        )
        return all(is_truth(node.value) or callee(node.value) in self.cycle for node in returns)

    def jump(self, node: Node) -> Block:
        function = self.simulation.functions[callee(node.value)]
        given = arguments(node.value, function)
        if isinstance(given, str):
            return [refusal(node, given), *code("raise", node)]
        given = {key: value for key, value in given.items() if getattr(value, "id", "") != key}
        names = placed(ast.Tuple([name(key, node) for key in given], ast.Load()), node)
        values = placed(ast.Tuple(list(given.values()), ast.Load()), node)
        pair = (names, values) if len(given) > 1 else (*names.elts, *values.elts)
        return [*([assign(*pair)] if given else []), *goto(self.entries[function.name], node)]

    def without_stack(self, steps: CutFunction, uses: dict[Node, _Use], at: Function) -> Block:
        scaled = any(getattr(use.scale, "value", None) != 1 for use in uses.values())
        shifted = any(getattr(use.shift, "value", None) != 0 for use in uses.values())

        def times(value: Node) -> Node:
            return arithmetic(name(self.scale, value), ast.Mult(), value) if scaled else value

        def paid(node: Node) -> Node:
            if isinstance(node, ast.Return) and node not in uses and not is_none(node.value):
                total = name(self.total, node) if shifted else constant(0, node)
                node.value = (
                    arithmetic(total, ast.Add(), times(node.value))
                    if scaled or shifted
                    else node.value
                )
            return node

        def cut(node: Node, _: int) -> Block:
            scale, shift = uses[node]
            text = "T += B\n" * (getattr(shift, "value", None) != 0) + "S *= A" * scaled
            return code(
                text, node, T=self.total, S=self.scale, A=scale, B=times(shift)
            ) + self.jump(node)

        steps.blocks = [rewrite(block, paid) for block in steps.blocks]
        steps.write_cuts(cut)
        start = steps.landing(self.entries[at.name])
        opening = f"C = {start}\n" + "T = 0\n" * shifted + "S = 1" * scaled
        loop = steps.loop(name(self.counter, at), {start}, at)
        return code(opening, at, C=self.counter, T=self.total, S=self.scale) + loop

    def with_stack(self, steps: CutFunction, at: Function) -> Block:
        parts = {"C": self.counter, "K": self.stack, "R": self.result}
        resumed = set()

        def cut(node: Node, after: int) -> Block:
            if not self.is_call(node):
                text = "R = X\nif not K: return R\nC = K[-1][0]\ncontinue"
                return code(text, node, X=node.value or constant(None, node), **parts)
            if isinstance(node, ast.Return):
                return self.jump(node)
            saved = placed(
                ast.Tuple(
                    [name(each, node) for each in (self.counter, *self.live[node])], ast.Load()
                ),
                node,
            )
            back = code("V = K[-1]\nK = K[:-1]", node, V=saved, **parts)
            if isinstance(node, ast.Assign):
                back.append(placed(ast.Assign(node.targets, name(self.result, node)), node))
            resumed.add(step := steps.add(back + goto(after, node)))
            return code(f"C = {step}\nK = K + (V,)", node, V=saved, **parts) + self.jump(node)

        steps.write_cuts(cut)
        start = steps.landing(self.entries[at.name])
        loop = steps.loop(name(self.counter, at), {start, *resumed}, at)
        return code(f"C = {start}\nK = ()", at, **parts) + loop
