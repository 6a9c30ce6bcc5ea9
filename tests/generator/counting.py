"""Skeletons for the formulas that are sums: races, countdowns by a die, records and work lists."""

from fractions import Fraction

from tests.generator.grammar import block

FIRST_SEED = 10**7
"""The seeds from here on give these games."""


def two_counters(w):
    n = w.parameter("n", 2, 3, 4)
    m = w.pick(n, n, f"{n} + 1", lambda: w.parameter("m", 2, 3, 5))
    if w.maybe(0.5):
        first, a, b, step, start = "a = b = 0", f"({n} - a)", f"({m} - b)", "+= 1", ("a", "b")
    else:
        first, a, b, step, start = f"a, b = {n}, {m}", "a", "b", "-= 1", (f"{n} - a", f"{m} - b")
    urn = w.pick(f"flip({a} / ({a} + {b}))", f"roll(d({a} + {b})) <= {a}")
    coin = w.pick("flip(1 / 2)", "roll(d(3)) == 1", lambda: f"flip({_chance(w)})")
    draw = w.pick(urn, urn, coin, coin, f"flip(({start[0]} + 1) / ({start[0]} + {start[1]} + 2))")
    going = w.pick(*[f"{a} > 0 and {b} > 0"] * 3, f"min({a}, {b}) > 0", f"{a} + {b} > 0")
    paid = [
        w.pick("k += 1", "k += 1", "k += 2", "pass", "pass", "k += a", f"k += {a} > {b}")
        for _ in "ab"
    ]
    body = [block(f"if {draw}", f"a {step}", paid[0]), block("else", f"b {step}", paid[1])]
    if w.maybe(0.15):
        sides = [
            block(f"if {draw}", f"a {step}", "k += call"),
            block("else", f"b {step}", "k += 1 - call"),
        ]
        body, w.goal = ["call = choose([0, 1])", *sides], w.pick("max", "max", "min")
    elif w.maybe(0.15):
        body = [block("if flip(3 / 4)", *body), w.pick("k += 1", "pass")]
    if w.maybe(0.3):
        ahead = w.pick("<=", "<", "==", f"+ {w.pick(1, 2, n)} <=")
        body.append(
            block(f"if {start[0]} {ahead} {start[1]}", w.pick("return 0", "break", "return k"))
        )
    pay = w.pick("k", "k", f"{a} == 0", "a + b", "k + a", "a * b", "1")
    return [first, "k = 0", block(f"while {going}", *body), f"return {pay}"]


def _chance(w):
    return w.parameter("p", Fraction(1, 3), Fraction(3, 5))


def countdown(w):
    target, n = w.parameter("target", 4, 6, 9), w.parameter("n", 2, 3, 4)
    step = w.pick("face", "face", "face", "face - 1", "face + 1")
    body = [
        f"face = roll(d({n}))",
        f"total += {step}",
        w.pick("k += 1", "k += 1", "k += face", "k += total"),
    ]
    if w.maybe(0.3):
        bust = w.pick("face == 1", f"face == {n}", "flip(1 / 4)", lambda: f"flip({_chance(w)})")
        body.insert(1, block(f"if {bust}", w.pick("return 0", "break", "return k")))
    test = w.pick("<", "<", "<=")
    if w.maybe(0.3):
        loop = block("while True", *body, block(f"if not total {test} {target}", "break"))
    else:
        loop = block(f"while total {test} {target}", *body)
    pay = w.pick("k", "k", "total", f"total == {target}", f"total - {target} + k")
    return [f"total, k = {w.pick(0, 0, 1)}, 0", loop, f"return {pay}"]


def banking(w):
    n, w.goal = w.parameter("n", 3, 4), w.pick(*["max"] * 3, "min")
    sign, asking = "-" * (w.goal == "min"), "choose(['roll', 'stop'])"
    bust = w.pick("face == 1", f"face == {n}", "flip(1 / 3)")
    body = [
        f"face = roll(d({n}))",
        block(f"if {bust}", f"return {sign}({w.pick(0, 0, -1, 'total / 2')})"),
    ]
    body.append(f"total += {w.pick('face', 'face', 'face - 1')}")
    before = w.pick("", lambda: f"total < {w.parameter('least', 2, 7)} or ")
    loop = w.pick(
        block(f"while {before}{asking} == 'roll'", *body),
        block("while True", *body, block(f"if not ({before}{asking} != 'stop')", "break")),
    )
    return [
        f"total = {w.pick(0, 0, 1)}",
        loop,
        f"return {sign}({w.pick('total', 'total', '2 * total + 1')})",
    ]


def record(w):
    n, rounds = w.parameter("n", 3, 4, 20), w.parameter("rounds", 2, 3)
    first, best = w.pick((0, "max"), (1, "max"), (n, "min"), (f"{n} + 1", "min"))
    face = w.pick(f"roll(d({n}))", f"roll(d({n}))", f"roll(d({n})) - 1")
    body = [f"face = {face}", f"best = {best}(best, face)"]
    going = w.pick(f"for _ in range({rounds})", f"for _ in range({rounds})", "while flip(2 / 3)")
    return [
        f"best = {first}",
        block(going, *body),
        f"return {w.pick('best', 'best * best', '3 - best')}",
    ]


def work_list(w):
    n = w.parameter("n", 3, 4, 5)
    cut = w.pick("roll(d(size))", "roll(d(size - 1))", "1")
    parts = w.pick("cut - 1, size - cut", "cut - 1, size - cut", "cut - 1", "size - 1, size - 2")
    adds = w.pick(f"todo.extend([{parts}])", f"todo += [{parts}]", f"todo = [{parts}] + todo")
    earns = w.pick("k += size - 1", "k += 1", "k += cut", "k += size == 3", "k += len(todo)")
    body = [f"size = todo.pop({w.pick('', '', 0)})"]
    body += [block(f"if size > {w.pick(1, 1, 2)}", f"cut = {cut}", earns, adds)]
    body += [block("else", "k += size")] * w.maybe(0.3)
    loop = block(f"while {w.pick('todo', 'len(todo) > 0')}", *body)
    return [
        f"todo, k = {w.pick(f'[{n}]', f'[{n}]', f'[{n}, 2]')}, 0",
        loop,
        f"return k + {w.pick(0, 1)}",
    ]


SKELETONS = (
    two_counters,
    two_counters,
    two_counters,
    countdown,
    countdown,
    banking,
    record,
    work_list,
)
