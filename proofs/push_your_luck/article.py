"""Push your luck as an article: the general report, with thresholds compared and simulated."""

import sympy

from proofs import push_your_luck
from proofs.push_your_luck.stopping import threshold_policy
from symbolic import Enclosure, NoAnswer, Result, simulate, solve
from symbolic import articles as doc
from symbolic.articles import prose

GAME = "push_your_luck"
SYMBOLS = ("faces",)

_GAMES = 10_000
_BATCHES = 10


def article(study: doc.Study) -> doc.Article:
    formulas, solution = study.formulas, study.solution
    if formulas is None or solution is None:
        raise NoAnswer(f"the bundled game was not solved: {study.missing}")
    at = {"faces": study.values["faces"]}
    best = int(formulas.threshold.subs(at))
    random_play = solve(study.game, policy="uniform")["value"]
    abstract = prose(
        "A player adds up rolls of a die, and may stop at will once the total reaches a minimum, "
        "but the top face loses everything. Looking one roll ahead suggests where to stop. We show "
        "that this is optimal among all strategies, for any number of faces, and give the exact "
        "value, the law of the payoff, and what other ways of playing are worth."
    )
    sections = [
        *doc.sections(study, "rules", "equations", "formulas", "value"),
        _thresholds(study, formulas.step.subs(at), best),
        _random_play(formulas.random_value.subs(at), random_play),
        *doc.sections(study, "law"),
        _simulation(study),
        *doc.sections(study, "checks without simulation"),
    ]
    headlines = {"value": solution["value"], "random play": random_play}
    headlines |= {name: formulas[name] for name in ("step", "threshold")}
    return doc.Article("Push your luck", abstract, sections, headlines)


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
        doc.Panel("res", "gain from one more roll", [gains, level]),
        doc.Panel("threshold", "mean payoff", [means, peak]),
    ]
    lead = doc.paragraph(
        f"With {study.values['faces']} faces, one more roll is worth ",
        doc.Math(doc.latex(step)),
        f", which is {float(step.subs(res, least))} at the minimum. At {best} it gains nothing. A "
        "player with a threshold rolls until the total reaches it.",
    )
    proofs = (push_your_luck.threshold_optimal, push_your_luck.next_threshold_optimal)
    tie = f"No strategy beats the thresholds {' and '.join(map(str, tied))}, whose means are equal."
    both = proofs[0] & proofs[1]
    caption = "The gain against the total, and the mean against the threshold."
    body: list[doc.Block] = [
        lead,
        doc.Statement("tie", "The tie", both.status, [doc.paragraph(tie)], both.cites),
        doc.paragraph("The higher of the two has more risk."),
        doc.Table(
            ("threshold", "mean", "variance", "chance of losing all"),
            [(str(total), *_summary(study, total)) for total in near],
        ),
        doc.Figure("thresholds-figure", caption, panels),
    ]
    return doc.Section("thresholds", "Other thresholds", body)


def _random_play(later: sympy.Expr, value: Result) -> doc.Section:
    lead = doc.paragraph(
        *(
            "A player who goes on with chance 1/2 never surely stops. By Theorem ",
            doc.Ref("random-value"),
        ),
        *(
            ", a total at a choice is then worth ",
            doc.Math(doc.latex(later)),
            ", and the totals below the minimum are finitely many.",
        ),
    )
    return doc.Section(
        "random", "Random play", [lead, doc.number_statement("coin", "From the start", "V", value)]
    )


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
    return doc.Section("simulation", "Simulation", [text, figure])
