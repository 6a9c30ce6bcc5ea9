"""The value, the best options and the law of a game, from its graph of plays.

Everything is exact if the graph is whole. Otherwise the graph is solved twice in floating point,
with the plays that were cut off paying the least and the most that is plausible: `MARGIN` times the
largest number met in the source or in play. That is no theorem, but the true values lie far inside.
"""

import ast
from collections import Counter
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from gmpy2 import mpq

from tests.generator.playing import Choice, End, Graph, Head

FAR = 10**400
"""Stands for infinity."""
MARGIN = 1000
ROUNDING = 1e-11


class Endless(Exception):
    """Some play can go on for ever. It is `certain` to, with some chance, if nobody chooses."""

    def __init__(self, certain):
        self.certain = certain


class Span(NamedTuple):
    low: Fraction
    high: Fraction

    def meets(self, other):
        return self.low <= other.high and other.low <= self.high

    def is_within(self, tolerance):
        return self.high - self.low <= tolerance * max(1, abs(self.low))

    def __str__(self):
        if max(-self.low, self.high) >= FAR:
            return "unbounded"
        if self.low == self.high and len(str(self.low)) < 40:
            return str(self.low)
        return f"[{float(self.low):.15g}, {float(self.high):.15g}]"


def fraction(number):
    return Fraction(*map(int, number.as_integer_ratio()))


def components(targets):
    """Tarjan's strongly connected components, each after all that it leads to."""
    low, stack, found, work = {0: 0}, [0], [], [(0, 0, iter(targets[0]))]
    while work:
        node, place, rest = work[-1]
        for target in rest:
            if target not in low:
                low[target] = len(stack)
                work.append((target, len(stack), iter(targets[target])))
                stack.append(target)
                break
            low[node] = min(low[node], low[target])
        else:
            work.pop()
            if low[node] == place:
                found.append(sorted(stack[place:], reverse=True))
                low.update(dict.fromkeys(stack[place:], len(targets)))
                del stack[place:]
            else:
                low[work[-1][0]] = min(low[work[-1][0]], low[node])
    return found


def solve_linear(rows, constants):
    """The solution of x[i] = constants[i] + Σ rows[i][j]·x[j], by elimination. Changes both."""
    users = {i: set() for i in rows}
    for i, row in rows.items():
        for j in row:
            users[j].add(i)
    done = set()
    for i, row in rows.items():
        done.add(i)
        if i in row:
            scale = 1 / (1 - row.pop(i))
            constants[i] *= scale
            row.update({j: weight * scale for j, weight in row.items()})
        for user in users[i] - done:
            other = rows[user]
            factor = other.pop(i)
            constants[user] += factor * constants[i]
            for j, weight in row.items():
                other[j] = other.get(j, 0) + factor * weight
                users[j].add(user)
    for i in reversed(rows):
        constants[i] += sum(weight * constants[j] for j, weight in rows[i].items())
    return constants


