"""Pictures of a law and of a strategy."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import Any

from symbolic.language import ir
from symbolic.language.errors import NoAnswer
from symbolic.language.machine import Chance, Machine, State
from symbolic.language.values import show
from symbolic.render.document import Panel, Series
from symbolic.solvers.solved import Amount, Bounds, Law, Solved, Strategy

_STATES = 12_000
_COLOURS = 5
_FAINT = 1e-4
"""A law is drawn up to the last chance that is at least this share of the largest."""

Decision = tuple[dict[str, Fraction], tuple[ir.Value, ...]]


def height(amount: Amount | int) -> float:
    """A number to draw: an exact one, or the middle of its bounds."""
    if isinstance(amount, Bounds):
        if amount.lower is None or amount.upper is None:
            raise NoAnswer("a value with an infinite bound cannot be drawn")
        amount = (amount.lower + amount.upper) / 2
    try:
        return float(amount)
    except OverflowError:
        raise NoAnswer("these numbers are too large to draw") from None


def plot(panel: Panel, axes: Any = None) -> Any:
    from symbolic.render.figures import drawn

    return drawn([panel], axes)


def law_panel(law: Law) -> Panel:
    """The axis says how much of the mass is not in the picture."""
    points = [(height(x), height(chance)) for x, chance in law.chances]
    if not points:
        raise NoAnswer("no payoff has a known chance, so there is nothing to draw")
    hidden, faint = height(law.rest), _FAINT * max(chance for _, chance in points)
    while len(points) > 30 and points[-1][1] < faint:
        hidden += points.pop()[1]
    label = f"payoff (a mass of {hidden:.2g} is not shown)" if hidden else "payoff"
    x, y = zip(*points, strict=True)
    return Panel(label, "chance", [Series(x, y, style="stems")])


@dataclass(frozen=True, repr=False)
class Playbook(Strategy):
    """Optimal play with all its ties: `rules` in words, and a table for the rest."""

    source: tuple[ir.Program, Mapping[str, ir.Value], Solved] = field(kw_only=True, compare=False)

    def plot(self, axes: Any = None) -> Any:
        """The best options against the state, as a matplotlib figure."""
        return plot(strategy_panel(*self.source), axes)

    def __repr__(self) -> str:
        from symbolic.render.columns import aligned

        return "\n".join([*self.rules, *([aligned([self.columns, *self.rows])] * bool(self.rows))])


def strategy_panel(program: ir.Program, values: Mapping[str, ir.Value], solved: Solved) -> Panel:
    """The choice that is met most often, against the one or two variables that vary most."""
    decisions = _decisions(Machine(program, values), solved)
    names = list(decisions[0][0])
    spread = {name: len({state[name] for state, _ in decisions}) for name in names}
    varying = sorted((name for name in names if spread[name] > 1), key=lambda name: -spread[name])
    if not varying:
        raise NoAnswer("the strategy does not depend on any number, so there is nothing to draw")
    fixed = {name: decisions[0][0][name] for name in varying[2:]}
    decisions = [found for found in decisions if fixed.items() <= found[0].items()]
    label = ", ".join([varying[0], *(f"with {name} = {show(x)}" for name, x in fixed.items())])
    if len(varying) == 1:
        return _against_one(label, [(float(s[varying[0]]), best) for s, best in decisions])
    groups = defaultdict(list)
    for state, best in decisions:
        groups[_named(best)].append((float(state[varying[0]]), float(state[varying[1]])))
    if len(groups) > _COLOURS:
        raise NoAnswer("the strategy has too many different answers to draw")
    series = (Series(*zip(*points, strict=True), name, "dots") for name, points in groups.items())  # type: ignore[misc, arg-type]
    return Panel(label, varying[1], list(series))


def _against_one(label: str, decisions: list[tuple[float, tuple[ir.Value, ...]]]) -> Panel:
    decisions.sort(key=lambda decision: decision[0])
    changes = [i for i, (a, b) in enumerate(pairwise(decisions)) if a[1] != b[1]]
    points = [
        (x, one) for x, best in decisions[: 20 + max(changes, default=0) * 3 // 2] for one in best
    ]
    across = [x for x, _ in points]
    if all(type(option) in (int, Fraction) for _, option in points):
        return Panel(
            label, "best option", [Series(across, [float(y) for _, y in points], style="dots")]
        )
    names = list(dict.fromkeys(_named([option]) for _, option in points))
    if len(names) > 2 * _COLOURS:
        raise NoAnswer("the strategy has too many different answers to draw")
    heights = [names.index(_named([option])) for _, option in points]
    return Panel(label, "best option", [Series(across, heights, style="dots")], y_names=names)


def _named(options: Iterable[ir.Value]) -> str:
    return " or ".join(sorted(o[:30] if isinstance(o, str) else show(o) for o in options))


def _decisions(machine: Machine, solved: Solved) -> list[Decision]:
    """The player's choices at the busiest point, among the states nearest to the start."""
    found: dict[int, list[Decision]] = defaultdict(list)
    states: list[State] = [machine.start[1]] if machine.start[1] else []
    seen = set(states)
    for state in states:
        node = machine.expand(state)
        if not isinstance(node, Chance) and not node.opponent and (best := _best(solved, state)):
            found[state[0]].append((_numbers(machine.variables(state)), best))
        for _, after in node.weights if isinstance(node, Chance) else node.edges:
            if after and after not in seen and len(seen) < _STATES:
                seen.add(after)
                states.append(after)
    if not found:
        raise NoAnswer("the best options are not known at any state, so there is nothing to draw")
    return max(found.values(), key=len)


def _best(solved: Solved, state: State) -> tuple[ir.Value, ...]:
    try:
        return solved.best(state)
    except (NoAnswer, KeyError):
        return ()


def _numbers(variables: Mapping[str, ir.Value]) -> dict[str, Fraction]:
    """Each variable as a number: a collection by its sum, and anything else as 0."""
    numbers = {}
    for name, value in variables.items():
        name = "round" if name == "_" else name.partition("#")[0]
        if isinstance(value, tuple | frozenset):
            name, value = f"sum of {name}", sum(x for x in value if isinstance(x, int | Fraction))
        numbers[name] = Fraction(value if isinstance(value, int | Fraction) else 0)
    return numbers
