"""A shuffle whose order is only found out by dealing is a draw at each deal.

The player then does not see the cards that are still to come, and the game has no state for each
order. Otherwise the whole list, or the part of it that is read, is drawn at once.
"""

import ast

from symbolic.rewriting.inlining import inlined
from symbolic.rewriting.kinds import changed_by
from symbolic.rewriting.libraries import SHUFFLE, WRITTEN_OUT, library_function
from symbolic.rewriting.liveness import Liveness
from symbolic.rewriting.sharing import refilled
from symbolic.rewriting.simulation import Simulation, value_of
from symbolic.rewriting.trees import (
    Block,
    Node,
    assigned,
    call,
    callee,
    callees,
    code,
    constant,
    expression,
    header,
    is_none,
    reads,
    refusal,
    rewrite,
    spelled,
    statements,
    walk,
)

_ORDERLESS = ("len", "sum", "sorted", "set", "Counter", "bool", "shuffle")
_ADDING = ("append", "extend", "insert", "clear")


def _shuffled(statement: Node) -> Node | None:
    is_shuffle = isinstance(statement, ast.Expr) and callee(statement.value) == SHUFFLE
    return statement.value.args[0] if is_shuffle and len(statement.value.args) == 1 else None


def remove_shuffles(simulation: Simulation) -> None:
    game = simulation.game
    decks = filter(None, map(_shuffled, statements(game.body)))
    for deck in sorted({each.id for each in decks if isinstance(each, ast.Name)}):
        _Deck(simulation, deck).run()
    game.body = rewrite(game.body, lambda node: _at_once(simulation, node, None))


def _at_once(simulation: Simulation, statement: Node, depth: Node | None) -> Node:
    if (deck := _shuffled(statement)) is None:
        return statement
    if any("symbolic.choose" in callees(each.body) for each in simulation.functions.values()):
        cause = f"the player sees every roll, and so would know the order of `{spelled(deck)}`"
        return refusal(statement, cause, "Take the cards from it with .pop() alone.")
    if depth is None:
        return refilled(simulation, deck, expression("random.sample(D, len(D))", statement, D=deck))
    top = library_function(simulation, "#shuffled_top", WRITTEN_OUT["#shuffled_top"], statement)
    return refilled(simulation, deck, call(top.name, [deck, depth], statement))


