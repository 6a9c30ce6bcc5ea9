"""Games in many styles, each with the parameters to leave symbolic."""

import textwrap


def written(parameters, body, symbols, goal="max"):
    head = (
        f'import math\nfrom symbolic import *\n\n@game(goal="{goal}")\ndef variant({parameters}):\n'
    )
    return head + textwrap.indent(textwrap.dedent(body).strip("\n"), "    ") + "\n", symbols.split()


def rising(parameters, going_on, symbols, payoff="k"):
    """The plainest style: count up from 1 while a test holds."""
    return written(parameters, f"k = 1\nwhile {going_on}:\n    k += 1\nreturn {payoff}", symbols)


COUNTERS = {
    "plain": rising("n=6", "roll(d(n)) > k", "n"),
    "break": written(
        "sides=8",
        """
        throw = 0
        while True:
            throw = throw + 1
            if throw >= roll(d(sides)):
                break
        return throw
        """,
        "sides",
    ),
    "for": written(
        "N=6",
        """
        for i in range(1, N + 1):
            if flip(i / N):
                return i
        return 0
        """,
        "N",
    ),
    "for_break": written(
        "S=7",
        """
        for i in range(S):
            if roll(d(S)) <= i + 1:
                break
        return i + 1
        """,
        "S",
    ),
    "flag": written(
        "x=6",
        """
        count, done = 0, False
        while not done:
            count += 1
            done = roll(d(x)) <= count
        return count
        """,
        "x",
    ),
    "first_roll_outside": written(
        "E=6",
        """
        k = 1
        face = roll(d(E))
        while face > k:
            k += 1
            face = roll(d(E))
        return k
        """,
        "E",
    ),
    "countdown": written(
        "gamma=6",
        """
        left = gamma
        while roll(d(gamma)) < left:
            left -= 1
        return left
        """,
        "gamma",
    ),
    "countdown_with_tally": written(
        "n=6",
        """
        safe, rolls = n, 1
        while roll(d(n)) <= safe:
            safe -= 1
            rolls += 1
        return rolls
        """,
        "n",
    ),
    "reversed": written(
        "n=6",
        """
        for left in reversed(range(n)):
            if roll(d(n)) > left:
                return n - left
        """,
        "n",
    ),
    "top_faces": rising("floor=6", "roll(d(range(floor))) < floor - k", "floor"),
    "marked_faces": rising("n=6", "roll(d([0] * (n - k) + [1] * k)) == 0", "n"),
    "head_start": rising("n=9, a=2", "roll(d(n)) > k + a", "n a"),
    "fixed_head_start": rising("n=9", "roll(d(n)) > k + 3", "n"),
    "double_pace": rising("n=9", "roll(d(n)) > 2 * k", "n"),
    "double_flip": rising("n=9", "not flip(min(1, 2 * k / n))", "n"),
    "even_flip": rising("n=10", "not flip(2 * k / n)", "n"),
    "half_pace": rising("n=4", "roll(d(2 * n)) > k", "n"),
    "higher_of_two": rising("n=6", "max(roll(d(n)), roll(d(n))) > k", "n"),
    "either_of_two": rising("n=6", "roll(d(n)) > k and roll(d(n)) > k", "n"),
    "pool": rising("n=5", "pool(3, d(n))[1] > k", "n"),
    "two_sizes": rising("n=6, m=8", "roll(d(n)) > k and roll(d(m)) > k", "n m"),
    "square": rising("n=30", "roll(d(n)) > k * k", "n"),
    "square_flip": rising("n=6", "not flip(k**2 / n**2)", "n"),
    "growing_die": rising("n=6", "roll(d(n + k)) > k", "n"),
    "heavy_tail": rising("a=3", "not flip(a / (k + a))", "a"),
    "no_mean": rising("", "roll(d(k + 1)) > 1", ""),
    "constant": rising("p=0.25", "not flip(p)", "p"),
    "first_six": rising("n=6", "roll(d(n)) != n", "n"),
    "doubles": rising("n=6", "roll(d(n)) != roll(d(n))", "n"),
    "affine_payoff": rising("n=6, fee=2", "roll(d(n)) > k", "n fee", "3 * k - fee"),
    "square_payoff": rising("n=6", "roll(d(n)) > k", "n", "k * k"),
    "power_payoff": rising("n=6", "roll(d(n)) > k", "n", "2**k"),
    "share_payoff": rising("n=6", "roll(d(n)) > k", "n", "1 / k"),
    "capped_payoff": rising("n=6", "roll(d(n)) > k", "n", "min(k, 3)"),
    "odd_payoff": rising("n=6", "roll(d(n)) > k", "n", "k % 2"),
    "capped_rounds": rising("n=9, m=4", "k < m and roll(d(n)) > k", "n m"),
    "ten_tries": written(
        "n=6",
        """
        for k in range(1, 11):
            if roll(d(n)) <= k:
                return k
        return 0
        """,
        "n",
    ),
    "limited_tries": written(
        "p=0.3, tries=5",
        """
        for k in range(tries):
            if flip(p):
                return k + 1
        return -1
        """,
        "p tries",
    ),
    "falling": written(
        "n=6",
        """
        k = 1
        while k < n and roll(d(n)) <= k:
            k += 1
        return k
        """,
        "n",
    ),
    "falling_fast": rising("n=9", "k < 4 and roll(d(n)) <= 2 * k + 1", "n"),
    "cube_payoff": rising("p=0.5", "flip(p)", "p", "k**3"),
    "running_sum": written(
        "n=6",
        """
        k, total = 1, 0
        while True:
            total += k
            if roll(d(n)) <= k:
                return total
            k += 1
        """,
        "n",
    ),
    "doubling_pot": written(
        "p=0.25",
        """
        pot = 1
        while flip(p):
            pot *= 2
        return pot
        """,
        "p",
    ),
    "stored_die": written(
        "n=6",
        """
        die, k = d(n), 1
        while not all(roll(die) <= k for _ in range(2)):
            k += 1
        return k
        """,
        "n",
    ),
    "urn": written(
        "red=2, black=5",
        """
        draws = 1
        while not flip(red / (red + black)):
            black -= 1
            draws += 1
        return draws
        """,
        "black",
    ),
}


