"""Put into words a strategy that covers infinitely many states."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

from symbolic.core.ir import Value
from symbolic.engine.solved import Strategy
from symbolic.methods.strategy_rules import MOST_MEMBERS, BestOptions, word_strategy
from symbolic.methods.tail.quotient import Node
from symbolic.methods.tail.tail_formulas import Values
from symbolic.methods.tail.tail_values import Mark
from symbolic.model.machine import Choice

DISTANT = 10**12
NOT_FOR_EVER = "a tie holds for any fixed number of rounds: always going on may be worse"


def tell(values: Values, titles: Mapping[int, str]) -> Strategy | None:
    """A rule such as "otherwise stop" covers the tails if it holds far out as well as close in.

    If there is no such rule, each tail is a case of its own, under a name such as "46 or more".
    """
    fold = values.fold
    decisions = {
        node: BestOptions(
            node[0], s.opponent, fold.variables(node), s.options, values.options(node)
        )
        for node, s in fold.steps.items()
        if isinstance(s, Choice)
    }
    if not decisions:
        return None
    strategy = _worded(values, decisions, titles)
    far_ties = any(len(decisions[node].best) > 1 for node in decisions if node in fold.tails)
    if far_ties and values.argument not in ("contraction", "finite"):
        return replace(strategy, rules=(*strategy.rules, NOT_FOR_EVER))
    return strategy


def _worded(
    values: Values, decisions: Mapping[Node, BestOptions], titles: Mapping[int, str]
) -> Strategy:
    fold = values.fold
    far = {node: decision for node, decision in decisions.items() if node in fold.tails}
    near = [decision for node, decision in decisions.items() if node not in far]
    if all(len(region.marks) == 1 for region in map(fold.tails.__getitem__, far)):
        close, distant = (
            [sample for node, d in far.items() for sample in _samples(values, node, d, offset)]
            for offset in (0, DISTANT * fold.layout.reach)
        )
        strategy = word_strategy([*near, *close], titles)
        if strategy == word_strategy([*near, *close, *distant], titles):
            return strategy
    return word_strategy([*near, *_without_idle_remainders(values, far)], titles)


def _samples(
    values: Values, node: Node, decision: BestOptions, offset: int
) -> Iterator[BestOptions]:
    """Enough far states that the wording will not list them one by one."""
    first, period = values.fold.layout.reach + offset, values.fold.layout.period

    def members(value: Value) -> list[Value]:
        if not isinstance(value, Mark):
            return [value]
        far = (value.sign * size for size in range(first, first + MOST_MEMBERS + 2 * period))
        return [number for number in far if value.remainder in (None, number % period)]

    for state in product(*map(members, node[1:])):
        yield decision._replace(variables=dict(zip(decision.variables, state, strict=True)))


def _without_idle_remainders(
    values: Values, far: Mapping[Node, BestOptions]
) -> Iterator[BestOptions]:
    """Tails that differ only by a remainder, and are played alike, become one case."""
    alike: dict[Node, list[BestOptions]] = defaultdict(list)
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
