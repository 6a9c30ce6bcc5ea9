"""The small pieces of a random game: dice, tests, amounts, effects and the rules made of them."""

from textwrap import indent

from tests.generator.expressions import Expressions

IMPORTS = """import math
import random
from collections import Counter
from symbolic import choose, d, flip, game, pool, roll
"""
PURE_HELPERS = (
    "def {name}(x):\n    return x * x - 1",
    "{name} = lambda x: x // 2 + 1",
    "def {name}(x):\n    if x % 2:\n        return 3\n    return x",
    "def {name}(x):\n    return 1 if x <= 1 else 2 + {name}(x - 2)",
    "def {name}(x, by=2):\n    y = 0\n    for i in range(by):\n        y += x + i\n    return y",
)
ROLLING_HELPERS = (
    "def {name}(x):\n    return x + {small}",
    "def {name}(x):\n    y = 0\n    if {test}:\n        y = {small}\n    return y",
    "def {name}(x):\n    if {test}:\n        y = {small}\n    else:\n        y = x\n    return y",
    "def {name}(x):\n    for i in range(2):\n        if flip(1 / 2):\n            return x + i\n"
    "    return 0",
)
FAULTY_HELPERS = (
    "def {name}(x):\n    if {test}:\n        y = {small}\n    return y",
    "def {name}(x):\n    if {test}:\n        y = 2\n    return y + x",
    "def {name}(x):\n    if {test}:\n        return {small}",
)


def block(head, *lines):
    return "\n".join([f"{head}:", *(indent(line, "    ") for line in lines)])