def pushing(parameters, body, symbols, offer='choose(["roll", "stop"]) == "roll"', goal="max"):
    """The plainest push-your-luck style: choose at the top of the loop."""
    rounds = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    payoff = "total" if goal == "max" else "-total"
    return written(
        parameters, f"total = 0\nwhile {offer}:\n{rounds}\nreturn {payoff}", symbols, goal
    )


BUST_ON_ONE = "face = roll(d(n))\nif face == 1:\n    return 0\ntotal += face"

LUCK = {
    "bust_on_one": pushing("n=6", BUST_ON_ONE, "n"),
    "losses": pushing("n=6", BUST_ON_ONE, "n", goal="min"),
    "minimum": pushing("n=4, least=3", BUST_ON_ONE, "n least", "total < least or choose([0, 1])"),
    "forced_first": pushing("n=6", BUST_ON_ONE, "n", "total == 0 or choose([True, False])"),
    "choice_last": written(
        "sides=8, need=12",
        """
        pot = 0
        while True:
            shown = roll(d(sides))
            if shown != sides:
                pot = pot + shown
            else:
                return 0
            if pot >= need and choose(("bank", "again")) == "bank":
                return pot
        """,
        "sides need",
    ),
    "flag": written(
        "n=6",
        """
        total, going = 0, True
        while going:
            face = roll(d(n))
            if face <= 2:
                return 0
            total += face
            going = choose([False, True])
        return total
        """,
        "n",
    ),
    "first_roll_free": written(
        "n=6",
        """
        total = roll(d(n))
        while choose(["stop", "roll"]) != "stop":
            face = roll(d(n))
            if face == n:
                return 0
            total += face
        return total
        """,
        "n",
    ),
    "two_dice": pushing(
        "n=6", "a, b = pool(2, d(n))\nif a == 1:\n    return 0\ntotal += a + b", "n"
    ),
    "doubles": pushing(
        "n=6", "a, b = roll(d(n)), roll(d(n))\nif a == b:\n    return 0\ntotal += a + b", "n"
    ),
    "seven": pushing("", 'shown = roll("2d6")\nif shown == 7:\n    return 0\ntotal += shown', ""),
    "coin": pushing("p=0.2, prize=3", "if flip(p):\n    return 0\ntotal += prize", "p prize"),
    "halves": pushing("n=6", BUST_ON_ONE.replace("+= face", "+= face / 2"), "n"),
    "keep_half": pushing("n=6", BUST_ON_ONE.replace("return 0", "return total / 2"), "n"),
    "penalty": pushing("n=6, fine=5", BUST_ON_ONE.replace("return 0", "return -fine"), "n fine"),
    "odd_faces": pushing("n=7", BUST_ON_ONE.replace("face == 1", "face % 3 == 0"), "n"),
    "loaded": pushing("", BUST_ON_ONE.replace("d(n)", "d({1: 1, 2: 3, 10: 1})"), ""),
    "setback": pushing("n=6", BUST_ON_ONE.replace("+= face", "+= face if face > 2 else -3"), "n"),
    "fee": written(
        "n=6, fee=1",
        """
        total, paid = 0, 0
        while choose(["roll", "stop"]) == "roll":
            paid -= fee
            face = roll(d(n))
            if face == 1:
                return paid
            total += face
        return paid + total
        """,
        "n",
    ),
}

RUIN = """
    money, bets = start, 0
    while 0 < money < goal:
        bets += 1
        money += 1 if flip(p) else -1
    return {}
"""
RUN = """
    run, tosses = 0, 0
    while run < length:
        tosses += 1
        run = run + 1 if {} else 0
    return tosses
"""