class _Deck:
    def __init__(self, simulation: Simulation, deck: str) -> None:
        self.simulation, self.deck, self.body = simulation, deck, simulation.game.body
        self.reading = {node: self.order_reads(node) for node in statements(self.body)}

    def is_deck(self, node: Node) -> bool:
        return isinstance(node, ast.Name) and node.id == self.deck

    def order_reads(self, statement: Node) -> list[Node]:
        """The parts of a statement that may tell something of the order."""
        found = []
        for node in (
            [statement, *walk([part for part in header(statement) if part is not statement])]
            if hasattr(statement, "body")
            else walk(statement)
        ):
            parts = (
                [node.func.value, *node.args]
                if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
                else ast.iter_child_nodes(node)
            )
            mentions = [
                part
                for part in parts
                if self.is_deck(part) and isinstance(getattr(part, "ctx", None), ast.Load)
            ]
            match node:
                case (
                    ast.If()
                    | ast.While()
                    | ast.UnaryOp(ast.Not())
                    | ast.Attribute()
                    | ast.Compare(_, [ast.In() | ast.NotIn()])
                ):
                    continue
                case ast.BoolOp() if node is getattr(statement, "test", None):
                    continue
                case ast.Call(ast.Attribute(owner, word)) if mentions == [owner] and word in (
                    *_ADDING,
                    "count",
                ):
                    continue
            if mentions and callee(node).rpartition(".")[2] not in _ORDERLESS:
                found.append(node)
        return found

    def is_deal(self, node: Node) -> bool:
        match node:
            case ast.Call(
                ast.Attribute(owner, "pop"),
                [] | [ast.Constant(0)] | [ast.UnaryOp(ast.USub(), ast.Constant(1))],
            ):
                return self.is_deck(owner)
        return False

    def run(self) -> None:
        deck, game = self.deck, self.simulation.game
        liveness = Liveness(
            self.body,
            lambda node: {deck} if self.reading[node] else set(),
            lambda node: {deck} if self.is_deck(_shuffled(node)) else set(),
        )
        for node in statements(self.body):
            parts = header(node)
            changes = any(
                self.is_deck(changed_by(part)) and not self.is_deal(part) for part in walk(parts)
            )
            if (
                (changes or deck in assigned(parts))
                and _shuffled(node) is None
                and liveness.after[node]
            ):
                return
        if liveness.at_start:
            return
        uses = [(node, part) for node, parts in self.reading.items() for part in parts]
        if (
            len(uses) == 1
            and isinstance(loop := uses[0][0], ast.For)
            and not liveness.after[loop]
            and deck not in reads(loop.body)
        ):
            if not (dealing := self.dealing(loop)):
                return
            game.body = rewrite(game.body, lambda node: dealing if node is loop else node)
        elif not all(self.is_deal(part) for _, part in uses):
            depths = [self.depth(part) for _, part in uses]
            if all(depths):
                depth = call("builtins.max", [constant(0, game), *depths], game)
                depth = constant(known, game) if (known := value_of(depth)) else depth
                game.body = rewrite(
                    game.body,
                    lambda n: (
                        _at_once(self.simulation, n, depth) if self.is_deck(_shuffled(n)) else n
                    ),
                )
            return
        self.deal_at_random()

    def deal_at_random(self) -> None:
        simulation, dealers = self.simulation, set()

        def change(node: Node) -> Node:
            if self.is_deal(node) or hasattr(node, "is_deal"):
                dealers.add(
                    dealer := library_function(simulation, "#deal", WRITTEN_OUT["#deal"], node).name
                )
                return call(dealer, [node.func.value], node)
            return [] if self.is_deck(_shuffled(node)) else node

        simulation.game.body = inlined(simulation, rewrite(simulation.game.body, change), dealers)

    def dealing(self, loop: Node) -> Block:
        """A loop over the deck, or over `enumerate` of it, as one that deals from a copy."""
        left, place = self.simulation.fresh("left"), self.simulation.fresh("place")
        deal = expression("L.pop()", loop, L=left)
        deal.is_deal = True
        parts = {"L": left, "P": place, "D": self.deck, "X": loop.target, "C": deal}
        match loop.iter:
            case ast.Name():
                found = code("L = list(D)\nwhile L: X = C", loop, **parts)
            case ast.Call(ast.Name("builtins.enumerate"), [ast.Name(), *start], named):
                first = (*start, *(each.value for each in named), constant(0, loop))[0]
                found = code(
                    "L = list(D)\nP = S\nwhile L:\n X = P, C\n P += 1", loop, S=first, **parts
                )
            case _:
                return []
        found[-1].body += loop.body
        found[-1].orelse = loop.orelse
        return found

    def depth(self, node: Node) -> Node | None:
        """How many cards from the top a read may see, if that is known from the start."""
        if not isinstance(node, ast.Subscript) or not isinstance(node.ctx, ast.Load):
            return None
        key: Node = node.slice
        ends = [key.lower, key.upper] if isinstance(key, ast.Slice) else [key]
        if getattr(key, "step", None) or is_none(ends[-1]):
            return None
        if all(type(value := value_of(end)) is int and value >= 0 for end in filter(None, ends)):
            return ends[-1] if isinstance(key, ast.Slice) else expression("K + 1", node, K=key)
        fixed = set(self.simulation.game.parameters) - assigned(self.body)
        if (
            isinstance(key, ast.Slice)
            and key.lower is None
            and getattr(key.upper, "id", "") in fixed
        ):
            return expression("K if K >= 0 else len(D)", node, K=key.upper, D=self.deck)
        return None
