"""Put into words a strategy that covers infinitely many states."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

from symbolic.language.ir import Value
from symbolic.language.machine import Choice
from symbolic.solvers.solved import Strategy
from symbolic.solvers.unbounded.far import Mark
from symbolic.solvers.unbounded.fold import Node
from symbolic.solvers.unbounded.symbols import listed
from symbolic.solvers.unbounded.values import Values
from symbolic.solvers.wording import MOST_MEMBERS, Decision, word_strategy


def tell(values: Values, lines: Mapping[int, int]) -> Strategy | None:
    """If all far states are played alike, a rule that ends "otherwise stop" covers them.

    If not, each tail is a case of its own, under a name such as "46 or more".
    """
    fold = values.fold
    decisions = {
        node: Decision(
            node[0], s.opponent, fold.variables(node), s.options, values.finite.best(node)
        )
        for node, s in fold.steps.items()
        if isinstance(s, Choice)
    }
    if not decisions:
        return None
    far = {node: decision for node, decision in decisions.items() if node in fold.tails}
    near = [decision for node, decision in decisions.items() if node not in far]
    plays = {(d.point, d.opponent, d.options, d.best) for d in far.values()}
    one_side = len(fold.layout.sides) == 1
    if one_side and len(plays) == len({play[:2] for play in plays}):
        samples = [sample for node, d in far.items() for sample in _samples(values, node, d)]
        strategy = word_strategy([*near, *samples], lines)
        return _continued(values, strategy) if strategy.rows and far else strategy
    return word_strategy([*near, *_without_idle_remainders(values, far)], lines)


def _samples(values: Values, node: Node, decision: Decision) -> Iterator[Decision]:
    """Enough far states that the wording will not list them one by one."""
    reach, period = values.fold.layout.reach, values.fold.layout.period
    sizes = range(reach, reach + MOST_MEMBERS + 1 + period)

    def members(value: Value) -> list[Value]:
        if not isinstance(value, Mark):
            return [value]
        far = (value.sign * size for size in sizes)
        return [number for number in far if value.remainder in (None, number % period)]

    for state in product(*map(members, node[1:])):
        yield decision._replace(variables=dict(zip(decision.variables, state, strict=True)))


def _continued(values: Values, strategy: Strategy) -> Strategy:
    ((name, sign),) = values.fold.layout.sides
    far = values.fold.in_words(Mark(sign, None))
    rule = f"the play stays the same when {listed([name]).strip('`')} is {far}"
    return replace(strategy, rules=(*strategy.rules, rule))


def _without_idle_remainders(values: Values, far: Mapping[Node, Decision]) -> Iterator[Decision]:
    """Tails that differ only by a remainder, and are played alike, become one case."""
    alike: dict[Node, list[Decision]] = defaultdict(list)
    for node, decision in far.items():
        alike[tuple(Mark(v.sign, None) if isinstance(v, Mark) else v for v in node)].append(
            decision
        )
    for node, (first, *others) in alike.items():
        if all(other.best == first.best for other in others):
            words = (values.fold.in_words(v) if isinstance(v, Mark) else v for v in node[1:])
            yield first._replace(variables=dict(zip(first.variables, words, strict=True)))
        else:
            yield from (first, *others)
