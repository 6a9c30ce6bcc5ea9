"""Skeletons that invite a reduction. Each sometimes does the one thing that forbids it."""

from tests.generator.grammar import block


def _number_of(w, hand, other):
    k = w.pick(1, 2, 3)
    return w.pick(
        f"sum(sorted({hand})[-2:])",
        f"sum(sorted({hand}, reverse=True)[:{k}])",
        f"sorted({hand})[{w.pick(0, 1, -1, -2)}]",
        f"(max({hand}) - min({other}))",
        f"{hand}.count({k})",
        f"len(set({hand}))",
        f"sum(set({hand}))",
        f"max(Counter({hand}).values())",
        f"Counter({hand})[{k}]",
        f"max({hand}.count(x) for x in {hand})",
        f"sum(x for x in {hand} if x > max({other}))",
        f"len([x for x in {hand} if x not in {other}])",
        f"max([x for x in {hand} if x < {k}], default=-1)",
        f"min(x for x in {hand} if x > 1 or {k} > 1)",
        f"sum(x > y for x, y in zip(sorted({hand}), sorted({other})))",
        f"sum(x >= y for x, y in zip({hand}, {other}))",
        f"sum(x % 2 + x * x for x in {hand})",
        f"sum(abs(x - 2) for x in {hand})",
        f"sum({hand}) // {k}",
        f"6 // (min({hand}) - {w.pick(0, 1, -2)})",
        f"{hand}[0]",
        f"{hand}.index(max({hand}))",
        f"int({_test_of(w, hand, other)})",
        f"({k} if {_test_of(w, hand, other)} else max({hand}))",
    )


def _test_of(w, hand, other):
    return w.pick(
        f"2 in {hand}",
        f"all(x in {hand} for x in (1, 2))",
        f"any(x > 2 for x in {hand})",
        f"sorted({hand}) == sorted({other})",
        f"sorted({hand})[:2] != [1, 2]",
        f"sorted({hand}) > sorted({other})",
        f"sum({hand}) >= sum({other}) + 1",
        f"not [x for x in {hand} if x == 1] or min({other}) == 2",
        f"(max({hand}) and min({hand}) - 1)",
    )


def pools(w):
    dice, n = w.parameter("dice", 2, 3), w.parameter("n", 2, 3)
    die = w.pick(f"d({n})", f"d({n})", "d([0, 1, 1, 3])", "d([-1, 2])", "d([1 / 2, 2])")
    item = w.pick(*[f"roll({die})"] * 4, f"roll({die}) + flip(1 / 3)", f"max(pool(2, {die}))")
    throws = (f"[{item} for _ in range({dice})]", f"list(pool({dice}, {die}))")
    lines = [
        f"a = {w.pick(*throws)}",
        f"b = {w.pick(f'[roll({die}), roll(d(2))]', 'pool(2, d(3))')}",
    ]
    number = lambda: w.pick(_number_of(w, "a", "b"), _number_of(w, "b", "a"))  # noqa: E731
    lines += w.pick(
        [f"total += {number()}"],
        [f"total += {number()} + 2 * {number()}"],
        [
            block(f"if {_test_of(w, 'a', 'b')}", w.pick("return 7", "total = -1")),
            f"total += {number()}",
        ],
        [block("for x in a", block("if x > min(b)", w.pick("total += x", "total += 1", "break")))],
        [
            "c = []",
            block("for x in a", block("if x != 1", "c.append(x)")),
            "total += sum(c) * len(c)",
        ],
        [f"x = {number()}", "total += x if choose([0, 1]) else 2"],
    )
    w.may_err = True
    if w.maybe(0.15):
        lines = [
            block(
                "while flip(1 / 3)", "a = [roll(d(2)) for _ in range(3)]", "total += sorted(a)[1]"
            )
        ]
    return ["total = 0", *lines, "return total"]


def exploding(w):
    w.parameter("n", 2, 3)
    die = w.pick("burst()", "first_then_more()")
    stop = block(f"if x {w.pick('< 3', '< 3', '!= 3', '> 1', '< 2')}", "return t")
    loop = block("while True", "x = roll(d(3))", "t += x", stop)
    more = block("while x == 3", "x = roll(d(3))", w.pick("t += x", "t += x", "t += x - 1"))
    w.top.append(block("def burst()", "t = 0", loop))
    w.top.append(block("def first_then_more()", "t = x = roll(d(3))", more, "return t"))
    other = w.pick(die, die, "roll(d(5))", "burst()")
    paid = w.pick("a[-1]", "a[0] - 2 * a[1]", "a[-1] >= 6", "min(a[1], 7)", "a[0] == a[1]")
    return [f"a = sorted([{die}, {other}])", f"return {paid}"]