OTHERS = {
    "coupons_left": written(
        "n=6",
        """
        missing, boxes = n, 0
        while missing:
            boxes += 1
            if flip(missing / n):
                missing -= 1
        return boxes
        """,
        "n",
    ),
    "some_coupons": written(
        "n=6, want=3",
        """
        have, rolls = 0, 0
        while have < want:
            rolls += 1
            have += roll(d(n)) > have
        return rolls
        """,
        "n want",
    ),
    "coupons_nested": written(
        "n=5",
        """
        rolls = 0
        for have in range(n):
            rolls += 1
            while roll(d(n)) <= have:
                rolls += 1
        return rolls
        """,
        "n",
    ),
    "successes": written(
        "p=0.3, wanted=3",
        """
        got, tries = 0, 0
        while got < wanted:
            tries += 1
            if flip(p):
                got += 1
        return tries
        """,
        "p wanted",
    ),
    "sum_of_dice": written(
        "m=3, n=6", "total = 0\nfor _ in range(m):\n    total += roll(d(n))\nreturn total", "m n"
    ),
    "scoring_counter": written(
        "n=6",
        """
        k, score = 1, 0
        while roll(d(n)) > k:
            score += roll(d(6))
            k += 1
        return score
        """,
        "n",
    ),
    "run": written("p=0.5, length=3", RUN.format("flip(p)"), "p length"),
    "run_of_three": written("p=0.5, length=3", RUN.format("flip(p)"), "p"),
    "run_of_sixes": written("n=6, length=2", RUN.format("roll(d(n)) == n"), "n"),
    "pattern": written(
        "p=0.5",
        """
        last, tosses = (), 0
        while last != (True, False, True):
            last = (last + (flip(p),))[-3:]
            tosses += 1
        return tosses
        """,
        "p",
    ),
    "ruin": written("p=0.4, start=2, goal=5", RUIN.format("money == goal"), "p"),
    "ruin_anywhere": written(
        "p=0.4, start=2, goal=5", RUIN.format("money == goal"), "p start goal"
    ),
    "ruin_time": written("p=0.5, start=2, goal=7", RUIN.format("bets"), "start goal"),
    "biased_ruin_time": written("p=0.4, start=2, goal=7", RUIN.format("bets"), "p start goal"),
    "bold_ruin": written(
        "p=0.4",
        """
        money = 3
        while 0 < money < 10:
            stake = min(money, 10 - money)
            money += stake if flip(p) else -stake
        return money // 10
        """,
        "p",
    ),
    "slippery_pole": written(
        "n=5",
        """
        height, tries = 0, 0
        while height < n:
            tries += 1
            height = height + 1 if flip(1 / 2) else max(0, height - 1)
        return tries
        """,
        "n",
    ),
    "tennis": written(
        "p=0.6",
        """
        a, b = 0, 0
        while max(a, b) < 4 or abs(a - b) < 2:
            if flip(p):
                a += 1
            else:
                b += 1
            if a == b == 4:
                a, b = 3, 3
        return 1 if a > b else 0
        """,
        "p",
    ),
    "endless_deuce": written(
        "p=0.6",
        """
        a, b = 0, 0
        while max(a, b) < 4 or abs(a - b) < 2:
            if flip(p):
                a += 1
            else:
                b += 1
        return 1 if a > b else 0
        """,
        "p",
    ),
    "duel": written(
        "p=0.3, q=0.6",
        "while True:\n    if flip(p):\n        return 1\n    if flip(q):\n        return 0",
        "p q",
    ),
    "exploding_outside": written(
        "n=6",
        """
        face = roll(d(n))
        total = face
        while face == n:
            face = roll(d(n))
            total += face
        return total
        """,
        "n",
    ),
    "advantage": written("n=20", "return max(roll(d(n)), roll(d(n)))", "n"),
    "drop_lowest": written("n=6", "return sum(pool(4, d(n))[1:])", "n"),
    "best_of_three": written(
        "n=6", "best = 0\nfor _ in range(3):\n    best = max(best, roll(d(n)))\nreturn best", "n"
    ),
    "best_of_many": written(
        "m=3", "best = 0\nfor _ in range(m):\n    best = max(best, roll(d(4)))\nreturn best", "m"
    ),
    "match_the_first": written(
        "n=6",
        """
        first, rolls = roll(d(n)), 1
        while roll(d(n)) < first:
            rolls += 1
        return rolls
        """,
        "n",
    ),
    "rerolls": written(
        "left=2",
        """
        face = roll(d(8))
        while left > 0 and choose(["again", "keep"]) == "again":
            left -= 1
            face = roll(d(8))
        return face
        """,
        "left",
    ),
    "lowest_roll": written(
        "tries=3",
        """
        for used in range(1, tries + 1):
            face = roll(d(6))
            if used == tries or choose([True, False]):
                return face
        """,
        "tries",
        "min",
    ),
    "highest_of_a_pool": written("m=3", "return max(pool(m, d(3)))", "m"),
}
