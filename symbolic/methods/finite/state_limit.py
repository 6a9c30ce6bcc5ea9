"""Watch a growing list of states, stop it at the limits, and say which variable is to blame."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from math import isqrt
from random import Random

from symbolic.core.errors import LimitReached
from symbolic.core.ir import Value
from symbolic.core.limits import exceeded, limits
from symbolic.core.values import Table, ascending
from symbolic.model.machine import State

MOVES_BETWEEN_LOOKS = 2048
MOVES_BETWEEN_FORECASTS = 2**19
MOVES_PER_STATE = 10
BYTES_PER_STATE = 600
"""With the limit on states, these two bound the moves and the memory of a game that has few
states but large ones."""
SAMPLE = 20_000
FIRST_SAMPLE = 50_000
LOOK_AHEAD = 10
CONFIDENCE = 23
"""A sample refuses a game that is within the limit with a chance below exp(-23) a depth."""

Variables = Mapping[str, Value]


class Watch:
    def __init__(
        self,
        variables: Callable[[State], dict[str, Value]],
        leads: Callable[[State], list[State | None]],
        states: Sequence[State],
        most_states: int | None,
    ) -> None:
        self.variables = variables
        self.leads = leads
        self.states = states
        self.limit = limits().states
        self.most_states = most_states
        self.due = 0
        self.forecast_due = MOVES_BETWEEN_FORECASTS
        self.sample_due = max(FIRST_SAMPLE, self.limit // 60)
        self.weighed = 1
        self.memory = 0

    def has_had_enough(self, expanded: int, moves: int, steps: int) -> bool:
        """Whether the game has outgrown `most_states`. Raises if it has outgrown the limits."""
        count = len(self.states) - 1
        self.due = moves + MOVES_BETWEEN_LOOKS
        self.memory += (count + 1 - self.weighed) * _weight(self.states[-1])
        self.weighed = count + 1
        memory = self.memory + 120 * count + 300 * steps + 16 * moves
        moves += self.moves_to_come(expanded, moves)
        size = max(count, moves // MOVES_PER_STATE, memory // BYTES_PER_STATE)
        if self.most_states is not None and size > min(self.most_states, self.limit):
            return True
        if size > self.limit:
            raise self.refusal(outgrown(count))
        if self.most_states is None and self.sample_due < count and expanded < count:
            self.sample_due *= 4
            if self.is_surely_too_large(expanded, 6 * count):
                cause = f"a random sample shows that this game has more than {self.limit:,} states"
                raise self.refusal(cause)
        return False

    def moves_to_come(self, expanded: int, moves: int) -> int:
        """Now and then, a low estimate of the moves of the states that wait to be expanded."""
        waiting = len(self.states) - expanded
        if moves < self.forecast_due or not waiting:
            return 0
        self.forecast_due = moves + MOVES_BETWEEN_FORECASTS
        some = self.states[expanded :: 1 + waiting // 8]
        return waiting * min(len(self.leads(state)) for state in some)

    def is_surely_too_large(self, expanded: int, work: int) -> bool:
        """Whether very many short random plays are all in different states, at some depth.

        Among m states, n independent draws all differ with a chance below exp(-n(n - 1) / 2m).
        """
        pick = Random(0)
        plays, some = (
            isqrt(2 * CONFIDENCE * self.limit) + 2,
            self.states[expanded :: 1 + len(self.states) // 16],
        )
        deepest = work * len(some) // (plays * sum(len(self.leads(state)) for state in some))
        seen = {depth: set[State]() for depth in range(1, min(LOOK_AHEAD, deepest + 1) + 1)}
        work *= 2
        for _ in range(plays):
            state = self.states[pick.randrange(expanded, len(self.states))]
            for depth in range(1, max(seen) + 1):
                leads = self.leads(state)
                work -= len(leads)
                state = pick.choice([after for after in leads if after] or [state])
                if state in seen.get(depth, ()):
                    del seen[depth]
                elif depth in seen:
                    seen[depth].add(state)
            if not seen or work < 0:
                return False
        return True

    def refusal(self, what: str) -> LimitReached:
        count = len(self.states)
        early = self.states[1 : count // 2 : 1 + count // SAMPLE]
        late = self.states[count // 2 :: 1 + count // SAMPLE]
        return too_large(what, *(map(self.variables, filter(None, x)) for x in (early, late)))


def outgrown(count: int) -> str:
    """What is wrong with a game that has passed the limit when `count` states have been met."""
    if count > limits().states:
        return f"this game has more than {limits().states:,} states"
    return f"this game has over {count:,} states, too large or with too many moves to hold"


def too_large(what: str, early: Iterable[Variables], late: Iterable[Variables]) -> LimitReached:
    """Blame the variables that take the most values, among those that still take new ones."""
    before, after = _values_in(early), _values_in(late)
    fresh = {name: len(seen - before.get(name, set())) for name, seen in after.items()}
    most = max(fresh.values(), default=0)
    growing = [name for name, new in fresh.items() if new and 4 * new >= most]
    if not (growing := growing or sorted(after, key=lambda name: -len(after[name]))[:1]):
        return exceeded("states", what)
    names = list(dict.fromkeys(map(_named, growing)))
    verb = "keeps" if len(names) == 1 else "keep"
    error = exceeded("states", f"{what}: {' and '.join(names)} {verb} taking new values")
    worst = max(growing, key=fresh.__getitem__)
    error.cure = f"{_rewriting(worst, after[worst])} {error.cure}"
    return error


def _values_in(states: Iterable[Variables]) -> dict[str, set[Value]]:
    seen: dict[str, set[Value]] = {}
    for variables in states:
        for name, value in variables.items():
            seen.setdefault(name, set()).add(value)
    return seen


def _rewriting(variable: str, values: set[Value]) -> str:
    name = variable.partition("#")[0] or "items"
    lists = [value for value in values if isinstance(value, tuple)]
    if any(list(each) != ascending(each) for each in lists):
        return f"If the order does not matter, write `{name} = sorted({name} + [face])`."
    if any(isinstance(value, tuple | frozenset | str | Table) for value in values):
        return "If a sum, a count or the last few items decide the game, keep those in its place."
    return (
        f"If all values past some N play alike, write `{name} = min({name}, N)`; any other cap "
        "changes the game. Or else try a smaller size."
    )


def _named(variable: str) -> str:
    stem = variable.partition("#")[0]
    is_comprehension = stem != variable and stem in ("items", "remaining")
    if is_comprehension:
        return "a list of rolls (unlike a pool, it keeps their order)"
    return f"`{stem or variable}`"


def _weight(value: Value) -> int:
    """Roughly the bytes that a value holds on to. Small integers and words are shared."""
    if isinstance(value, tuple | frozenset):
        return sys.getsizeof(value) + sum(map(_weight, value))
    if isinstance(value, Fraction):
        return sys.getsizeof(value) + _weight(value.numerator) + _weight(value.denominator)
    if isinstance(value, str) or (isinstance(value, int) and abs(value) <= 256):
        return 0
    return sys.getsizeof(value)
