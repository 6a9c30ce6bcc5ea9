"""Random games. Each starts from a skeleton that some method is made for, and gets random rules.

A skeleton sets up before its one main loop every variable that a round hands on to the next.
"""

import random
from dataclasses import dataclass
from fractions import Fraction

from tests.generator import counting, reducible
from tests.generator.expressions import STARTS, Expressions
from tests.generator.grammar import ROLLING_HELPERS, Writer, block


@dataclass(frozen=True)
class Sample:
    seed: int
    skeleton: str
    source: str
    values: dict
    symbols: tuple
    late: tuple
    may_err: bool
    has_fee: bool


def one_throw(w):
    n, size = w.parameter("n", 2, 3, 4), w.pick(2, 2, 3)
    hand, kind = _hand(w, n, size)
    pay = w.pick("sum(hand)", "max(hand)", "hand[0] * hand[-1]", lambda: w.amount("hand[0]"))
    test = w.hand_test("hand", size, kind) + w.pick("", lambda: f" and hand[0] >= {w.large()}")
    again = block(f"if choose(['keep', 'again'], opponent={w.maybe(0.3)}) == 'again'", hand)
    return [hand, *[again] * w.maybe(0.3), f"return {w.pick(0, 20)} if {test} else {pay}"]


def _hand(w, n, size):
    text, kind = w.pick(
        (f"pool({size}, d({n}))", "tuple"),
        (f"[{', '.join([w.die(n)] * size)}]", "list"),
        (f"[{w.die(n)} for _ in range({size})]", "list"),
        (f"sorted(pool({size}, d({n})))", "list"),
    )
    return f"hand = {text}", kind


def freeze(w):
    dice, n = w.parameter("dice", 2, 3, 3), w.parameter("n", 2, 3)
    die = w.pick(*[f"d({n})"] * 3, "d([0, 1, 3])", "d({1: 2, 4: 1})", "d([-1, 2])")
    shown = w.pick(f"pool(dice, {die})", f"sorted(roll({die}) for _ in range(dice))")
    options = w.pick(*["range(1, dice + 1)"] * 5, "range(dice, 0, -1)", "sorted({1, dice})")
    kept = w.pick("shown[-kept:]", "shown[dice - kept :]", "shown[:kept]", "shown[::-1][:kept]")
    w.goal = "min" if (kept == "shown[:kept]") != w.maybe(0.1) else "max"
    body = [f"shown = {shown}", f"kept = choose({options})", f"total += sum({kept})"]
    body += w.pick([], [], ["total -= 1"], ["total -= dice / 2"])
    body += [w.rule("max(1, shown[0])", "total")] if w.maybe(0.25) else []
    loop = block(f"while {w.pick(dice, 'dice > 0')}", *body, "dice -= kept")
    return ["total = 0", loop, f"return {w.pick('total', '2 * total', lambda: w.payoff('total'))}"]


def counter(w):
    n = w.parameter("n", 3, 4, 5)
    if w.maybe(0.25):
        size = w.pick(2, 2, 3)
        w.parameters["n"] = w.pick(2, 3) + (size == 2)
        hand, kind = _hand(w, n, size)
        body = [hand, block(f"if {w.hand_test('hand', size, kind)}", "break")]
    else:
        stop = w.pick(
            *["face <= k", "face == 1"] * 3,
            "face < k",
            "face + k > n",
            "2 * face == n + 1 or k >= n",
            lambda: w.chance(w.parameter("p", Fraction(1, 2), Fraction(2, 3))),
            lambda: w.chance(w.pick("k / (k + 1)", "k / (k + n)", "min(1, k / n)")),
        )
        rules = w.rules("face", "k", resets=False) if w.maybe(0.6) else []
        if w.maybe(0.2):
            setting, kept = w.memory("face")
            rules.append(block(f"if {w.pick('face == n', lambda: w.face_test('face'))}", setting))
            stop = f"{stop} or ({kept} and face == 2)"
        body = [f"face = {w.die(n)}", *rules, block(f"if {stop}", "break")]
    going = w.pick("True", "True", lambda: f"k < {w.parameter('tries', 4, 7)}")
    loop = block(f"while {going}", *body, "k += 1")
    return ["k = 1", loop, f"return {w.payoff('k', powers=w.maybe(0.3))}"]


def growing_total(w):
    n, powers = w.parameter("n", 3, 4), w.maybe(0.25)
    pay = w.payoff("total", powers)
    stop = w.pick("face == n", "face > 1", "face != 2") if not powers else "face > 1"
    step = w.add("total", "1" if powers else w.amount("face"))
    if w.maybe(0.3):
        step = block(f"if {w.face_test('face')}", w.reset("total")) + "\n" + block("else", step)
    rules = w.rules("face", "total") if not powers else []
    body = [f"face = {w.die(n)}", block(f"if {stop}", f"return {pay}"), step, *rules]
    return ["total = 0", block("while True", *body), "return total"]


