"""Run a game's source in plain Python, down every branch, and keep the graph of what happens.

The text is changed in two ways only. Division and decimals are made exact, so a whole quotient is
an index. And the game's main loop hands back its variables before each round, so that plays which
meet there are followed once.
"""

import ast
import heapq
import itertools
import math
import sys
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from types import SimpleNamespace

from gmpy2 import mpq

ONE = mpq(1)
NEGLIGIBLE = 1e-24
FAULTS = (ArithmeticError, AssertionError, LookupError, NameError, TypeError, ValueError)
RESUMABLE = """
if _state is None:
    BEFORE
    return _Head(({names},))
{names}, = _state
_again = False
while True:
    if _again:
        return _Head(({names},))
    _again = True
    if not TEST:
        ELSE
        break
    BODY
"""


class Faulty(Exception):
    """Some play of the game raises an exception in Python."""


class Head(tuple):
    """The variables at the head of the main loop."""


@dataclass
class Choice:
    options: list
    targets: list
    opponent: bool
    variables: dict
    line: str


@dataclass
class End:
    payoff: Fraction


class _Exact(ast.NodeTransformer):
    def visit_Constant(self, node):
        if not isinstance(node.value, float):
            return node
        return ast.Call(ast.Name("_Fraction", ast.Load()), [ast.Constant(repr(node.value))], [])

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div):
            return node
        return ast.Call(ast.Name("_Fraction", ast.Load()), [node.left, node.right], [])

    def visit_Subscript(self, node):
        self.generic_visit(node)
        if not isinstance(node.slice, ast.Slice):
            node.slice = ast.Call(ast.Name("_index", ast.Load()), [node.slice], [])
        return node


def _index(key):
    return int(key) if isinstance(key, Fraction) and key.denominator == 1 else key


EXACT = {"_Fraction": Fraction, "_index": _index}
"""The names that exact code needs."""


def exact_code(text, mode="eval"):
    tree = ast.parse(text, mode=mode) if isinstance(text, str) else text
    return compile(ast.fix_missing_locations(_Exact().visit(tree)), "<game>", mode)


