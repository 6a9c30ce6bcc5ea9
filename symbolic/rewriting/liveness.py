"""Which names may still be read after each statement of a block."""

import ast
from collections.abc import Callable

from symbolic.rewriting.trees import Block, Node, bound, header, is_endless, reads

Names = frozenset[str]
Effect = Callable[[Node], set[str]]


def uses(statement: Node) -> set[str]:
    return reads(header(statement))


def overwrites(statement: Node) -> set[str]:
    """The variables to which a statement surely gives a new value."""
    match statement:
        case ast.Assign(targets):
            return bound(targets)
        case ast.For(target):
            return bound(target)
    return set()


class Liveness:
    """Other questions of this form pass their own `used` and `ended`."""

    def __init__(self, body: Block, used: Effect = uses, ended: Effect = overwrites) -> None:
        self.used, self.ended = used, ended
        self.after: dict[Node, Names] = {}
        """For a statement with blocks, what is live once its header has run."""
        self._effects: dict[Node, tuple[set[str], set[str]]] = {}
        self._heads: dict[Node, Names] = {}
        self.at_start = self.block(body, frozenset(), frozenset(), frozenset())

    def block(self, body: Block, live: Names, on_break: Names, on_continue: Names) -> Names:
        for statement in reversed(body):
            live = self.statement(statement, live, on_break, on_continue)
        return live

    def statement(self, node: Node, live: Names, on_break: Names, on_continue: Names) -> Names:
        if node not in self._effects:
            self._effects[node] = self.used(node), self.ended(node)
        used, ended = self._effects[node]
        match node:
            case ast.While() | ast.For():
                done = self.block(node.orelse, live, on_break, on_continue)
                done = frozenset() if is_endless(node) else done
                head = self._heads.get(node, frozenset())
                while True:
                    inside = self.block(node.body, head, live, head)
                    new = (
                        head
                        | done
                        | (inside - ended)
                        | (used if isinstance(node, ast.While) else set())
                    )
                    if new == head:
                        self.after[node], self._heads[node] = inside | done, head
                        return head | used
                    head = new
            case ast.If(_, body, orelse):
                live = self.block(body, live, on_break, on_continue) | self.block(
                    orelse, live, on_break, on_continue
                )
            case ast.Match(_, cases):
                live = live.union(
                    *(self.block(case.body, live, on_break, on_continue) for case in cases)
                )
            case ast.Break() | ast.Continue():
                live = on_break if isinstance(node, ast.Break) else on_continue
            case ast.Return() | ast.Raise():
                live = frozenset()
        self.after[node] = live
        return (live - ended) | used