def push_your_luck(w):
    n, w.goal = w.parameter("n", 3, 3, 4), w.pick(*["max"] * 6, "min")
    sign = "-" * (w.goal == "min")
    going = w.pick("choose(['roll', 'stop']) == 'roll'", "choose(('stop', 'roll')) != 'stop'")
    going = w.pick(going, going, lambda: f"total < {w.parameter('least', 2, 5)} or {going}")
    amount = w.pick("face", "face", lambda: w.amount("face"))
    if w.maybe(0.15):
        amount = f"{amount} * {w.variable('times', w.pick('roll(d(2))', '2'))}"
    bust = block(f"if face == {w.pick(1, n)}", f"return {w.pick(0, 0, 0, -2, sign + 'total / 2')}")
    body = [f"face = {w.die(n)}", bust, w.add("total", amount)]
    body += w.rules("face", "total") if w.maybe(0.7) else []
    pay = w.pick("total", "total", lambda: w.payoff("total"))
    return ["total = 0", block(f"while {going}", *body), f"return {sign}({pay})"]


def paid_rerolls(w):
    n, w.has_fee = w.parameter("n", 3, 4), True
    fee = w.pick("1", "1 / 2", lambda: w.parameter("cost", Fraction(1, 3), 1))
    body = ["rolls += 1", block(f"if {w.chance('1 / 2')}", "break")]
    body += [w.pick(f"face = {w.die(n)}", f"face = max(face, {w.die(n)})")]
    going = f"choose(['again', 'keep'], opponent={w.maybe(0.2)}) == 'again'"
    loop = block(f"while {going}", *body, *w.rules("face", "rolls", resets=False))
    return [f"face = {w.die(n)}", "rolls = 0", loop, f"return face - {fee} * rolls"]


def _coin(w, name="p"):
    return w.chance(w.parameter(name, *map(Fraction, ("1/2", "2/3", "3/4", "2/5"))))


def _earning(w, place):
    """What a round of a walk adds to `k`, and perhaps another way for it to end the game."""
    amount = w.pick(*["1"] * 5, place, "roll(d(2))", lambda: w.parameter("fee", 2, Fraction(1, 2)))
    if not w.maybe(0.2):
        return [f"k += {amount}"]
    ends = w.pick(lambda: _coin(w, "q"), "flip(1 / 4)")
    return [f"k += {amount}", block(f"if {ends}", w.pick("break", "return 7"))]


def ladder(w):
    n = w.parameter("n", 2, 3, 4)
    up = w.pick(
        *[lambda: _coin(w)] * 3,
        *[f"{w.die(n)} > level"] * 2,
        "face > 1",
        w.chance(w.pick("(level + 1) / (level + 2)", "2 / (level + 2)", "(level + 1) / n")),
        lambda: f"{_coin(w)} and {w.die(n)} > level",
    )
    down = w.pick(*["level = 0", "pass"] * 2, "level = max(0, level - 1)", lambda: w.reset("level"))
    down = w.pick(*[down] * 5, "break", lambda: block(f"if {_coin(w, 'q')}", down))
    body = [*_earning(w, "level"), block(f"if {up}", "level += 1"), block("else", down)]
    body += w.rules("face", w.pick("k", "k", "level"), resets=False) if w.maybe(0.3) else []
    body = ["face = roll(d(3))"] * any("face" in line for line in body) + body
    pay = w.pick("k", "k", "k + level", "level", lambda: w.payoff("k"))
    going = w.pick(f"level < {n}", f"level < {n}", f"level != {n}")
    return ["level = k = 0", block(f"while {going}", *body), w.paying(pay, "k")]


def walk(w):
    n, start = w.parameter("n", 3, 4, 5, 14), w.pick("1", lambda: w.parameter("start", 1, 2))
    move = w.pick(
        *[lambda: f"1 if {_coin(w)} else -1", lambda: f"1 if {_coin(w)} else 2"] * 2,
        lambda: f"1 if {_coin(w)} else -1 if {_coin(w, 'q')} else 0",
        lambda: f"{w.pick(1, 2)} if {_coin(w)} else {w.pick(0, -1, -2, '-place')}",
        "random.choice([-1, 1])",
        "roll(d([-1, 0, 1, 1]))",
        "roll(d([-1, 2]))",
        "roll(d(2))",
    )
    first, going, step = w.pick(
        *[(start, f"0 < place < {n}", "place += move")] * 3,
        (f"{n} - {start}", f"0 < place < {n}", "place -= move"),
        (w.pick(0, start), f"place < {n}", "place = max(0, place + move)"),
        (n, "place > 0", f"place = min({n}, place - move)"),
        (0, f"place < {n}", block(f"if 0 <= place + move <= {n}", "place += move")),
        (0, f"place < {n}", "place = abs(place + move)"),
    )
    body = [f"move = {move}", step, *_earning(w, "place")]
    if w.maybe(0.3):
        body += w.rules("(abs(move + 1) + 1)", w.pick("k", "place"), resets=False)
    pay = w.pick("k", "k", "place", f"place >= {n}", f"place == {n}", "k + place")
    pay = w.payoff("k") if w.maybe(0.1) else pay
    return [f"place, k = {first}, 0", block(f"while {going}", *body), w.paying(pay, "k")]


