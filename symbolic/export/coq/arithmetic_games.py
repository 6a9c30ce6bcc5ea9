"""A game whose state is a few numbers, defined over R from the kernel's rounds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from symbolic.core.numbers import Number
from symbolic.core.rounds import Coin, End, Go, Mix, Pick, Round, Stuck, Test, Throw, nodes
from symbolic.export.coq.definitions import Definition, numeric_parameters
from symbolic.export.coq.syntax import Text, binders, call, refuse, word, wrapped
from symbolic.export.coq.tables import Key
from symbolic.export.coq.terms import Rationals, Reals, Show
from symbolic.kernel.games import Play
from symbolic.kernel.games.plays import variables_at
from symbolic.kernel.games.rounds import FACE, round_at
from symbolic.kernel.terms import Term, integer
from symbolic.prove.evaluation import evaluate


def state_variables(play: Play, point: int) -> tuple[Term, ...]:
    """Variables that differ from the parameters, from the faces and from each other."""
    names = enumerate(variables_at(play.program, point))
    return tuple(integer(f"{word(name)}_#{place}") for place, name in names)


def rounds_from(play: Play, points: Iterable[int]) -> dict[int, Round[Term]]:
    """The round at each of these points, and at each that play reaches from them."""
    found: dict[int, Round[Term]] = {}
    waiting = list(points)
    while waiting:
        if (point := waiting.pop()) not in found:
            found[point] = round_at(play, point, state_variables(play, point))
            waiting += [node.point for node in nodes(found[point]) if isinstance(node, Go)]
    return dict(sorted(found.items()))


def outline(tree: Round[Term]) -> list[type]:
    return [type(node) for node in nodes(tree)]


def with_open_parameters(play: Play, fixed: Mapping[str, Term]) -> Play:
    """The game with a variable for each parameter that is a number, except those `fixed`."""
    numbers = numeric_parameters(play)
    return replace(play, arguments={name: fixed.get(name) or integer(name) for name in numbers})


class ArithmeticGame(Definition):
    """The definition has a real parameter for each that is not `fixed`."""

    def __init__(
        self, name: str, play: Play, fixed: Mapping[str, Term], points: Iterable[int]
    ) -> None:
        self.play = with_open_parameters(play, fixed)
        self.rounds = rounds_from(self.play, [0, *points])
        open_names = [each for each in self.play.arguments if each not in fixed]
        super().__init__(name, play.program, open_names, self.rounds)

    def argument(self, term: Term, show: Show) -> Text:
        return show(term)

    def round_as_defined(self, play: Play, point: int, values: Sequence[Term]) -> Round[Term]:
        """The kernel's round, which must be an instance of the one that was defined."""
        tree = round_at(play, point, values)
        if outline(tree) != outline(self.rounds[point]):
            refuse("a proof about a round whose tests depend on how its numbers are written")
        return tree

    def source(self) -> str:
        show = Reals()
        given = {each: show(each) for each in map(self.play.arguments.__getitem__, self.parameters)}
        names = [name.text for name in given.values()]
        constructors, branches = [], []
        for point, tree in self.rounds.items():
            local = Reals(given)
            variables = [local(each) for each in state_variables(self.play, point)]
            constructors.append(f"| {self.labels[point]}{binders(map(str, variables), 'R')}")
            body = "\n".join(_laid_out(tree, local, self.labels, 6))
            branches.append(f"  | {call(self.labels[point], *variables)} =>\n{body}")
        return "\n".join([
            f"Module {self.module}.\n\nInductive state :=",
            "\n".join(constructors) + ".\n",
            f"Definition rules{binders(names, 'R')} (here : state) : round state :=",
            "  match here with",
            *branches,
            f"  end.\n\nEnd {self.module}.\n",
            f"Definition {self.name}{binders(names, 'R')} : game {self.module}.state :=",
            f"  {{| aim := {self.aim}; start := {self.constructor(0)};",
            f"     rules := {' '.join([f'{self.module}.rules', *names])} |}}.",
        ])  # fmt: skip

    def round_text(self, tree: Round[Term], show: Show) -> Text:
        return _inline(tree, show, {point: self.constructor(point) for point in self.labels})


