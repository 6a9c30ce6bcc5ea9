"""Infinite games as puzzle solvers write them. Each is parsed, never run."""

from textwrap import indent
from typing import NamedTuple

from symbolic.reading.game import Game

HEAD = "from symbolic import choose, d, flip, game, pool, roll\n"


class Puzzle(NamedTuple):
    body: str
    goal: str = "max"
    policy: str | None = None
    helpers: str = ""
    cap: int = 400
    depth: int = 10**9
    twin: str | None = None
    """The same game for brute force, with its fees paid as it goes, so the cap forgives none."""

    def compiled(self):
        source = f"{HEAD}{self.helpers}\n@game(goal={self.goal!r})\ndef puzzle():"
        game = Game.from_source(source + indent(self.body, "    "))
        return game.compile(self.policy), game.bind({})


def turn(bust="face == 1", lose="return 0", add="total += face", pay="total", start="total = 0"):
    """The usual shape: roll a die and add it up, until you stop or go bust."""
    return f"""
{start}
while choose(["roll", "stop"]) == "roll":
    face = roll(d(6))
    if {bust}:
        {lose}
    else:
        {add}
return {pay}
"""


def run(add, pay, start="total = 0"):
    """The same with no choices: the first 1 ends the game."""
    return f"""
{start}
while True:
    face = roll(d(6))
    {add}
    if face == 1:
        return {pay}
"""


LIVES = """
total, lives = 0, 3
while True:
    if choose(["stop", "roll"]) == "stop":
        return total
    face = roll(d(6))
    if face > 1:
        total = total + face
        continue
    lives -= 1
    if lives == 0:
        return 0
    {}
"""

PIG_TURNS = """
bank = 0
for _ in range(2):
    total = 0
    while True:
        face = roll(d(6))
        if face == 1:
            break
        total += face
        if choose(["roll", "hold"]) == "hold":
            bank += total
            break
return bank
"""

TWO_DICE = """
score = 0
while choose([True, False]):
    a, b = roll(d(6)), roll(d(6))
    if a + b == 7:
        return 0
    score = score + a + b
return score
"""

DICE_LEFT = """
dice, total = 2, 0
while choose(["roll", "stop"]) == "roll":
    shown = pool(dice, d(6))
    dice -= shown.count(1)
    if dice == 0:
        return 0
    total += sum(face for face in shown if face != 1)
return total
"""

LOW_FACES_SEEN = """
seen, total = set(), 0
while choose(["roll", "stop"]) == "roll":
    face = roll(d(6))
    if face in seen:
        return 0
    if face <= 3:
        seen.add(face)
    total += face
return total
"""

WHICH_DIE = """
total = 0
while True:
    faces = choose([0, 4, 8, 12])
    if faces == 0:
        return total
    face = roll(d(faces))
    if face <= faces // 4 + (faces == 12):
        return 0
    total += face
"""

COINS = """
pot = 0
while True:
    if pot >= 3 and choose(["take", "toss"]) == "take":
        return pot
    if flip(0.1):
        return -2
    pot += 1.5 if flip(1 / 2) else 0.5
"""

RIVAL = """
total = 0
while choose(["roll", "stop"]) == "roll":
    face = roll(d(choose([6, 8], opponent=True)))
    if face == 1:
        return 0
    total += face
return total
"""

RUN_DOWN = """
debt = 30
while choose(["roll", "stop"]) == "roll":
    face = roll(d(6))
    if face == 6:
        return 30
    debt -= face
return debt
"""

FEE_AND_RESET = """
total, paid = 0, 0
while choose(["roll", "stop"]) == "roll":
    paid += 1
    face = roll(d(6))
    total = {} if face == 1 else total + face
return total - paid
"""

FEE_AND_LAST = """
face, rolls = roll(d(20)), 1
while choose(["again", "keep"]) == "again":
    face, rolls = roll(d(20)), rolls + 1
return face - rolls / 2
"""

