"""Push your luck as an article: the general report, with thresholds compared and simulated."""

import sympy

from proofs.push_your_luck import stopping
from proofs.push_your_luck.stopping import threshold_policy
from symbolic import Enclosure, NoAnswer, Result, simulate, solve
from symbolic import articles as doc
from symbolic.articles import marked, passage

GAME = "push_your_luck"
SYMBOLS = ("faces",)

_GAMES = 10_000
_BATCHES = 10


_ABSTRACT = """
A player adds up rolls of a die, and may stop at will once the total reaches a minimum, but the top
face loses everything. Looking one roll ahead suggests where to stop. We prove that this is optimal
among all strategies, for any number of faces, and give the value as a sum. For ten faces we give
the exact value, the law of the payoff, and what other ways of playing are worth. As the die grows,
we expand the value and find the limit law.
"""
_INTRODUCTION = r"""
A die with $f$ faces is rolled again and again, and the faces are added up. If the top face shows,
the game ends and pays nothing. Once the total has reached a minimum, the player may stop before any
roll, and is paid the total. The game is a single turn of the dice race that is known as Pig, with
the top face in place of the 1. Louchard [@louchard] studies that race, for one player and for two.

One more roll risks the total with the chance $1/f$, and adds $(f - 1)/2$ on average. So it gains
just when the total is below $f(f - 1)/2$ ([#gain-eq]). That alone does not show that it is right to
stop there: a run of several rolls might gain where one does not, and the game has no last round
from which to argue backwards. [#stop-optimal-iff] closes the gap, for every $f$ and every minimum.
Its proof finds a function of the total that no roll raises on average, and so caps every strategy,
whatever the strategy remembers.

Below the threshold the gains of the rolls add up to the value, a sum for every number of faces
([#value-eq-sum]), and exactly for ten ([#value]). At the threshold, rolling and stopping tie
([#tie-at-threshold]), so two thresholds are optimal, with different risks.
[#random-value-eq] gives the mean of a player who decides by a coin.

Each theorem and lemma has been checked by a proof kernel against the program that defines the game,
and its proof is printed from the one that was checked. A proposition has a written argument but no
such check. The appendix lists what the kernel takes on trust.
"""
_SOURCES = {
    "louchard": "G. Louchard, Recent studies on the dice race problem and its connections. "
    "Preprint, March 2016."
}


def article(study: doc.Study) -> doc.Article:
    formulas, solution = study.formulas, study.solution
    if formulas is None or solution is None:
        raise NoAnswer(f"the bundled game was not solved: {study.missing}")
    at = {"faces": study.values["faces"]}
    best = int(formulas.threshold.subs(at))
    random_play = solve(study.game, policy="uniform")["value"]
    sections = [
        doc.Section("introduction", "Introduction", passage(_INTRODUCTION)),
        *doc.sections(study, "rules", "equations"),
        _when_to_stop(study),
        _any_die(study),
        *doc.sections(study, "value"),
        _thresholds(study, formulas.step.subs(at), best),
        _random_play(study, random_play),
        *doc.sections(study, "law", "asymptotics"),
        _simulation(study),
        *doc.sections(study, "checks without simulation"),
    ]
    headlines = {"value": solution["value"], "random play": random_play}
    headlines |= {name: formulas[name] for name in ("step", "threshold")}
    sources = {key: marked(entry) for key, entry in _SOURCES.items()}
    return doc.Article("Push your luck", marked(_ABSTRACT.strip()), sections, headlines, sources)


def _when_to_stop(study: doc.Study) -> doc.Section:
    lead = """
    Here the number of faces and the minimum are arbitrary. The player holds a total that is at
    least the minimum, and is about to choose.
    """
    cap = """
    Below the threshold, add a margin to the total that takes it there. One more roll cannot raise
    that sum on average, and the total never falls, so the same margin serves at every later choice.
    """
    proofs = study.proofs
    body = [
        *passage(lead),
        *proofs.introduce(stopping.one_more, stopping.going_on, stopping.at_choice),
        *proofs.introduce(stopping.T, stopping.A),
        *proofs.theorems({stopping.step_eq: "One more roll", stopping.gain_eq: "Its gain"}),
        *passage(cap),
        *proofs.theorems(
            {
                stopping.going_on_bounds: "Bounds on going on",
                stopping.stop_optimal_iff: "The threshold is optimal",
                stopping.value_eq_res: "The value past the threshold",
                stopping.tie_at_threshold: "The tie",
            }
        ),
    ]
    return doc.Section("stopping", "When to stop", body)