class Oracle:
    def __init__(self, source, values, most_runs=1200, uniform=False):
        graph = Graph(source, values, most_runs, uniform)
        self.nodes, self.is_exact = graph.nodes, graph.is_whole
        self.sense = 1 if graph.goal == "max" else -1
        self.number = mpq if self.is_exact else float
        self.rounding = 0 if self.is_exact else ROUNDING
        self.choices = {i: n for i, n in enumerate(self.nodes) if isinstance(n, Choice)}
        self.chances = {
            i: {target: self.number(chance) for target, chance in node.items()}
            for i, node in enumerate(self.nodes)
            if isinstance(node, dict)
        }
        self.targets = [
            node.targets if i in self.choices else self.chances.get(i, ())
            for i, node in enumerate(self.nodes)
        ]
        self.parts = components(self.targets)
        self._require_ending()
        met = [node.value for node in ast.walk(ast.parse(source)) if type(node) is ast.Constant]
        for head in graph.heads.values():
            met += head if type(head) is Head else [head]
        self.most = MARGIN * max(1, *(abs(x) for x in met if isinstance(x, int | Fraction)), 1)
        self.lower = self._values(-self.most)
        self.upper = self.lower if self.is_exact else self._values(self.most)
        ended = 1 - (self.upper[0] - self.lower[0]) / (2 * self.most)
        if ended < 1 / 2:  # Play that has hardly ended may last that many times longer.
            self.most /= max(ended, ROUNDING)
            self.lower, self.upper = self._values(-self.most), self._values(self.most)
        self.value = self.worth(0)

    def _is_cyclic(self, part):
        return len(part) > 1 or part[0] in self.targets[part[0]]

    def _require_ending(self):
        for part in filter(self._is_cyclic, self.parts):
            inside, size = set(part), None
            while size != len(inside):
                size = len(inside)
                for node in part:
                    stays = any if node in self.choices else all
                    if node in inside and not stays(t in inside for t in self.targets[node]):
                        inside.remove(node)
            if inside:
                raise Endless(certain=not self.choices)

    def sense_at(self, node):
        return -self.sense if self.choices[node].opponent else self.sense

    def _values(self, cut_off):
        values = {}
        for part in self.parts:
            node = part[0]
            if self._is_cyclic(part):
                self._iterate_policies(part, values)
            elif node in self.chances:
                values[node] = sum([p * values[to] for to, p in self.chances[node].items()])
            elif node in self.choices:
                best = max if self.sense_at(node) > 0 else min
                values[node] = best(values[to] for to in self.targets[node])
            else:
                end = self.nodes[node]
                values[node] = self.number(end.payoff if end else cut_off)
        return values

    def _iterate_policies(self, part, values):
        """Hoffman and Karp: the maximiser improves only when the minimiser cannot."""
        inside = set(part)
        picks = {node: self.targets[node][-1] for node in part if node in self.choices}

        def improve(sense):
            better = {}
            for node, pick in picks.items():
                best = max(self.targets[node], key=lambda to: sense * values[to])
                gain = sense * (values[best] - values[pick])
                if self.sense_at(node) == sense and gain > self.rounding / 100 * abs(values[best]):
                    better[node] = best
            picks.update(better)
            return better

        while True:
            steps = {node: self.chances.get(node) or {picks[node]: 1} for node in part}
            rows = {i: {j: p for j, p in row.items() if j in inside} for i, row in steps.items()}
            leaving = {
                i: sum(p * values[j] for j, p in row.items() if j not in inside)
                for i, row in steps.items()
            }
            values.update(solve_linear(rows, leaving))
            if not improve(-1) and not improve(1):
                return

    def span(self, low, high):
        slack = self.rounding * max(1, abs(low), abs(high))
        return Span(fraction(low - slack), fraction(high + slack))

    def worth(self, node):
        return self.span(self.lower[node], self.upper[node])

    def may_be_best(self, node):
        """The places of the options that are not shown to be worse than another."""
        low, high = self.lower[node], self.upper[node]
        slack = self.rounding * max(1, abs(low), abs(high))
        return [
            place
            for place, to in enumerate(self.targets[node])
            if self.upper[to] >= low - slack and self.lower[to] <= high + slack
        ]

    def _soonest(self, node):
        """Where the best option that ends soonest leads, if that is plain to see."""
        tied = [self.targets[node][place] for place in self.may_be_best(node)]
        if all(self.nodes[to] == self.nodes[tied[0]] for to in tied):
            return tied[0]
        ending = [to for to in tied if self.payoff_at(to) is not None]
        if ending and all(self.worth(to).is_within(3 * self.rounding) for to in tied):
            return ending[0] if all(to in ending or self._rolls(to) for to in tied) else None
        return None

    def _rolls(self, node):
        return len(self.targets[node]) > 1

    def payoff_at(self, node):
        """The payoff, if the node leads to one for sure without another round."""
        (first, *others) = (self.nodes[to] for to in self.targets[node])
        return first.payoff if isinstance(first, End) and not others else None

    @cached_property
    def law(self):
        """The chance of each payoff, and the mass that was cut off or lost at an open tie."""
        law, lost, inflow = {}, 0, Counter({0: self.number(1)})
        for part in reversed(self.parts):
            if not any(node in inflow for node in part):
                continue
            steps = {node: self.chances.get(node, {}) for node in part}
            for node in part:
                if node in self.choices and (to := self._soonest(node)) is not None:
                    steps[node] = {to: 1}
            visits = {node: inflow[node] for node in part}
            if self._is_cyclic(part):
                rows = {node: {} for node in part}
                for node, step in steps.items():
                    for to in step.keys() & rows.keys():
                        rows[to][node] = step[to]
                visits = solve_linear(rows, visits)
            for node, mass in visits.items():
                for to, chance in steps[node].items():
                    inflow[to] += mass * chance
                if isinstance(self.nodes[node], End):
                    law |= {self.nodes[node].payoff: mass} if mass else {}
                elif not steps[node]:
                    lost += mass
        return law, lost

    def chance(self, event):
        law, lost = self.law
        mass = sum(chance for payoff, chance in law.items() if event(payoff))
        return self.span(mass, mass + lost)

    @cached_property
    def variance(self):
        law, lost = self.law
        centre = (self.lower[0] + self.upper[0]) / 2
        spread = sum(chance * (self.number(x) - centre) ** 2 for x, chance in law.items())
        off = (self.upper[0] - centre) ** 2
        return self.span(spread - off, spread + lost * 4 * self.number(self.most) ** 2)