MATCH = """
a = b = 0
while {}:
    if flip(0.6):
        a += 1
    else:
        b += 1
return {}
"""

TWICE_EACH = """
counts = [0] * 2
while min(counts) < 2:
    counts[roll(d(2)) - 1] += 1
return sum(counts)
"""

RUIN = """
purse, bets = 10, 0
while purse > 0:
    bets += 1
    purse += {}
return bets
"""

EXPLODING_CHECK = """
total = 0
while True:
    face = roll(d(6))
    total += face
    if face < 6:
        return 1 if total >= 20 else 0
"""

EXPLODING_DUEL = """
def explode(faces):
    total = 0
    while True:
        face = roll(d(faces))
        total += face
        if face != faces:
            return total
"""

PATIENT = """
rolls, streak = 0, 0
while streak < 2:
    rolls += 1
    streak = streak + 1 if roll(d(4)) == 4 else 0
return {}
"""

BEST_TURN = """
best = 0
for _ in range(2):
    total = 0
    while (face := roll(d([1, 1, 2, 3]))) != 1:
        total += face
    best = max(best, total)
return best
"""

POWER = """
flips = 1
while flip({}):
    flips += 1
return {}
"""

IS_PRIME = """
def is_prime(n):
    k = 2
    while k * k <= n:
        if n % k == 0:
            return False
        k += 1
    return n > 1
"""

POT = """
pot = 1
while choose(["flip", "stop"]) == "flip":
    if flip({}):
        return 0
    pot = {}
return pot
"""


def paying_as_it_goes(after_a_one):
    return FEE_AND_RESET.format(after_a_one).replace("+= 1", "-= 1").replace("- paid", "+ paid")


BOTH = "total, rolls = 0, 0"
COUNT = "total, rolls = total + face, rolls + 1"
NEGATIVE = "total += -4 if face == 2 else face"

NAMED = "NAMES = {7: 'pit', 60: 'prize'}\nPRIZES = {60: 900}"