def _any_die(study: doc.Study) -> doc.Section:
    lead = """
    The game is worth the gains of all the rolls that the best player makes. A roll at a total gains
    in proportion to its distance from the threshold, so those gains are counted by the mean number
    of totals that play meets, summed once more. Let $N$ be the last total at which the best player
    rolls. The term in $h_0(N)$ below is 0 unless the minimum is above the threshold.
    """
    body = [
        *passage(lead),
        *study.proofs.introduce(stopping.h),
        *study.proofs.theorems({stopping.value_eq_sum: "The value with any die"}),
    ]
    return doc.Section("any-die", "The value with any die", body)


def _thresholds(study: doc.Study, step: sympy.Expr, best: int) -> doc.Section:
    res, least = sympy.Symbol("res"), study.values["minimum"]
    near = range(best - 1, best + 3)
    totals = sorted({*range(least, 2 * best + 1, 2), *near})
    policies = {total: study.solved_at({}, threshold_policy(total)) for total in totals}
    tied = [total for total in near if policies[total].value == policies[best].value]
    gains = doc.Series(totals, [float(step.subs(res, total) - total) for total in totals])
    means = doc.Series(totals, [float(policy.value) for policy in policies.values()])
    level = doc.Series([totals[0], totals[-1]], [0, 0], style="dashed")
    peak = doc.Series(tied, [max(means.y)] * len(tied), "optimal", "dots")
    panels = [
        doc.Panel("total", "gain from one more roll", [gains, level]),
        doc.Panel("threshold", "mean payoff", [means, peak]),
    ]
    lead = doc.paragraph(
        f"With {study.values['faces']} faces, one more roll is worth ",
        doc.Math(doc.latex(step, study.letters.of)),
        f", which is {float(step.subs(res, least))} at the minimum. At {best} it gains nothing. A "
        "player with a threshold rolls until the total reaches it.",
    )
    optimal = {stopping.threshold_optimal: f"Stopping at {best}"}
    optimal[stopping.next_threshold_optimal] = f"Stopping at {best + 1}"
    caption = "The gain against the total, and the mean against the threshold."
    body: list[doc.Block] = [
        lead,
        *study.proofs.theorems(optimal),
        doc.paragraph("The two have the same mean, but the higher has more risk."),
        doc.Table(
            ("threshold", "mean", "variance", "chance of losing all"),
            [(str(total), *_summary(study, total)) for total in near],
        ),
        doc.Figure("thresholds-figure", caption, panels),
    ]
    return doc.Section("thresholds", "Other thresholds", body)


def _random_play(study: doc.Study, value: Result) -> doc.Section:
    lead = """
    A player who goes on with the chance 1/2 has no last roll, but the mean is still linear in the
    total. The totals below the minimum are finitely many, so the mean from the start follows.
    """
    body = [
        *passage(lead),
        *study.proofs.introduce(stopping.at_random),
        *study.proofs.theorem(stopping.random_value_eq, "Random play"),
        *study.proofs.theorem(value.theorem, "Random play from the start", "coin"),
    ]
    return doc.Section("random", "Random play", body)


def _summary(study: doc.Study, total: int) -> list[doc.Math]:
    played = solve(study.game, policy=threshold_policy(total), at=0, prove=False)
    return [doc.approximately(played[name], 10) for name in ("value", "variance", "pmf")]


def _simulation(study: doc.Study) -> doc.Section:
    run = simulate(study.game, games=_GAMES, batches=_BATCHES, seed=0)
    expected: Enclosure = run.expected
    inside = sum(mean in expected for mean in run.batch_means)
    ends = [[float(end or 0)] * 2 for end in (expected.lower, expected.upper)]
    across = [0, _BATCHES + 1]
    series = [
        doc.Series(range(1, _BATCHES + 1), list(map(float, run.batch_means)), "simulated", "dots"),
        doc.Series(across, [float(run.value)] * 2, "exact value", "dashed"),
        doc.Series(across, ends[0], f"{run.level * 100}% range", "band", ends[1]),
    ]
    text = doc.paragraph(
        f"By the exact mean and variance, and the normal approximation, the mean of {_GAMES:,} "
        "optimal games lies in ",
        doc.Math(run["expected"].with_digits(2).latex()),
        f" with chance {run.level * 100}%. Of {_BATCHES} simulated means, {inside} do (Figure ",
        doc.Ref("simulation-figure"),
        ").",
    )
    caption = f"Means of {_GAMES:,} simulated games, beside the exact value."
    figure = doc.Figure("simulation-figure", caption, [doc.Panel("batch", "mean payoff", series)])
    return doc.Section("simulation", "Simulation", [text, figure], appendix=True)
