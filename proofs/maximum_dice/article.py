"""Maximum dice as an article: the general report, and the answer for any number of dice."""

from fractions import Fraction
from functools import reduce
from itertools import pairwise
from operator import and_

from proofs import maximum_dice
from proofs.maximum_dice import many_dice
from symbolic import NoAnswer, Result, solve
from symbolic import articles as doc
from symbolic.articles import prose

GAME = "maximum_dice"
SYMBOLS = ()

_PROVED = range(1, 10)
_FREE = range(1, 5)
_SAMPLES = (10, 20, 50, 100, 150, 198, 199, 200)
_DIGITS = 30


def article(study: doc.Study) -> doc.Article:
    abstract = prose(
        "Roll some dice, freeze at least one, roll the rest, and go on until all are frozen. The "
        "Riddler, at FiveThirtyEight, asked for the best mean sum with four dice, and with any "
        f"number. We prove the values for up to {_PROVED[-1]} dice, find them exactly for up to "
        f"{many_dice.DICE}, and enclose the limit of the loss. Freezing every six turns out not "
        "always to be right."
    )
    values = {n: solve(study.game, dice=n)["value"] for n in _PROVED}
    limit, sixes = many_dice.limit(_DIGITS + 2), many_dice.freezing_every_six()
    if sixes is None:
        raise NoAnswer("freezing every six was found optimal at all the sizes that were tried")
    sections = [
        *doc.sections(study, "rules", "equations", "value", "law"),
        _few_dice(values),
        _many_dice(limit),
        _strategy(sixes),
        *doc.sections(study, "checks"),
    ]
    headlines = {f"{n} dice": values[n] for n in (study.values["dice"], _PROVED[-1])}
    headlines["limit of the loss"] = limit.with_digits(_DIGITS)
    return doc.Article("Maximum dice", abstract, sections, headlines)


def _few_dice(values: dict[int, Result]) -> doc.Section:
    rows = [(str(n), doc.Math(str(v.fraction)), doc.approximately(v, 8)) for n, v in values.items()]
    statuses = {value.status for value in values.values()}
    status = statuses.pop() if len(statuses) == 1 else "computed"
    cites = sorted({name for value in values.values() for name in value.cites})
    subsets = reduce(and_, map(maximum_dice.any_subset_eq, _FREE))
    freely = (
        f"The rules above freeze the highest dice. With up to {_FREE[-1]} dice, a player who may "
        "freeze any of them has the same value."
    )
    said = prose("The best mean sum S(n) with n dice is as in the table below.")
    body: list[doc.Block] = [
        doc.Statement(
            "few-values", "The values for few dice", status, [doc.paragraph(*said)], cites
        ),
        doc.Table((doc.Math("n"), doc.Math("S(n)"), "as a decimal"), rows),
        doc.Statement(
            "subsets", "Any subset", subsets.status, [doc.paragraph(freely)], subsets.cites
        ),
    ]
    return doc.Section("few", "Few dice", body)


def _many_dice(limit: Result) -> doc.Section:
    losses = [loss.fraction or Fraction(0) for loss in many_dice.losses()]
    rows = [(str(n), doc.approximately(Result.of(losses[n]), _DIGITS)) for n in _SAMPLES]
    sizes = range(1, len(losses))
    steps = dict(zip(sizes, (float(b - a) for a, b in pairwise(losses)), strict=True))
    rising, falling = ([n for n in sizes if sign * steps[n] > 0] for sign in (1, -1))
    first = sizes[:30]
    left = [doc.Series(first, [float(losses[n]) for n in first], style="dots")]
    left.append(doc.Series([first[0], first[-1]], [float(limit.plain)] * 2, "limit", "dashed"))
    right = [doc.Series(rising, [steps[n] for n in rising], "rises")]
    right.append(doc.Series(falling, [-steps[n] for n in falling], "falls", "dots"))
    panels = [
        doc.Panel(doc.Math("n"), doc.Math("L(n)"), left),
        doc.Panel(doc.Math("n"), doc.Math("|L(n) - L(n - 1)|"), right, log_y=True),
    ]
    lead = (
        "Let L(n) = 6n − S(n) be the loss against all sixes. Taking the dice of a roll from worst "
        "to best, the least loss so far is always an earlier loss plus a small whole number, so "
        "few states serve for all rolls. The table rounds the exact fractions."
    )
    body: list[doc.Block] = [
        doc.paragraph(*prose(lead)),
        doc.Table((doc.Math("n"), doc.Math("L(n)")), rows),
        doc.Figure("loss-figure", "The loss against the number of dice, and its steps.", panels),
        doc.number_statement(
            "limit", "The limit of the loss", r"\lim L(n)", limit.with_digits(_DIGITS)
        ),
        doc.paragraph(*prose(limit.note)),
    ]
    return doc.Section("many", "Many dice", body)


def _strategy(sixes: many_dice.Sixes) -> doc.Section:
    count, n = sixes.shown.count(6), sixes.dice
    finding = prose(
        f"Freezing every six is optimal with up to {n - 1} dice. With {n} dice, of which {count} "
        "show a six, it is better to freeze only one. The mean sum then rises by"
    )
    rules = doc.Bullets(many_dice.strategy().rules)
    lead = doc.paragraph(f"With up to {many_dice.DICE} dice, optimal play is this.")
    difference = f"L({n - count}) - L({n - 1})"
    body: list[doc.Block] = [
        doc.Statement("many-strategy", "The strategy for many dice", "computed", [lead, rules]),
        doc.number_statement("sixes", "Freezing every six", difference, sixes.gain, *finding),
        doc.paragraph(f"This was {sixes.gain.note}. The two methods agree on every fraction."),
    ]
    return doc.Section("many-play", "How to play with many dice", body)
