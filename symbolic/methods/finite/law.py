"""The law of the payoff of a chain: a graph that has one option left at each choice.

Let floor(s) be the least payoff still possible from s. Measured against the floors, no reward is
negative. So the mass can be moved up through the payoffs in order, with one linear solve for the
cycles that stay at the same payoff, and each chance is exact although the law may be infinite.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from itertools import islice

from gmpy2 import mpq

from symbolic.algebra.bounds import Amount
from symbolic.algebra.elimination import Linear, Vector
from symbolic.algebra.rationals import Rational, bits, cost, exact_allowance, fraction
from symbolic.algebra.scc import END, Part, split
from symbolic.core.budget import Allowance
from symbolic.core.errors import Declined, NoAnswer
from symbolic.core.numbers import Number
from symbolic.engine.solved import Law
from symbolic.methods.finite.graph import Graph
from symbolic.methods.finite.table import GUARD_BITS, Table, between
from symbolic.model.progress import report

UP, DOWN = 1, -1
MOST_ENDINGS = 16


class Payoffs:
    """The law of one chain. It is exact if the payoff is bounded on a side and numbers allow."""

    def __init__(self, chain: Graph, digits: int) -> None:
        self.chain, self.digits = chain, digits
        self.parts = split(chain.targets, [chain.first])
        self.nodes = [node for part in self.parts for node in part.nodes]

    def law(self, most: int) -> Law:
        """The lowest payoffs, or the highest if there is no lowest, or else the likeliest."""
        chances: dict[Fraction, Rational] = {}
        try:
            if climb := self.climb():
                chances.update(islice(climb.payoffs(), most))
                rest = 1 - fraction(sum(chances.values()))
                return Law(tuple((x, fraction(chances[x])) for x in sorted(chances)), rest)
        except Declined:
            if (endings := self.endings()) is not None:
                return self.law_by_endings(endings, most)
        found, missing = self.approximate()
        listed = sorted(sorted(found, key=found.__getitem__, reverse=True)[:most])
        rest = 1 - sum((found[x] for x in listed), Fraction(0))
        bounded = tuple((x, between(found[x], found[x] + missing)) for x in listed)
        return Law(bounded, between(rest - missing, rest))

    def at(self, x: Fraction) -> tuple[Amount, Amount]:
        try:
            if climb := self.climb():
                return climb.at(x)
        except Declined:
            if (endings := self.endings()) is not None:
                return self.chance_of({x}), self.chance_of({y for y in endings if y <= x})
        found, missing = self.approximate()
        here = found.get(x, Fraction(0))
        below = sum((chance for y, chance in found.items() if y <= x), Fraction(0))
        return between(here, here + missing), between(below, below + missing)

    def climb(self) -> "Climb | None":
        for direction in (UP, DOWN):
            if (floors := _floors(self.chain, self.parts, direction)) is not None:
                return Climb(self.chain, self.nodes, floors, direction)
        return None

    def endings(self) -> list[Fraction] | None:
        """The payoffs, if they are few and nothing is earned before the last step."""
        found = set()
        for node in self.nodes:
            for reward, target, _ in _edges(self.chain, node):
                if target == END:
                    found.add(Fraction(self.chain.opening + reward))
                elif reward:
                    return None
        return sorted(found) if len(found) <= MOST_ENDINGS else None

    def chance_of(self, payoffs: set[Fraction]) -> Amount:
        def wins(node: int) -> tuple[int, ...]:
            edges = _edges(self.chain, node)
            return tuple(int(to == END and self.chain.opening + r in payoffs) for r, to, _ in edges)

        return Table(self.chain.repaid(self.nodes, wins), self.digits).value()

    def law_by_endings(self, endings: list[Fraction], most: int) -> Law:
        rest = self.chance_of(set(endings[most:])) if endings[most:] else Fraction(0)
        return Law(tuple((x, self.chance_of({x})) for x in endings[:most]), rest)

    def approximate(self) -> tuple[dict[Fraction, Fraction], Fraction]:
        """Lower bounds on the chances, from following the mass, and the mass not accounted for."""
        one = 1 << (self.digits * 10 // 3 + GUARD_BITS)
        masses: dict[int, dict[Number, int]] = defaultdict(lambda: defaultdict(int))
        masses[self.chain.first][self.chain.opening] = one
        budget = exact_allowance()
        try:
            while True:
                for node in reversed(self.nodes):
                    if node in masses:
                        self.pass_on(node, masses, budget)
                moving = sum(sum(masses[node].values()) for node in masses if node != END)
                if moving * 10 ** (self.digits + 3) <= one:
                    break
        except Declined:
            cause = "the law of this payoff takes too much work to find or to enclose"
            raise NoAnswer(cause, "Try smaller parameters, or fewer digits.") from None
        chances = {Fraction(x): Fraction(mass, one) for x, mass in masses[END].items()}
        return chances, 1 - Fraction(sum(masses[END].values()), one)

    def pass_on(self, node: int, masses: dict[int, dict[Number, int]], budget: Allowance) -> None:
        """Move the mass at a node, by what it has earned, one step on. Shares are rounded down."""
        waiting, total = masses.pop(node), self.chain.step(node).total
        budget.spend(2 + len(waiting) * len(self.chain.targets[node]) / 2)
        for reward, target, weight in _edges(self.chain, node):
            for earned, mass in waiting.items():
                if share := mass * weight // total:
                    masses[target][earned + reward] += share


class Climb:
    """Moves the mass through the payoffs in ascending order, or descending for `DOWN`."""

    def __init__(
        self, chain: Graph, nodes: Sequence[int], floors: dict[int, Number], direction: int
    ) -> None:
        self.direction = direction
        self.first = chain.first
        self.lowest = direction * chain.opening + floors[chain.first]
        self.budget = exact_allowance()
        self.moves: dict[int, list[tuple[Number, int, Rational]]] = {}
        flat: list[Sequence[int]] = [()] * len(chain.targets)
        for node in nodes:
            total = chain.step(node).total
            self.moves[node] = [
                (direction * reward + floors[target] - floors[node], target, mpq(weight, total))
                for reward, target, weight in _edges(chain, node)
            ]
            flat[node] = [target for rise, target, _ in self.moves[node] if not rise]
        self.groups: list[tuple[list[int], bool]] = [([END], False)]
        for part in split(flat, nodes):
            self.groups += [(part.nodes, True)] if part.cuts else [([n], False) for n in part.inner]
        self.group_of = {node: i for i, (group, _) in enumerate(self.groups) for node in group}
        self.factored: dict[int, Linear] = {}
        self.levels: list[Number] = [self.lowest]
        self.masses: dict[Number, Vector] = {self.lowest: {self.first: mpq(1)}}

    def payoffs(self, stop: Number | None = None) -> Iterator[tuple[Fraction, Rational]]:
        """Each payoff with its chance, as far as the level `stop`."""
        while self.levels and (stop is None or self.levels[0] <= stop):
            level = heappop(self.levels)
            report("finding the law", len(self.levels))
            yield Fraction(self.direction * level), self.drain(level)

    def at(self, x: Fraction) -> tuple[Fraction, Fraction]:
        here = passed = mpq(0)
        for payoff, chance in self.payoffs(self.direction * x):
            here = chance if payoff == x else here
            passed += chance
        return fraction(here), fraction(passed if self.direction == UP else 1 - passed + here)

    def drain(self, level: Number) -> Rational:
        """Move all the mass at one level to the end or to higher levels, and give what ended."""
        here = self.masses[level]
        queue = sorted(-self.group_of[node] for node in here)
        while queue[0]:
            for node, mass in self.visits(-heappop(queue), here).items():
                self.budget.spend(3 + cost(bits(mass), len(self.moves[node])))
                for rise, target, chance in self.moves[node]:
                    if rise or self.group_of[target] != self.group_of[node]:
                        if not rise and target not in here:
                            heappush(queue, -self.group_of[target])
                        self.deposit(level + rise, target, mass * chance)
        return self.masses.pop(level)[END]

    def deposit(self, level: Number, node: int, mass: Rational) -> None:
        if level not in self.masses:
            self.masses[level] = {}
            heappush(self.levels, level)
        masses = self.masses[level]
        masses[node] = masses.get(node, 0) + mass

    def visits(self, number: int, here: Vector) -> Vector:
        """Take the mass waiting in a group, and give the mean visits that it pays to each node."""
        group, cyclic = self.groups[number]
        arrived = {node: here.pop(node) for node in group if node in here}
        if not (cyclic and arrived):
            return arrived
        if number not in self.factored:
            rows: dict[int, Vector] = {node: {} for node in group}
            for node in group:
                for rise, target, chance in self.moves[node]:
                    if not rise and target in rows:
                        rows[target][node] = rows[target].get(node, 0) + chance
            self.factored[number] = Linear(rows, self.budget)
        return self.factored[number].solve(arrived)


def _edges(chain: Graph, node: int) -> Iterator[tuple[Number, int, int]]:
    step = chain.step(node)
    weights = (1,) if step.sense else step.weights
    return zip(step.rewards, chain.targets[node], weights, strict=True)


def _floors(chain: Graph, parts: Sequence[Part], direction: int) -> dict[int, Number] | None:
    """The least of direction × payoff from each node. None if a cycle lowers it without end."""
    floors: dict[int, Number] = {END: 0}
    for part in parts:
        sources: dict[int, list[tuple[int, Number]]] = {node: [] for node in part.nodes}
        for node in part.nodes:
            known = []
            for reward, target, _ in _edges(chain, node):
                if target in floors:
                    known.append(direction * reward + floors[target])
                if part.cuts and target in sources:
                    sources[target].append((node, direction * reward))
            if known:
                floors[node] = min(known)
        if part.cuts and not _relax(floors, sources):
            return None
    return floors


def _relax(floors: dict[int, Number], sources: dict[int, list[tuple[int, Number]]]) -> bool:
    """Bellman and Ford's shortest paths within a part. False if it has a negative cycle."""
    rewards = [reward for edges in sources.values() for _, reward in edges]
    if min(rewards) < 0 and max(rewards) <= 0:
        return False
    lengths = {node: 0 for node in sources if node in floors}
    queue, queued = deque(lengths), set(lengths)
    while queue:
        queued.remove(node := queue.popleft())
        for source, reward in sources[node]:
            if source not in floors or reward + floors[node] < floors[source]:
                floors[source], lengths[source] = reward + floors[node], lengths[node] + 1
                if lengths[source] > 2 * len(sources):
                    return False
                if source not in queued:
                    queued.add(source)
                    queue.append(source)
    return True