def _parts(
    tree: Round[Term], show: Show, labels: Mapping[int, str]
) -> tuple[Text, list[Round[Term]]]:
    """The start of a node's text, and the rounds that follow it."""
    match tree:
        case Test(test, then, otherwise):
            return call("Test", show(test)), [then, otherwise]
        case Coin(chance, then, otherwise):
            return call("Coin", show(chance)), [then, otherwise]
        case Pick(then, otherwise):
            return call("Pick", Text("Player")), [then, otherwise]
        case Throw(face, size, then):
            return call("Throw", show(size), Text(f"(fun {show(face)} =>")), [then]
        case Go(point, values, reward):
            return call("Go", call(labels[point], *map(show, values)), show(reward)), []
        case End(payoff):
            return call("Pay", show(payoff)), []
    return Text("Stuck"), []


def _inline(tree: Round[Term], show: Show, labels: Mapping[int, str]) -> Text:
    head, later = _parts(tree, show, labels)
    rest = [_inline(each, show, labels) for each in later]
    if isinstance(tree, Throw):
        return Text(f"{head} {rest[0]})", head.level)
    return call(head.text, *rest)


def _laid_out(tree: Round[Term], show: Show, labels: Mapping[int, str], indent: int) -> list[str]:
    """The lines of a round: one, if it is short."""
    whole = wrapped(_inline(tree, show, labels).text, indent)
    head, later = _parts(tree, show, labels)
    if "\n" not in whole or not later:
        return whole.split("\n")
    lines = wrapped(head.text, indent).split("\n")
    for each in later:
        bare = isinstance(tree, Throw) or isinstance(each, Stuck)
        first, *others = _laid_out(each, show, labels, indent + 2 + (not bare))
        lines += [first if bare else f"{' ' * (indent + 2)}({first.lstrip()}", *others]
        lines[-1] += "" if isinstance(each, Stuck) and len(later) > 1 else ")"
    return lines


def draft_text(tree: Round[Term], names: Mapping[Term, Text], key: Callable[[int], str]) -> Text:
    """The round over Q, where `names` gives each variable as a rational."""
    show = Rationals(names)

    def draft(node: Round[Term]) -> Text:
        match node:
            case Test(test, then, otherwise):
                return Text(f"(if {show(test)} then {draft(then)} else {draft(otherwise)})")
            case Coin(chance, then, otherwise):
                return call("coin", show(chance), draft(then), draft(otherwise))
            case Pick(then, otherwise):
                return call("pick Player", draft(then), draft(otherwise))
            case Throw(face, size, then):
                name = f"face{face.data[0].removeprefix(FACE)}"
                show.known[face] = Text(f"({name} # 1)")
                return call("throw", show(size), Text(f"(fun {name} => {draft(then)})"))
            case Go(point, values, reward):
                numbers = (call("Q2Qc", show(value)) for value in values)
                return call("go", call(key(point), *numbers), show(reward))
            case End(payoff):
                return call("pay", show(payoff))
        return Text("stuck")

    return draft(tree)


def explorer(play: Play, trees: Mapping[int, Round[Term]]) -> Callable[[Key], Round[Number]]:
    """What the round from each state can come to, in numbers."""

    def visit(node: Round[Term], known: Mapping[Term, Fraction]) -> Round[Number]:
        match node:
            case Test(test, then, otherwise):
                return visit(then if evaluate(test, known) else otherwise, known)
            case Coin(chance, then, otherwise):
                heads = evaluate(chance, known)
                sides = ((heads, then), (1 - heads, otherwise))
                return Mix(tuple((odds, visit(side, known)) for odds, side in sides if odds))
            case Pick(then, otherwise):
                return Pick(visit(then, known), visit(otherwise, known))
            case Throw(face, size, then):
                faces = int(evaluate(size, known))
                scopes = ({**known, face: Fraction(each + 1)} for each in range(faces))
                return Mix(tuple((Fraction(1, faces), visit(then, scope)) for scope in scopes))
            case Go(point, values, reward):
                numbers = tuple(evaluate(value, known) for value in values)
                return Go(point, numbers, evaluate(reward, known))
            case End(payoff):
                return End(evaluate(payoff, known))
        refuse("a game that can fail")

    def expand(key: Key) -> Round[Number]:
        point, values = key
        return visit(trees[point], dict(zip(state_variables(play, point), values, strict=True)))

    return expand
