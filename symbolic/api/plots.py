"""Pictures of a law and of a strategy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

from symbolic.algebra.bounds import Amount, Bounds
from symbolic.core import ir
from symbolic.core.errors import NoAnswer
from symbolic.core.values import show
from symbolic.engine.solved import Law, Solved, Strategy
from symbolic.model.machine import Chance, Machine, State

if TYPE_CHECKING:
    from symbolic.render.document import Panel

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
    from symbolic.render.document import Panel, Series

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
    from symbolic.render.document import Panel, Series

    decisions = _decisions(Machine(program, values), solved)
    names = list(decisions[0][0])
    spread = {name: len({state[name] for state, _ in decisions}) for name in names}
    varying = sorted((name for name in names if spread[name] > 1), key=lambda name: -spread[name])
    if not varying:
        raise NoAnswer("the strategy does not depend on any number, so there is nothing to draw")
    on_two = _sliced(decisions, varying[2:])
    answers = {(tuple(s[name] for name in varying[:2]), _named(best)) for s, best in on_two}
    colours = sorted({answer for _, answer in answers})
    ambiguous = len({place for place, _ in answers}) < len(answers)
    if len(varying) == 1 or ambiguous or len(colours) > _COLOURS:
        on_one = _sliced(decisions, varying[1:])
        across = [(height(state[varying[0]]), best) for state, best in on_one]
        return _against_one(_axis(varying[0], varying[1:], on_one), across)
    series = []
    for colour in colours:
        points = [state for state, best in on_two if _named(best) == colour]
        x, y = ([height(state[name]) for state in points] for name in varying[:2])
        series.append(Series(x, y, colour, "dots"))
    return Panel(_axis(varying[0], varying[2:], on_two), varying[1], series)


def _sliced(decisions: list[Decision], fixed: list[str]) -> list[Decision]:
    """The decisions where these variables are as at the first one."""
    first = decisions[0][0]
    return [found for found in decisions if all(found[0][name] == first[name] for name in fixed)]


def _axis(name: str, fixed: list[str], decisions: list[Decision]) -> str:
    return ", ".join([name, *(f"with {other} = {show(decisions[0][0][other])}" for other in fixed)])


def _against_one(label: str, decisions: list[tuple[float, tuple[ir.Value, ...]]]) -> Panel:
    from symbolic.render.document import Panel, Series

    decisions.sort(key=lambda decision: decision[0])
    last_change = max(
        (i for i, (a, b) in enumerate(pairwise(decisions)) if a[1] != b[1]), default=0
    )
    points = [(x, option) for x, best in decisions[: 20 + last_change * 3 // 2] for option in best]
    across, options = [x for x, _ in points], [option for _, option in points]
    names = list(dict.fromkeys(_named([option]) for option in options))
    if all(type(option) in (int, Fraction) for option in options):
        return Panel(label, "best option", [Series(across, list(map(height, options)), "", "dots")])
    if len(names) <= 2 * _COLOURS:
        heights = [names.index(_named([option])) for option in options]
        return Panel(label, "best option", [Series(across, heights, "", "dots")], y_names=names)
    if all(isinstance(option, tuple | frozenset) for option in options):
        sizes = Series(across, list(map(len, options)), "", "dots")
        return Panel(label, "size of the best option", [sizes])
    raise NoAnswer("the strategy has too many different answers to draw")


def _named(options: Iterable[ir.Value]) -> str:
    return " or ".join(sorted(o[:30] if isinstance(o, str) else show(o) for o in options))


def _decisions(machine: Machine, solved: Solved) -> list[Decision]:
    """The player's choices at the busiest point, among the states nearest to the start."""
    found: dict[int, list[Decision]] = defaultdict(list)
    for state, node in islice(machine.breadth_first(), _STATES):
        if not isinstance(node, Chance) and not node.opponent and (best := _best(solved, state)):
            found[state[0]].append((_numbers(machine.variables(state)), best))
    if not found:
        raise NoAnswer("the best options are not known at any state, so there is nothing to draw")
    return max(found.values(), key=len)


def _best(solved: Solved, state: State) -> tuple[ir.Value, ...]:
    try:
        return solved.best(state)
    except NoAnswer:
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