class Writer:
    """What a game has asked for so far: parameters, definitions, and variables to set up.

    `late` lists the totals and sizes at which its rules begin. If `may_err`, some play may raise.
    """

    def __init__(self, rng):
        self.rng, self.parameters, self.top, self.setup = rng, {}, [], []
        self.late, self.may_err, self.has_fee = [], False, False
        self.goal = self.pick("max", "max", "min")

    def pick(self, *options):
        """One of the options. One that is a function is called only if it is picked."""
        option = self.rng.choice(options)
        return option() if callable(option) else option

    def maybe(self, chance):
        return self.rng.random() < chance

    def parameter(self, name, *values):
        self.parameters.setdefault(name, self.pick(*values))
        return name

    def constant(self, stem, text):
        name = f"{stem}{len(self.top) or ''}"
        self.top.append(f"{name} = {text}")
        return name

    def variable(self, stem, start):
        name = f"{stem}{len(self.setup)}"
        self.setup.append(f"{name} = {start}")
        return name

    def helper(self, forms):
        test = self.pick("x == 1", "x % 2", "x > 1", "x < 3", "x != 2")
        small, name = self.small_roll(), f"bonus{len(self.top) or ''}"
        self.top.append(self.pick(*forms).format(name=name, test=test, small=small))
        return name

    def large(self):
        self.late.append(self.pick(9, 11, 12, 17, 20, 23, 30))
        return self.late[-1]

    def any_expression(self, kind, number):
        return Expressions(self.rng, number=[number]).of(kind)

    def die(self, n):
        return self.pick(
            *[f"roll(d({n}))"] * 5,
            f"random.randint(1, {n})",
            f"random.randrange({n}) + 1",
            f"random.choice(range(1, {n} + 1))",
        )

    def chance(self, p):
        return self.pick(f"flip({p})", f"flip({p})", f"random.random() < {p}")

    def small_roll(self):
        return self.pick(
            "roll(d(2))",
            "roll(d([0, 1, 1]))",
            "roll(d({0: 2, 3: 1}))",
            "roll('2d2')",
            "max(pool(2, d(2)))",
            "int(flip(0.25))",
            "random.choices([1, 4], weights=[3, 1])[0]",
            "sum(random.sample([0, 1, 3], 2))",
            lambda: f"random.choice({self.collection()})",
        )

    def collection(self):
        """One that holds 1 and can be indexed by 0 and 1."""
        text = self.pick("[1, 3]", "(2, 1, 2)", "range(3)", "range(1, 5, 2)", "{0: 2, 1: 5}")
        return self.constant("ITEMS", text) if self.maybe(0.5) else text

    def looked_up(self, key, at):
        """A test of a text, or of None, that a table holds at one key."""
        table = self.constant("SQUARES", {at: "trap", at + 2: "gift"})
        return self.pick(
            f"{table}.get({key}) == 'trap'",
            f"{table}.get({key}) is not None",
            f"{table}.get({key}, 'plain') != 'plain'",
            f"{table}.get({key}) in ('gift', 'prize')",
            f"{key} in {table}",
        )

    def face_test(self, face):
        c = self.pick(1, 2, 2, 3)
        return self.pick(
            *[f"{face} == {c}"] * 3,
            *[f"{face} == n"] * 3,
            f"{face} > {c}",
            f"{face} % 2 == {c % 2}",
            f"{face} & 1",
            f"1 < {face} <= 3",
            f"str({face}) == '{c}'",
            lambda: f"{face} in {self.pick(self.collection, '{2, 3}')}",
            lambda: f"{self.pick('[2, 3]', '(2, 2)', 'range(2, 4)')}.count({face})",
            lambda: f"{face} == {self.large()}",
            lambda: f"{self.helper(PURE_HELPERS)}({face}) > 2",
            lambda: self.looked_up(face, c),
            *[lambda: self.any_expression("test", face)] * 3,
            lambda: self.chance(self.pick("1 / 2", "0.2")),
        )

    def total_test(self, total):
        return self.pick(
            lambda: f"{total} {self.pick('==', '>', '>=')} {self.large()}",
            lambda: f"{total} % {self.pick(2, 3, 5)} == 1",
            lambda: f"{total} in range({self.large()}, 33)",
            lambda: f"{total} // {self.large()} == 1",
            lambda: f"({total}, 1) == ({self.large()}, 1)",
            lambda: f"('high' if {total} > {self.large()} else None) == 'high'",
            *[lambda: self.looked_up(total, self.large())] * 3,
            *[lambda: self.any_expression("test", f"({total} - {self.large()})")] * 2,
        )

    def size_test(self):
        name = self.pick(*self.parameters)
        if not isinstance(self.parameters[name], int):
            return f"{name} > {self.pick('0.9', '3 / 5')}"
        return self.pick(f"{name} % 2 == 1", lambda: f"{name} >= {self.large()}")

    def hand_test(self, hand, size, kind):
        """A test of a list or a tuple of dice, as `kind` says."""
        first = f"{hand}[0]"
        one = f"[{first}]" if kind == "list" else f"({first},)"
        like = self.pick(
            f"{one} * {size}",
            f"{kind}(range({first}, {first} + {size}))",
            f"{one} + {hand}[:-1]",
            f"{kind}(sorted({hand}, reverse=True))",
            f"{kind}({first} for _ in {hand})",
        )
        return self.pick(
            *[f"{hand} == {like}"] * 4,
            f"not {hand} != {like}",
            f"len(set({hand})) == 1",
            f"{hand}.count({first}) == {size}",
            f"max({hand}) - min({hand}) <= 1",
            f"sum({hand}) % 3 == 0",
            f"any(x == 1 for x in {hand})",
            f"max(Counter({hand}).values()) >= 2",
        )

    def memory(self, face):
        """Something kept from earlier rounds: the statement that sets it, and a test of it."""
        start, setting, test = self.pick(
            *[("False", "{m} = True", "{m}")] * 3,
            ("True", "{m} = not {m}", "not {m}"),
            ("0", "{m} = 1", "{m} == 1"),
            ("'calm'", "{m} = 'wild'", "{m} != 'calm'"),
            ("None", "{m} = 'seen'", "{m} is not None"),
            ("None", "{m} = {face} % 2", "{m} == {face} % 2"),
            ("()", "{m} = ({face} % 2,)", "{m} == (1,)"),
            ("set()", "{m}.add({face} % 2)", "{face} % 2 in {m}"),
            ("[0, 0]", "{m}[{face} % 2] = 1", "sum({m}) > 0"),
            ("{}", "{m}['hit'] = 1", "{m}.get('hit', 0)"),
        )
        name = self.variable("memo", start)
        return setting.format(m=name, face=face), test.format(m=name, face=face)

    def amount(self, face):
        return self.pick(
            *[face] * 4,
            "1",
            "2",
            f"2 * {face} - 1",
            f"{face} % 2",
            f"{face} / 2",
            f"min({face}, 2)",
            f"abs({face} - 2)",
            f"math.comb({face}, 2)",
            self.small_roll,
            *[lambda: self.any_expression("number", face)] * 2,
            lambda: f"({self.face_test(face)})",
            lambda: f"(3 if {self.face_test(face)} else 1)",
            lambda: f"{self.collection()}[{face} % 2]",
            lambda: f"{self.helper(PURE_HELPERS)}({face})",
            lambda: f"{self.helper(ROLLING_HELPERS)}({face})",
        )

    def risk(self, face, total):
        """An amount that raises for some faces or totals, or perhaps for none."""
        self.may_err = True
        return self.pick(
            *[lambda: f"{self.helper(FAULTY_HELPERS)}({self.pick(face, total)})"] * 4,
            f"6 // ({face} - 3)",
            f"[1, 2, 0, 1][{face}]",
            f"{{1: 1, 2: 0, 3: 2}}[{face}]",
            lambda: f"(1 + 0 // ({total} - {self.large()}))",
            lambda: f"(None if {total} == {self.large()} else 1)",
        )

    def add(self, total, amount):
        return self.pick(*[f"{total} += {amount}"] * 3, f"{total} = {total} + {amount}")

    def reset(self, total):
        return self.pick(
            f"{total} = 0",
            f"{total} -= {total}",
            f"{total} //= 2",
            f"{total} = min({total}, 2)",
            lambda: f"{total} *= {self.parameter('keep', 0, 0, 1)}",
            lambda: f"{total} = {self.parameter('keep', 0, 0, 1)} * {total}",
            lambda: f"{total} -= {self.parameter('loss', 1, 1, 0)} * {total}",
        )

    def rule(self, face, total, ends=True, resets=True):
        """A statement for a round in which `face` was rolled. It may change or pay `total`."""
        if self.maybe(0.08):
            return f"{total} += {self.risk(face, total)}"
        before, after = [], []
        test = self.pick(
            *[lambda: self.face_test(face)] * 4,
            *[lambda: self.total_test(total)] * 2,
            self.size_test,
        )
        if self.maybe(0.3):
            setting, kept = self.memory(face)
            self.pick(before, after).append(block(f"if {test}", setting))
            test = self.pick(kept, f"{kept} and {face} == 2", f"{kept} and {face} == 2")
        effects = [lambda: self.add(total, self.amount(face))] * 2
        effects += [lambda: self.reset(total)] * 3 * resets
        effects += [f"return {total}", "break", f"return {self.pick(0, -5, 1000)}"] * ends
        rule = block(f"if {test}", self.pick(*effects))
        if self.maybe(0.05):
            rule = block(f"match {face}", block("case 2 | 5", self.pick(*effects)))
        return "\n".join([*before, rule, *after])

    def rules(self, *args, **options):
        return [self.rule(*args, **options) for _ in range(self.pick(0, 1, 1, 1, 2))]

    def payoff(self, total, powers=False):
        return self.pick(
            *[total] * 7,
            f"2 * {total} + 1",
            f"10 - {total}",
            f"{total} / n",
            f"{total} * {total}",
            f"{total} % 3",
            *[f"2**{total}", f"(3 / 2) ** {total}", f"(1 / 2) ** {total}"] * powers,
            lambda: f"min({total}, {self.large()})",
            lambda: total if self.may_err else self.any_expression("number", total),
            lambda: f"{total} if {self.size_test()} else 2 * {total}",
            lambda: f"{total} + (50 if {self.total_test(total)} else 0)",
        )

    def paying(self, amount, total):
        """An error in a value that nothing uses is no error of the game, so the total is used."""
        return f"return {total if self.may_err else amount}"

    def source(self, lines):
        parameters = ", ".join(f"{name}={value}" for name, value in self.parameters.items())
        decorator = "@game" if self.goal == "max" else "@game(goal='min')"
        function = block(f"def play({parameters})", *self.setup, *lines)
        return "\n".join([IMPORTS, *self.top, decorator, function, ""])