def fixed_rounds(w):
    rounds, n = w.parameter("rounds", 2, 3, 4), w.parameter("n", 2, 3)
    body = [f"face = {w.die(n)}"]
    if w.maybe(0.35):
        asking = f"choose(['keep', 'again'], opponent={w.maybe(0.3)}) == 'again'"
        body += [block(f"if {asking}", w.pick(f"face = {w.die(n)}", "return face + total"))]
    step = w.pick(
        *[lambda: w.add("total", w.amount("face"))] * 4,
        "total = max(total, face)",
        "total = total + 1 if face > 1 else 0",
        "total += face * i",
    )
    loop = block(f"for i in range({rounds})", *body, step, *w.rules("face", "total"))
    return ["total = 0", loop, f"return {w.payoff('total')}"]


def chain(w):
    states = w.pick(("'sun'", "'rain'", "'fog'"), (0, 1, 2), ("None", "'one'", "(1, 2)"))
    (a, b, c), n = states, w.parameter("n", 2, 3)
    leave = w.pick(lambda: _coin(w), f"{w.die(n)} == 1")
    end = w.pick("face == 1", lambda: _coin(w, "q"))
    body = [
        "face = roll(d(2))",
        block(f"if state == {a}", f"state = {b} if {leave} else {w.pick(a, c, c)}"),
        block("else", f"state = {c} if {end} else {w.pick(a, b)}"),
        w.add("total", w.pick("1", "1", f"(state == {a})", lambda: w.amount("face"))),
        *(w.rules("face", "total") if w.maybe(0.4) else []),
    ]
    return [f"state, total = {a}, 0", block(f"while state != {c}", *body), "return total"]


def pattern(w):
    """Wait for a word, remembering the last letters; or, as in craps, for the first face again."""
    if w.maybe(0.3):
        n = w.parameter("n", 3, 4)
        lose = w.pick("face == 1", f"face == {n}", "face > point", lambda: _coin(w))
        body = [f"face = {w.die(n)}", "k += 1", block("if face == point", "break")]
        body += [block(f"if {lose}", w.pick("return 0", "return -k", "point = face"))]
        pay = w.pick("1", "k", "point", "k + point")
        return [f"point = {w.die(n)}", "k = 0", block("while True", *body), f"return {pay}"]
    size, (a, b) = w.pick(2, 2, 3), w.pick("HT", (0, 1), (None, "x"))
    kind = w.rng.choice([tuple, list, *["".join] * 2 * (a == "H")])
    words = [kind(w.rng.choices((a, b), k=size)) for _ in range(w.pick(1, 2))]
    hit = w.pick(lambda: _coin(w), lambda: _coin(w), lambda: f"{w.die(w.parameter('n', 2, 3))} > 1")
    body = [f"last = (last + ({kind([a])!r} if {hit} else {kind([b])!r}))[-{size}:]"]
    body += _earning(w, f"last.count({a!r})")
    pay = w.pick("k", "k", f"last == {words[0]!r}")
    loop = block(f"while last not in {words}", *body)
    return [f"last, k = {kind([])!r}, 0", loop, f"return {pay}"]


def duel(w):
    n, w.goal = w.parameter("n", 2, 3), w.pick("max", "min")
    options = w.pick("[1, 2]", "range(1, 4)", "(2, 1)")
    body = [f"bid = choose({options}, opponent={w.pick('turn == 1', 'turn == 1', 'False')})"]
    body += [f"face = {w.die(n)}", block("if face == 1", "return total + bid * turn")]
    body += [f"total = (total + {w.pick('bid', 'bid * face', 'face - bid')}) % {w.pick(3, 4, 5)}"]
    body += ["turn = 1 - turn", *w.rules("face", "total"), "total %= 7"]
    return ["total, turn = 0, 0", block("while True", *body), "return total"]


