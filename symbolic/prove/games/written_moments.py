"""The written proof behind the rules with ranks: a solution, and why play ends."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import sympy

from symbolic.engine.witnesses import Record
from symbolic.kernel import games
from symbolic.kernel.terms import ZERO, Term
from symbolic.prove.games import principles
from symbolic.prove.games.written_formulas import onward
from symbolic.prove.games.written_rounds import Rounds
from symbolic.prove.logic.steps import Proof
from symbolic.prove.outline import Lines, Part, say

_FALLS = {
    "descent": ("Every round lowers {}.", principles.DESCENT),
    "finiteness": (
        "The states are finitely many, and every round has some chance to end the game or to lower"
        " {}.",
        principles.FINITENESS,
    ),
    "drift": (
        "A round lowers {} on average, by steps of bounded size, and nothing in the game or in the"
        " solution grows faster than a power of the number of rounds.",
        principles.DRIFT,
    ),
}


def by_ranks(
    game: Term,
    claims: Sequence[games.Ranked],
    moments: Sequence[Mapping[int, Term]],
    reason: str,
    given: Sequence[Term],
    proof: Proof,
) -> Iterator[Part]:
    """`moments` has the formulas of each order, from the first up."""
    means = [
        games.Attained(c.point, c.variables, c.invariant, c.coefficients[0], ZERO) for c in claims
    ]
    rounds = Rounds(game, means, given, (x for each in moments for x in each.values()))
    if rounds.points:
        yield from (*rounds.states(), *rounds.means(optimal=rounds.has_choices))
        yield from _higher(rounds, moments)
        yield from _ending(rounds, claims, reason, len(moments))
    if len(moments) == 1:
        yield from rounds.start()
        return
    starts = [rounds.from_start("V", each)[1] for each in moments[-2:]]
    if proof.conclusion.args[0].data.quantity == "variance":
        yield say("From the start of play the mean is {} and the mean square is {}.", *starts)
        yield say("The variance is the second less the square of the first.")
    else:
        yield say("The formula is that of order {} at the start of play.", len(moments))


def by_levels(record: Record) -> Iterator[Part]:
    yield say(
        "The payoff depends only on a record, which never goes back. For each level {}, the chance"
        " that the record ends within it solves the equations of a round. So does any sum of those"
        " chances over the levels, and this is how the solution below is checked, term by term.",
        record.level,
    )
    if record.falls:
        yield say("Here the record falls, so the levels are those of its negative.")


def _higher(rounds: Rounds, moments: Sequence[Mapping[int, Term]]) -> Iterator[Part]:
    if len(moments) == 1:
        return
    order = len(moments)
    letters = ["V", "Q"] if order == 2 else ["V", *(f"M^{j}" for j in range(2, order + 1))]
    rows = [
        row
        for at, each in enumerate(moments[1:], 1)
        for row in rounds.definitions(letters[at], each)
    ]
    s, r = rounds.spare("sxz"), rounds.spare("RG")
    yield say(
        f"If a round from the state ${s}$ earns ${r}$ and leads to ${s}'$, then in the same way"
    )
    yield Lines(rows)
    if order == 2:
        yield say(rf"satisfies $Q({s}) = \mathrm{{E}}({r}^2 + 2 {r} V({s}') + Q({s}'))$.")
    else:
        yield say(
            rf"satisfy $M^k({s}) = \sum_j \binom{{k}}{{j}} \mathrm{{E}}({r}^{{k-j}} M^j({s}'))$,"
            " with $M^0 = 1$ and $M^1 = V$."
        )


def _ending(
    rounds: Rounds, claims: Sequence[games.Ranked], reason: str, order: int
) -> Iterator[Part]:
    """A rank that is the same in all the rounds shown only tells them from the first."""
    if reason == "strategy":
        yield say(
            "The states are finitely many. Taking the best option ends the game with probability 1,"
            " and so by {} it earns $V$. No move that can be repeated gains anything, so the gains"
            " of a play are bounded. By {}, no strategy does better than $V$.",
            principles.CHAIN,
            principles.CAP,
        )
    if reason == "strategy" or not any(onward(rounds.trees[at]) for at in rounds.points):
        return
    columns = ({c.point: c.ranks[at] for c in claims} for at in range(len(claims[0].ranks)))
    plain = [[rounds.plain(at, column[at]) for at in rounds.points] for column in columns]
    ranks = [row for row in plain if len(set(row)) > 1 or not row[0].is_number]
    letter = rounds.spare("HKL")
    values = [
        sympy.Tuple(*each) if len(ranks) > 1 else each[0] for each in zip(*ranks, strict=True)
    ]
    words, principle = _FALLS[reason]
    if ranks:
        rows = zip(rounds.points, values, strict=True)
        yield say(
            "Take the rank" if len(ranks) == 1 else "Take, in the lexicographic order, the rank"
        )
        yield from (Lines([(rounds.applied(letter, at), "=", x) for at, x in rows]), say("."))
        yield say(words, f"${letter}$")
    else:
        yield say("Every round has some chance to end the game.")
    what = "the mean" if order == 1 else "the moments"
    yield say("By {}, the solution gives {} of what is still to be earned.", principle, what)