def _make_resumable(function):
    """A round starts from the parameters and from what was assigned before the loop."""
    loops = [s for s in function.body if isinstance(s, ast.While | ast.For)]
    if not loops:
        return
    loop, place = loops[0], function.body.index(loops[0])
    before, body = function.body[:place], loop.body
    if isinstance(loop, ast.For):
        before += ast.parse(f"_left = {ast.unparse(loop.iter)}").body
        body = ast.parse(f"{ast.unparse(loop.target)}, _left = _left[0], _left[1:]").body + body
    names = [argument.arg for argument in function.args.args]
    for statement in before:
        for target in getattr(statement, "targets", ()):
            names += [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
    frame = ast.parse(RESUMABLE.format(names=", ".join(dict.fromkeys(names)))).body
    frame[0].body[:1] = before
    *_, leaving, _ = frame[-1].body
    leaving.test.operand = getattr(loop, "test", ast.Name("_left", ast.Load()))
    leaving.body[:1] = loop.orelse
    frame[-1].body[-1:] = body
    function.body[: place + 1] = frame


@lru_cache(maxsize=8)
def _compiled(source, resumable):
    tree = ast.parse(source)
    tree.body = [s for s in tree.body if not isinstance(s, ast.Import | ast.ImportFrom)]
    function = tree.body[-1]
    if resumable:
        _make_resumable(function)
    function.args.kwonlyargs.append(ast.arg("_state"))
    function.args.kw_defaults.append(ast.Constant(None))
    return exact_code(tree, "exec"), function.name


class _Uniform:
    def __init__(self, flip):
        self.flip = flip

    def __lt__(self, chance):
        return self.flip(chance)  # The language refuses a chance outside [0, 1].


def _die(faces):
    if isinstance(faces, str):
        count, size = map(int, faces.split("d"))
        faces = map(sum, itertools.product(range(1, size + 1), repeat=count))
    weights = Counter(range(1, faces + 1) if isinstance(faces, int) else faces)
    if not weights.total() or min(weights.values()) < 0:
        raise ValueError("no such die")
    return [(face, mpq(weight) / weights.total()) for face, weight in weights.items() if weight]


class _Die(list):
    """Faces with their chances."""


@lru_cache(maxsize=256)
def _plain_die(faces):
    return _Die(_die(faces))


def d(faces):
    if isinstance(faces, _Die):
        return faces
    return _plain_die(faces) if isinstance(faces, int | str | range) else _Die(_die(faces))


def _coin(chance):
    if not 0 <= chance <= 1:
        raise ValueError("no such chance")
    return _die({True: chance, False: 1 - chance})


def _pool(count, die):
    hands = Counter()
    for dice in itertools.product(d(die), repeat=count):
        hands[tuple(sorted(face for face, _ in dice))] += math.prod(p for _, p in dice)
    return list(hands.items())


def load(source, draw, choose, resumable=True):
    """The game as a function, and its goal. `draw(make, *args)` picks among `make(*args)`."""
    goals = ["max"]

    def game(function=None, goal="max"):
        goals.append(goal)
        return function or (lambda function: function)

    def flip(chance):
        return draw(_coin, chance)

    def sample(items, k):
        left = list(items)
        return [left.pop(draw(d, range(len(left)))) for _ in range(k)]

    random = SimpleNamespace(
        random=lambda: _Uniform(flip),
        randint=lambda low, high: draw(d, range(low, high + 1)),
        randrange=lambda *ends: draw(d, range(*ends)),
        choice=lambda items: items[draw(d, range(len(items)))],
        choices=lambda items, weights=None, k=1: [
            items[draw(d, dict(enumerate(weights or [1] * len(items))))] for _ in range(k)
        ],
        sample=sample,
    )
    names = {"game": game, "d": d, "flip": flip, "choose": choose, "random": random, "math": math}
    names |= {"roll": lambda die: draw(d, die), "pool": lambda *args: draw(_pool, *args)}
    names |= {"Counter": Counter, "_Head": Head, **EXACT}
    code, name = _compiled(source, resumable)
    exec(code, names)
    return names[name], goals[-1]


def copied(values):
    return [value.copy() if isinstance(value, list | set | dict) else value for value in values]


class Graph:
    """A node is a dict from nodes to chances, a `Choice`, an `End`, or None if it was not followed.

    The likeliest rounds are followed first, until `most_runs` branches have been run. Node 0 is the
    start. If `uniform`, the player picks at random.
    """

    def __init__(self, source, values, most_runs, uniform=False):
        self.lines = source.split("\n")
        self.function, self.goal = load(source, self._draw, self._choose)
        self.values, self.uniform, self.runs = values, uniform, 0
        self.nodes, self.numbers, self.heads = [None], {}, {0: None}
        inflow, queue = Counter({0: 1.0}), [(-1.0, 0)]
        while queue and self.runs < most_runs and -queue[0][0] > NEGLIGIBLE:
            node = heapq.heappop(queue)[1]
            if self.nodes[node] is None:
                for head, chance in self._follow(node, most_runs):
                    inflow[head] += inflow[node] * chance
                    heapq.heappush(queue, (-inflow[head], head))
        self.is_whole = None not in self.nodes

    def _add(self, node):
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _follow(self, node, most_runs):
        """Run one round down each of its branches, which the trail counts like an odometer."""
        state, reached = self.heads[node], []
        self.root, self.trail = {}, []
        while self.runs < 2 * most_runs:
            self.depth, self.runs = 0, self.runs + 1
            try:
                result = self.function(**self.values, _state=state and copied(state))
                key = repr(result) if type(result) is Head else result + 0
            except FAULTS as error:
                raise Faulty(f"{type(error).__name__}: {error}") from None
            if (target := self.numbers.get(key)) is None:
                target = self._add(None if type(result) is Head else End(Fraction(result)))
                self.numbers[key], self.heads[target] = target, result
            chance = self._arrive(target)
            if self.nodes[target] is None:
                reached.append((target, float(chance)))
            while self.trail and self.trail[-1][0] == len(self.trail[-1][1]) - 1:
                self.trail.pop()
            if not self.trail:
                self.nodes[node] = self.root
                return reached
            self.trail[-1][0] += 1
        return []

    def _place(self):
        """The chance node that the run is in, and the chance of its draws since it entered."""
        if not self.trail:
            return self.root, ONE
        index, outcomes, nodes, chance = self.trail[-1]
        return nodes[index] if isinstance(nodes, list) else nodes, chance * outcomes[index][1]

    def _arrive(self, target):
        node, chance = self._place()
        node[target] = node.get(target, 0) + chance
        return chance

    def _draw(self, make, *args):
        if self.depth == len(self.trail):
            self.trail.append([0, make(*args), *self._place()])
        step = self.trail[self.depth]
        self.depth += 1
        return step[1][step[0]][0]

    def _choose(self, options, opponent=False):
        if self.uniform and not opponent:
            return self._draw(d, list(options))
        if self.depth == len(self.trail):
            options, frame = list(options), sys._getframe(1)
            if not options:
                raise ValueError("nothing to choose")
            seen = dict(zip(frame.f_locals, copied(frame.f_locals.values()), strict=True))
            nodes = [{} for _ in options]
            choice = Choice(
                options, list(map(self._add, nodes)), opponent, seen, self.lines[frame.f_lineno - 1]
            )
            self._arrive(self._add(choice))
            self.trail.append([0, [(option, ONE) for option in options], nodes, ONE])
        return self._draw(None)
