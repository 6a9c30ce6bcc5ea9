"""Cut a function into numbered steps, so that it can be left in the middle and taken up again."""

import ast
from collections import Counter
from collections.abc import Callable

from symbolic.rewriting.simulation import Simulation
from symbolic.rewriting.trees import (
    Block,
    Loop,
    Node,
    call,
    callee,
    cloned,
    code,
    constant,
    is_endless,
    placed,
    rewrite,
    walk,
    with_blocks,
)

GOTO = "#goto"
Cut = Callable[[Node, int], Block]
"""Writes a statement that leaves its step, given the step that follows it."""


def goto(step: int, at: Node) -> Block:
    return [placed(ast.Expr(call(GOTO, [constant(step, at)], at)), at)]


def target(statement: Node) -> int | None:
    is_jump = isinstance(statement, ast.Expr) and callee(statement.value) == GOTO
    return int(statement.value.args[0].value) if is_jump else None


class CutFunction:
    """Each step is a block that ends in a `goto`, a `return` or a failure on every path."""

    def __init__(self, simulation: Simulation, is_cut: Callable[[Node], bool]) -> None:
        self.simulation, self.is_cut = simulation, is_cut
        self.blocks: list[Block] = []
        self.cuts: list[tuple[Node, int]] = []
        """Each statement that leaves its step, with the step that follows it."""

    def add(self, body: Block) -> int:
        if len(body) == 1 and (step := target(body[0])) is not None:
            return step
        self.blocks.append(body)
        return len(self.blocks) - 1

    def reserve(self) -> int:
        return self.add([])

    def split(self, body: Block, then: Block, loop: tuple[int, int] | None = None) -> Block:
        """`then` follows the block. `loop` has the steps for `continue` and `break`."""
        out: Block = []
        for place, node in enumerate(body):
            if not any(map(self.is_cut, walk(node))):
                out += _redirected([node], loop)
                if isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue):
                    return out
                continue
            after = self.add(self.split(body[place + 1 :], then, loop))
            if self.is_cut(node):
                self.cuts.append((node, after))
                return [*out, node]
            if isinstance(node, ast.For):
                return out + self.split(self.as_while(node), goto(after, node), loop)
            if isinstance(node, ast.While):
                head = self.reserve()
                inside = self.split(node.body, goto(head, node), (head, after))
                done = self.split(node.orelse, goto(after, node), loop)
                tested = [placed(ast.If(node.test, inside, done), node)]
                self.blocks[head] = inside if is_endless(node) else tested
                return out + goto(head, node)
            onward = goto(after, node)
            with_blocks(node, lambda inner, onward=onward: self.split(inner, onward, loop))  # type: ignore[misc]
            return [*out, node, *(goto(after, node) if isinstance(node, ast.Match) else [])]
        return [*out, *cloned(then)]

    def as_while(self, node: Node) -> Block:
        place, items = self.simulation.fresh("place"), self.simulation.fresh("items")
        match node.iter:
            case ast.Call(ast.Name("builtins.range"), [*start, stop], []) if len(start) < 2:
                first = start[0] if start else constant(0, node)
                text, parts = "P = A\nL = B\nwhile P < L:\n X = P", {"A": first, "B": stop}
            case _:
                text, parts = "P = 0\nL = tuple(S)\nwhile P < len(L):\n X = L[P]", {"S": node.iter}
        found = code(f"{text}\n P += 1", node, P=place, L=items, X=node.target, **parts)
        found[-1].body += node.body
        found[-1].orelse = node.orelse
        return found

    def write_cuts(self, written: Cut) -> None:
        new = {node: written(node, after) for node, after in self.cuts}
        self.blocks = [rewrite(block, lambda node: new.get(node, node)) for block in self.blocks]

    def landing(self, step: int) -> int:
        """Where a step that only jumps leads."""
        seen = set()
        while step not in seen and len(self.blocks[step]) == 1:
            seen.add(step)
            step = step if (onward := target(self.blocks[step][0])) is None else onward
        return step

    def loop(self, counter: Node, entries: set[int], at: Node) -> Block:
        """One loop that runs the steps. `counter` says which is next, if there are several."""
        arrivals, pending = Counter[int](), list(entries)
        while pending:
            arrivals[step := self.landing(pending.pop())] += 1
            if arrivals[step] == 1:
                pending += (
                    t for node in walk(self.blocks[step]) if (t := target(node)) is not None
                )

        used = {step for step in arrivals if arrivals[step] > 1} | set(map(self.landing, entries))

        def jump(node: Node) -> Node:
            if (step := target(node)) is None:
                return node
            if self.landing(step) not in used:  # Nothing else leads there.
                return rewrite(self.blocks[self.landing(step)], jump)
            setting = f"C = {self.landing(step)}\n" * (len(used) > 1)
            return code(f"{setting}continue", node, C=counter)

        *others, last = sorted(used)
        body = rewrite(self.blocks[last], jump)
        for step in reversed(others):
            test = code(f"if C == {step}: pass", at, C=counter)[0]
            test.body, test.orelse = rewrite(self.blocks[step], jump), body
            body = [test]
        repeats = any(isinstance(node, ast.Continue) for node in walk(body))
        return [placed(ast.While(constant(True, at), body, []), at)] if repeats else list(body)


def _redirected(body: Block, loop: tuple[int, int] | None) -> Block:
    found: Block = []
    for node in body:
        if loop and isinstance(node, ast.Break | ast.Continue):
            return found + goto(loop[isinstance(node, ast.Break)], node)
        if isinstance(node, Loop):
            node.orelse = _redirected(node.orelse, loop)
        else:
            with_blocks(node, lambda inner: _redirected(inner, loop))
        found.append(node)
    return found
