"""The table of docs/reference/coverage.md. `python -m tests.project.coverage_page` rewrites it."""

import re
from pathlib import Path

from symbolic import NoAnswer, derive, expand, solve
from tests.formulas.textbook import PROGRAMS
from tests.formulas.variants import written

PAGE = Path(__file__).parents[2] / "docs/reference/coverage.md"
TABLE = re.compile(r"(<!-- table -->\n).*?(<!-- end -->)", re.DOTALL)
HEAD = ("Kind of game", "Case", "`solve`", "`derive`", "`expand`")
SHOWN = ("mean", "variance", "pmf", "step", "threshold")

RUIN = """
money, bets = x, 0
while 0 < money < N:
    money += 1 if flip(p) else -1
    bets += 1
return bets
"""
SETBACK = """
total = 0
while choose(["roll", "stop"]) == "roll":
    face = roll(d(faces))
    if face == 1:
        return 0
    total += -4 if face == 2 else face
return total
"""
WRITTEN = {
    "gambler's ruin": written("x=2, N=5, p=0.4", RUIN, "")[0],
    "a face that sets back": written("faces=6", SETBACK, "")[0],
    "returns of a walk": PROGRAMS["returns_to_zero"].source,
    "a fixed number of flips": PROGRAMS["square_of_a_walk"].source,
    "a countdown by a die": PROGRAMS["countdown_by_a_die"].source,
    "a reroll for a fee": PROGRAMS["a_reroll_for_a_fee"].source,
}
CASES = (
    ("A hazard rate: each round stops, or counts on", "mlynar", "n", {}),
    ("A first-order recurrence", "coupons", "n", {}),
    ("Bounded steps between boundaries", "gambler's ruin", "N x p", {}),
    ("A polynomial in a loop's variables", "a fixed number of flips", "n p", {}),
    ("Steps of symbolic range", "a countdown by a die", "n", {}),
    ("Choices that change with a parameter", "a reroll for a fee", "fee", {}),
    ("A Markov chain with symbolic dice", "exploding", "faces", {}),
    ("A chain that remembers a face", "craps", "n", {}),
    ("A fixed number of rounds, with choices", "last_roll", "rolls", {}),
    ("Optimal stopping of a rising total", "push_your_luck", "faces", {}),
    ("Optimal stopping of a total that can fall", "a face that sets back", "faces", {}),
    ("Paths on a lattice, with a guess that is confirmed", "returns of a walk", "n", {}),
    ("Keeping the best dice of a pool", "maximum_dice", "", {}),
    ("Any finite Markov decision process", "blackjack", "", {}),
    ("Two players", "pig", "", {"target": 6}),
    ("An infinite mean", "st_petersburg", "", {}),
    ("No bound on the tail", "chow_robbins", "", {}),
)


def statuses(command, names):
    """Such as "mean, pmf proved; variance computed"."""
    try:
        results = command()
    except NoAnswer:
        return "refused"
    by_status = {}
    for name in (name for name in names if name in results):
        by_status.setdefault(str(results[name].status), []).append(name)
    return "; ".join(f"{', '.join(found)} {status}" for status, found in by_status.items())


def row(kind, name, symbols, values):
    game, symbols = WRITTEN.get(name, name), symbols.split()
    case = name if name in WRITTEN else f"`{name}`"
    cells = [kind, case + f" in {', '.join(symbols)}" * bool(symbols)]
    cells.append(statuses(lambda: solve(game, values), ["value"]))
    if not symbols:
        return [*cells, "", ""]
    cells.append(statuses(lambda: derive(game, *symbols), SHOWN))
    return [*cells, statuses(lambda: expand(game, symbols[0]), ["mean", "variance", "limit_cdf"])]


def current():
    rows = [HEAD, ["---"] * len(HEAD), *(row(*case) for case in CASES)]
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
    return TABLE.sub(lambda m: m[1] + table + m[2], PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(current(), encoding="utf-8")