FOLDED = {
    "a named square pays": Puzzle(
        turn(pay="10 ** 4 if NAMES.get(total) == 'prize' else total"), helpers=NAMED
    ),
    "a named square loses": Puzzle(
        turn(bust="face == 1 or NAMES.get(total) is not None"), helpers=NAMED
    ),
    "a prize is looked up": Puzzle(turn(pay="PRIZES.get(total, total)"), helpers=NAMED),
    "a prize is looked for": Puzzle(
        turn(pay="PRIZES[total] if total in PRIZES else total"), helpers=NAMED
    ),
    "two dice, sevens out": Puzzle(TWO_DICE, cap=900),
    "multiples of seven lose": Puzzle(turn(bust="(total + face) % 7 == 0")),
    "multiples of ten lose": Puzzle(turn(bust="(total + face) % 10 == 0")),
    "only even totals pay": Puzzle(turn(pay="total if total % 2 == 0 else 0")),
    "a bonus at fifty": Puzzle(turn(pay="total + 200 if total == 50 else total")),
    "unlucky totals": Puzzle(turn(pay="0 if total in (21, 22, 30) else total")),
    "three lives": Puzzle(LIVES.format("pass"), cap=700),
    "a lost life clears the total": Puzzle(LIVES.format("total = 0")),
    "a lost life halves the total": Puzzle(LIVES.format("total //= 2")),
    "dice left": Puzzle(DICE_LEFT),
    "low faces may not repeat": Puzzle(LOW_FACES_SEEN),
    "a bust keeps half": Puzzle(turn(lose="return total / 2")),
    "a bust keeps half, rounded down": Puzzle(turn(lose="return total // 2")),
    "a bust keeps at most ten": Puzzle(turn(lose="return min(total, 10)")),
    "a fee for each roll": Puzzle(
        turn(start="total, fees = 0, 0", lose="return -fees", pay="total - fees",
             add="total, fees = total + face, fees + 1")
    ),
    "a two takes four, down to nothing": Puzzle(
        turn(add="total = max(0, total - 4) if face == 2 else total + face")
    ),
    "a six doubles": Puzzle(
        turn(bust="face <= 2", add="total = 2 * total if face == 6 else total + face"), cap=3000
    ),
    "the square is paid": Puzzle(turn(pay="total ** 2")),
    "a triangular number is paid": Puzzle(turn(pay="total * (total + 1) // 2")),
    "a debt runs down": Puzzle(RUN_DOWN, goal="min"),
    "two turns of pig": Puzzle(PIG_TURNS),
    "a choice of dice": Puzzle(WHICH_DIE),
    "coins and halves": Puzzle(COINS, cap=200),
    "a rival picks the die": Puzzle(RIVAL),
    "a fee, and a one clears the total": Puzzle(
        FEE_AND_RESET.format("0"), twin=paying_as_it_goes("0")
    ),
    "a fee, and a one halves the total": Puzzle(
        FEE_AND_RESET.format("total // 2"), twin=paying_as_it_goes("total // 2")
    ),
    "double or nothing, at bad odds": Puzzle(POT.format("0.6", "2 * pot + 3"), cap=10**9),
    "random play": Puzzle(turn(), policy="uniform"),
    "random play with lives": Puzzle(LIVES.format("total = 0"), policy="uniform"),
    "random play of two turns": Puzzle(PIG_TURNS, policy="uniform"),
    "random play for a square": Puzzle(turn(pay="total ** 2"), policy="uniform"),
    "random play with negative faces": Puzzle(turn(add=NEGATIVE), policy="uniform"),
    "stop on multiples of five": Puzzle(
        turn(), policy="'stop' if total > 0 and total % 5 == 0 else 'roll'", cap=600
    ),
    "half the total": Puzzle(run("total += face", "total - total / 2"), cap=900),
    "an odd total pays nothing": Puzzle(run("total += face", "0 if total % 2 else total"), cap=900),
    "total times rolls": Puzzle(
        turn(start=BOTH, add=COUNT, pay="total * rolls"), policy="uniform", depth=90
    ),
    "an exploding die reaches twenty": Puzzle(EXPLODING_CHECK),
    "two fours within ten rolls": Puzzle(PATIENT.format("1 if rolls <= 10 else 0"), cap=900),
    "the wait, squared": Puzzle(PATIENT.format("rolls * rolls"), cap=900),
    "a pot that grows by half": Puzzle(
        POT.format("3 / 4", "pot * 1.5"), policy="uniform", cap=10**15
    ),
    "a prize that shrinks with each flip": Puzzle(POWER.format("2 / 3", "100 * 0.9 ** flips")),
    "a running average": Puzzle(
        run("total = (total + face) / 2", "total").replace("d(6)", "d([1, 1, 1, 1, 1, 1, 1, 6])"),
        depth=30,
    ),
    "a shrinking prize, less a fee for each flip": Puzzle(
        POWER.format("2 / 3", "100 * 0.9 ** flips - flips / 2")
    ),
    "a lead of three wins": Puzzle(MATCH.format("abs(a - b) < 3", "1 if a > b else 0"), cap=250),
    "first to eleven, by two": Puzzle(
        MATCH.format("max(a, b) < 11 or a in (b - 1, b, b + 1)", "a + b"), cap=150
    ),
    "every face twice": Puzzle(TWICE_EACH, depth=85),
    "powers of two, on a rare coin": Puzzle(POWER.format("1 / 20", "2 ** flips"), cap=100),
}  # fmt: skip

MEETING = {
    "bets until ruin": Puzzle(RUIN.format("1 if flip(1 / 3) else -1")),
    "each six brings two more dice": Puzzle(RUIN.format("1 if roll(d(6)) == 6 else -1")),
    "total less rolls": Puzzle(turn(start=BOTH, add=COUNT, pay="total - rolls"), depth=60),
    "a prime total pays double": Puzzle(
        turn(pay="2 * total if is_prime(total) else total"), helpers=IS_PRIME
    ),
    "the chance of a bust rises": Puzzle(turn(bust="face == 1 or flip(total / (total + 100))")),
}