def race(w):
    n = w.parameter("n", 2, 3)
    body = [f"face = {w.die(n)}", block("if face == 1", "mine += 1"), block("else", "yours += 1")]
    body += w.rules("face", "mine") if w.maybe(0.4) else []
    body += [block(f"if {w.chance('2 / 3')}", "break")]
    going = w.pick("abs(mine - yours) < 2", "mine - yours < 2", "mine < yours + n", "True")
    pay = w.pick("mine", "mine - yours", "mine + (mine > yours)", "max(mine, yours)")
    return ["mine = yours = 0", block(f"while {going}", *body), f"return {pay}"]


def growing_list(w):
    n, rounds = w.parameter("n", 2, 3), w.parameter("rounds", 3, 4)
    grow = w.pick("seen.append(face)", "seen = seen + [face]", "seen += [face]")
    reads = ["sum(seen)", "len(seen)", "max(seen)", "seen[-1]", "seen[0]", "seen.count(1)"]
    reads += ["len(set(seen))", "sum(seen[-2:])", "(2 in seen)", "sum(x * x for x in seen)"]
    reads += ["sorted(seen)[0]", "(seen[-2:] == [1, 2])", "all(x > 1 for x in seen)"]
    reads += ["sum(sorted(seen)[1:])", "math.prod(seen)", "max(Counter(seen).values())"]
    stop = w.pick(
        f"{w.pick(*reads)} {w.pick('== 1', '== 2', '> 3')}",
        "choose(['go', 'stop']) == 'stop'",
        "len(seen) > 1 and seen[-1] == seen[-2]",
    )
    body = [f"face = {w.die(n)}", grow, block(f"if {stop}", "break")]
    if w.maybe(0.25):
        change = w.pick("seen = [face]", "seen.append(1)", "seen[0] = 3", "seen.reverse()")
        body.append(block(f"if {w.face_test('face')}", change))
    loop = block(w.pick(f"for i in range({rounds})", f"for _ in range({rounds})"), *body)
    return ["seen = []", loop, f"return {w.pick(*reads)} {w.pick('+', '-', '*')} {w.pick(*reads)}"]


def many_rolls(w):
    n, dice = w.parameter("n", 2, 3), w.parameter("dice", 2, 3)
    item = w.pick(
        w.die(n),
        f"{w.die(n)} == 1",
        f"{w.die(n)} % 2",
        lambda: f"{w.helper(ROLLING_HELPERS)}(1)",
    )
    throw = w.pick(
        f"sum({item} for _ in range({dice}))",
        f"max([{item} for _ in range({dice})])",
        f"sum(x > 1 for x in pool({dice}, d({n})))",
        f"[{w.die(n)} for _ in range({dice})].count(1)",
        f"sum(sorted({w.die(n)} for _ in range({dice}))[1:])",
        f"len({{{w.die(n)} for _ in range({dice})}})",
    )
    body = [f"face = 1 + {throw}", "total += face", *w.rules("face", "total")]
    return ["total = 0", block("for _ in range(2)", *body), f"return {w.payoff('total')}"]


def free_form(w):
    """Variables of any types, changed by any statements for a few rounds."""
    rounds, n = w.parameter("rounds", 2, 2, 3), w.parameter("n", 2, 3)
    kept = {kind: w.variable(kind, STARTS[kind]) for kind in w.rng.sample(list(STARTS), 2)}
    names = {kind: [name] for kind, name in kept.items()}
    names["number"] = ["face", "face", "total", *names.get("number", ())]
    e = Expressions(w.rng, [w.pick(w.small_roll, "roll(d(2))")], **names)
    body = [f"face = {w.die(n)}", *(e.statement() for _ in range(w.pick(2, 3, 4)))]
    pay = " + ".join([w.payoff("total"), *(e.reading(*each) for each in kept.items())])
    return ["total = face = 0", block(f"for i in range({rounds})", *body), f"return {pay}"]


SKELETONS = (
    *[counter, growing_total, push_your_luck, fixed_rounds, free_form, ladder, walk] * 2,
    *(one_throw, freeze, paid_rerolls, chain, pattern, duel, race, growing_list, many_rolls),
)


def generate(seed):
    """A negative seed gives a game that invites a reduction, and a large one a sum."""
    w = Writer(random.Random(seed))
    usual = SKELETONS if seed < counting.FIRST_SEED else counting.SKELETONS
    skeleton = w.rng.choice(usual if seed >= 0 else reducible.SKELETONS)
    source = w.source(skeleton(w))
    (size, *_), late = w.parameters, tuple(sorted(set(w.late)))
    chances, other = [name for name in w.parameters if name in "pq"], w.pick(*w.parameters)
    names = w.pick([size], [size, *chances], chances or [size], [size, other], [*chances, other])
    symbols, name = tuple(dict.fromkeys(names)), skeleton.__name__
    return Sample(seed, name, source, w.parameters, symbols, late, w.may_err, w.has_fee)