def labels(w):
    n, rounds = w.parameter("n", 3), w.parameter("rounds", 3, 4)
    guesses = w.pick("[1, 2, 3]", "[1, 2]", "{last, face}")
    face = w.pick(
        *[f"roll(d({n}))"] * 3,
        "roll(d([1, 1, 2, 3]))",
        "random.choice(bag)",
        "1 + flip(1 / 2) + flip(1 / 2)",
    )
    steps = [
        block("if face in seen", w.pick("total += 1", "seen.remove(face)"))
        + "\n"
        + block("else", "seen.add(face)"),
        "counts[face - 1] += 1\ntotal += "
        + w.pick("max(counts)", "counts[face - 1]", "counts.count(1)", "counts[0]"),
        "past.append(face)\ntotal += "
        + w.pick(
            "len(set(past[-2:]))", "past.count(face)", "past[0] == face", "sorted(past)[0] == face"
        ),
        "total += face == last\nlast = face",
        block("if face in bag and len(bag) > 1", "bag.remove(face)")
        + "\ntotal += "
        + w.pick("len(set(bag))", "bag[0] == face"),
        "tally[face] = tally.get(face, 0) + 1\ntotal += "
        + w.pick("len(tally)", "list(tally)[0] == face", "min(tally.values())"),
        "pairs.add((last, face))\ntotal += len(pairs)\nlast = face",
        f"total += choose({guesses}) == roll(d({w.pick('[1, 2, 3]', 'bag')}))",
        "total += "
        + w.pick(
            "face == 1",
            "face > 2",
            "face",
            "list(seen)[:1] == [face]",
            "seen == {1, 2}",
            "face in (1, 3)",
        ),
    ]
    starts = [
        "total, last, seen, past, tally, pairs = 0, 0, set(), [], {}, set()",
        "counts = [0, 0, 0]",
    ]
    starts.append(f"bag = {w.pick('[1, 2, 3] * 2', '[3, 1, 1, 2]')}")
    body = [f"face = {face}", *w.rng.sample(steps, w.pick(1, 2, 2))]
    return [*starts, block(f"for _ in range({rounds})", *body), "return total"]


def counts(w):
    n, times = w.parameter("n", 2, 3), w.parameter("times", 1, 2)
    test = w.pick(
        f"min(counts) < {times}",
        f"any(c < {times} for c in counts)",
        f"counts[0] <= {times} and counts.count(1) < 2",
        "not all(counts)",
        "max(counts) - min(counts) < 2",
    )
    face = w.pick(f"roll(d({n})) - 1", f"choose({{roll(d({n})), roll(d({n}))}}) - 1")
    body = [
        f"face = {face}",
        f"counts[face] += {w.pick(1, 1, 2)}",
        "total += 1 + (counts[face] == 2)",
    ]
    return [
        f"counts, total = [0] * {n}, 0",
        block("for _ in range(4)", block(f"if not ({test})", "break"), *body),
        "return total",
    ]


def affine(w):
    n = w.parameter("n", 2, 3)
    steps = [
        f"x = sum(roll(d({n})) for _ in range(x))",
        block(
            "for _ in range(x)",
            w.pick(
                "y += roll(d(2))",
                "y -= flip(1 / 3)",
                "y += y",
                "y = roll(d(2))",
                "x += flip(1 / 2)",
            ),
        ),
        block("for i in range(x)", w.pick("y += i", block("if flip(1 / 2)", "break") + "\ny += 1")),
        block("for _ in range(x)", "k = roll(d(2))", "y += k", "x += 2 - k"),
        "y = y * roll(d(2)) + x",
        "y = y / 2 - roll(d(3))",
        block("if flip(1 / 3)", w.pick("x += 2", "y = 0", "return x - y")),
        w.pick("y = x * y", block("if x > 2", "y += 1"), "y = max(y, 1)", "x += roll(d(2))"),
    ]
    return [
        "x, y = roll(d(2)), 1",
        *(w.rng.choice(steps) for _ in range(w.pick(2, 3))),
        f"return {w.pick('x', 'y', '3 * x - y + 1')}",
    ]


def turns(w):
    n = w.parameter("n", 2, 3)
    boxes = w.pick("free", "sorted(free)[:2]", "[x for x in free if x <= face] or free")
    chooser = w.pick("", "", ", opponent=True")
    body = [
        f"face = roll(d({n}))",
        block("for _ in range(2)", block(f"if choose([0, 1]{chooser})", f"face = roll(d({n}))")),
        f"box = choose({boxes})",
        "free.remove(box)",
        w.pick(
            "total += face * box",
            "total -= face == box",
            "total += kept / 3 - face",
            "total += 6 // (kept - 4)",
        ),
        w.pick(
            "kept = min(4, kept + face)",
            block("if face == box and kept", "return total + 5"),
            "kept = face",
        ),
    ]
    w.may_err = True
    return [
        "free, total, kept = {1, 2, 3}, 0, 0",
        block("while free", *body),
        "return total + (kept > 2)",
    ]


SKELETONS = (pools, pools, labels, labels, exploding, counts, affine, turns)
