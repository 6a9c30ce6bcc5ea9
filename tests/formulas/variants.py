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
    "top_faces": rising("n=6", "roll(d(range(n))) < n - k", "n"),
    "head_start": rising("n=9, a=2", "roll(d(n)) > k + a", "n a"),
    "fixed_head_start": rising("n=9", "roll(d(n)) > k + 3", "n"),
    "double_pace": rising("n=9", "roll(d(n)) > 2 * k", "n"),
    "double_flip": rising("n=9", "not flip(min(1, 2 * k / n))", "n"),
    "even_flip": rising("n=10", "not flip(2 * k / n)", "n"),
    "half_pace": rising("n=4", "roll(d(2 * n)) > k", "n"),
    "coin_and_die": rising("n=6", "flip(1 / 2) or roll(d(n)) > k", "n"),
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