ENCLOSED = {
    "negative faces": Puzzle(turn(add=NEGATIVE)),
    "random play with a floor on stopping": Puzzle(
        turn(add=NEGATIVE).replace("while ", "while total < 5 or "), policy="uniform"
    ),
    "a loss is forgiven": Puzzle(run("total += face - 4", "max(total, 0)")),
    "one over the total": Puzzle(run("total += face", "1 / total"), cap=900),
    "the mean roll": Puzzle(
        run(COUNT, "total / rolls", BOTH).replace("d(6)", "d([1, 1, 2, 3])"), depth=50
    ),
    "the better of two turns": Puzzle(BEST_TURN, cap=130),
    "bets on a die until ruin": Puzzle(RUIN.format("roll(d(6)) - 5")),
    "a duel of exploding dice": Puzzle(
        "\nreturn 1 if explode(6) > explode(8) else 0", helpers=EXPLODING_DUEL, cap=150
    ),
}

INFINITE = {
    "the pot doubles": Puzzle("\npot = 2\nwhile flip(1 / 2):\n    pot *= 2\nreturn pot"),
    "a power of two": Puzzle(POWER.format("1 / 2", "2 ** flips")),
    "a shifted power of two": Puzzle(POWER.format("1 / 2", "2 ** (flips - 1) - 10")),
    "the product of the faces": Puzzle(run("total *= face", "total", "total = 1")),
    "a debt that doubles": Puzzle(run("total *= 2", "total", "total = -1")),
    "a one clears the total, for free": Puzzle(turn(lose="total = 0")),
    "a one halves the total, for free": Puzzle(turn(lose="total //= 2")),
    "triple or nothing": Puzzle(POT.format("1 / 2", "3 * pot")),
    "the square of a slow pot": Puzzle(
        "\npot = 1\nwhile flip(1 / 4):\n    pot *= 2\nreturn pot * pot"
    ),
}

REFUSED = {
    "a fair walk, stopped at will": Puzzle(
        turn(bust="face <= 3", lose="total -= 1", add="total += 1", pay="max(total, -5)")
    ),
    "fair bets until ruin": Puzzle(RUIN.format("1 if flip(1 / 2) else -1")),
    "double and one more, or nothing": Puzzle(POT.format("1 / 2", "2 * pot + 1")),
    "a fair walk with a fee that cancels its drift": Puzzle(
        turn(start="total, fees = 0, 0", bust="face <= 3", lose="fees += 1",
             add="total, fees = total + 2, fees + 1", pay="max(total, 0) - fees")
    ),
    "a walk that drifts away": Puzzle(
        "\ntotal = 5\nwhile total > 0:\n    total += 1 if flip(2 / 3) else -1\nreturn 1"
    ),
    "a total that must be prime": Puzzle(
        "\ntotal = 0\nwhile not is_prime(total):\n    total += roll(d(6))\nreturn total",
        helpers=IS_PRIME,
    ),
}  # fmt: skip

FINITE = {
    "the last face, less a fee for each roll": Puzzle(FEE_AND_LAST),
    "a long countdown": Puzzle(
        "\nleft = 50000\nwhile left != 0:\n    left -= flip(1 / 2)\nreturn 1"
    ),
    "a distant limit": Puzzle(turn(bust="total > 10 ** 12")),
    "an urn that empties": Puzzle(
        "\nred = 90000\nwhile flip(red / 90001):\n    red -= 1\nreturn red * red"
    ),
    "a total that wraps round": Puzzle(turn(add="total = (total + face) % 5000")),
    "a capped total": Puzzle(turn(add="total = min(total + face, 10 ** 9)")),
}  # fmt: skip
