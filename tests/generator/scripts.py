"""Random scripts in ordinary Python, each with a function `play` and few histories."""

import random
from textwrap import indent

DRAWS = (
    "random.randint(1, 2)",
    "int(2 * random.random()) + 1",
    "math.ceil(random.uniform(0, 2))",
    "(1 + (random.uniform(0, 4) < 1))",
    "np.random.randint(1, 3)",
    "int(np.random.choice([1, 2], p=[0.25, 0.75]))",
    "int(rng.integers(1, 2, endpoint=True))",
    "int((np.random.randint(0, 2, size=1) * 2 + 1).sum())",
    "next(stream)",
    "burst(1)",
    "dealt()",
)
HEADING = """\
import math, random
import numpy as np
from dataclasses import dataclass, field
rng = np.random.default_rng(5)
def faces():
    bonus = 0
    while True:
        yield random.randint(1, 2) + bonus
        bonus = 1 - bonus
stream = faces()
def burst(depth):
    return {burst}
deck = [1, 1, 2, 3]
random.shuffle(deck)
def dealt():
    return deck.pop() if deck else 1
"""
BURSTS = (
    "1 + burst(depth - 1) if depth and random.random() < 0.5 else 1",
    "burst(depth - 1) if depth and random.randint(0, 1) else depth + 1",
    "max(burst(depth - 1), 2) if depth and random.randint(0, 1) else 1",
)
HOMES = {
    "global": ("a, b, xs, ys = 0, 1, [1], []\n", "", "global a, b, xs, ys", ""),
    "closure": ("", "a, b, xs, ys = 0, 1, [1], []", "nonlocal a, b, xs, ys", ""),
    "class": (
        "class State:\n    def __init__(self):\n"
        "        self.a, self.b, self.xs, self.ys = 0, 1, [1], []\n",
        "s = State()",
        "pass",
        "s.",
    ),
    "dataclass": (
        "@dataclass\nclass State:\n    xs: list\n    a: int = 0\n    b: int = 1\n"
        "    ys: list = field(default_factory=list)\n",
        "s, t = State([1]), State([2], b=3)",
        "pass",
        "s.",
    ),
}
"""Where the state is kept: what the top level, `play` and a helper say, and the prefix."""


class _Writer:
    def __init__(self, seed):
        self.pick = random.Random(seed).choice
        self.home = self.pick(list(HOMES))
        self.top, self.opening, self.declaring, self.prefix = HOMES[self.home]
        self.helpers = []

    def number(self, depth=2):
        p, pick = self.prefix, self.pick
        plain = [f"{p}a", f"{p}b", f"len({p}xs)", f"sum({p}ys)", "1", "2"]
        kind = pick(range(9)) if depth else 0
        if kind < 2:
            return pick(plain)
        if kind < 3:
            return pick(DRAWS)
        if kind < 6 and self.helpers:
            return f"{pick(self.helpers)}({'s, ' * bool(p)}{self.number(depth - 1)})"
        x, y, z = (self.number(depth - 1) for _ in range(3))
        ways = [f"({x} + {y})", f"({x} - {y})", f"({x} if {y} > 1 else {z})", f"({x} and {y})"]
        return pick([*ways, f"({x} or {y})", f"sum({x} for _ in range(2))", f"max({x}, {y})"])

    def statement(self, depth, looping):
        p, pick, x = self.prefix, self.pick, self.number()
        plain = [
            f"{p}a += {x}",
            f"{p}b = {x}",
            f"{p}{pick(['xs', 'ys'])}.append({x})",
            f"{p}xs, {p}ys = {p}ys, {p}xs",
            f"{p}a, {p}b = {p}b, {x}",
            f"print('now', {x})",
            f"if {x} > 1: return {self.number(1)}",
            *[f"if {x} > 1: {pick(['break', 'continue'])}"] * looping,
        ]
        if not depth or pick([0, 0, 1]) == 0:
            return pick(plain)
        head = pick([f"if {x} > 1", "for _ in range(2)", "for _, face in zip(range(2), faces())"])
        inner = self.block(depth - 1, looping or head.startswith("for"))
        return f"{head}:\n{inner}" + pick(["", f"\nelse:\n{self.block(depth - 1, looping)}"])

    def block(self, depth, looping=False):
        lines = [self.statement(depth, looping) for _ in range(self.pick([1, 2]))]
        return indent("\n".join(lines), "    ")

    def script(self):
        p, helpers = self.prefix, ""
        for name in ("first", "second"):
            body = f"    {self.declaring}\n{self.block(1)}\n    return k + {self.number(1)}\n"
            helpers += f"def {name}({'s, ' * bool(p)}k):\n{body}"
            self.helpers.append(name)
        inside = self.home == "closure"
        opening = (
            f"{self.declaring if self.home == 'global' else self.opening}\n" + helpers * inside
        )
        if self.home == "dataclass":
            opening += "first(t, 1)\nif random.randint(0, 1): s, t = t, s\n"
        end = f"    return {p}a + 7 * {p}b + 31 * sum({p}xs) - 13 * len({p}ys)\n"
        play = f"def play():\n{indent(opening, '    ')}{self.block(2)}\n{self.block(1)}\n{end}"
        heading = HEADING.format(burst=self.pick(BURSTS))
        return heading + self.top + helpers * (not inside) + play


def generate_script(seed):
    return _Writer(seed).script()
