"""The Mlynář distribution as an article: the general report, with the library's theorems."""

import sympy
from sympy.core.function import AppliedUndef

from proofs import mlynar
from proofs.mlynar import figures, numerics
from symbolic import articles as doc
from symbolic import solve
from symbolic.articles import prose

GAME = "mlynar"
SYMBOLS = ("n",)

_LETTERS = {"value": "g", "pmf": "p", "cdf": "F"}
_SHAPE = {
    "sum_pmf_eq_one": "Total mass",
    "pmf_le_pmf_of_le_mode": "Up to the mode",
    "pmf_lt_pmf_of_mode_le": "After the mode",
    "pmf_pred_mode_eq_iff": "The case of two modes",
}
_LIMITS = {
    "survival_le_exp": "The survival from above",
    "exp_le_survival": "The survival from below",
    "mean_bounds": "Bounds on the mean",
    "mean_limit": "The limit of the mean",
    "variance_rate": "The rate of the variance",
    "variance_limit": "The limit of the variance",
    "rayleigh_rate": "The rate of the cdf",
    "rayleigh_limit": "The Rayleigh limit",
}
_SIZES = (365, 10**4, 10**10, 10**15, 10**100)
_DIGITS = 40


def article(study: doc.Study) -> doc.Article:
    abstract = prose(
        "A die with n faces is thrown until throw number k shows at most k, and the gain is that "
        "k. Frühwirth, Malina and Mitaroff (arXiv:2102.03030) introduced its law, and studied its "
        "growth numerically. We derive the law, the mode, the mean and the variance from the "
        "rules, prove the limits with explicit rates, and replace the fitted constants by exact "
        "ones, with bounds on the errors."
    )
    sections = [
        *doc.sections(study, "rules", "equations", "value", "formulas"),
        _shape(study),
        _limits(),
        *doc.sections(study, "asymptotics"),
        _large_dice(study),
        _numerical_studies(),
        *doc.sections(study, "checks"),
    ]
    headlines = {"mean at n = 6": study.solution["value"]} if study.solution else {}
    if study.formulas and study.expanded:
        headlines |= {name: study.formulas[name] for name in ("pmf_factorial", "mode", "mean")}
        headlines |= {"variance": study.formulas["variance_by_mean"]}
        headlines |= {"as n grows": study.expanded["mean"]}
    return doc.Article("The Mlynář distribution", abstract, sections, headlines)


def _notation(statement: sympy.Basic) -> sympy.Basic:
    """The game's quantities in the letters of the paper, and m for the mode."""

    def lettered(term: sympy.Basic) -> sympy.Basic:
        quantity = term.func.__name__.partition("_")[0]
        if quantity not in _LETTERS:
            return sympy.Function("Var")(sympy.Symbol("G"))
        return sympy.Function(_LETTERS[quantity])(term.args[-1])

    named = {term: lettered(term) for term in statement.atoms(AppliedUndef)}
    peaks = {floor: sympy.Symbol("m") for floor in statement.atoms(sympy.floor)}
    return statement.xreplace(named).xreplace(peaks)


def _theorems(titles: dict[str, str]) -> list[doc.Statement]:
    return [
        doc.theorem_statement(getattr(mlynar, n), title, _notation) for n, title in titles.items()
    ]


def _shape(study: doc.Study) -> doc.Section:
    lead = doc.paragraph(
        *prose("From here on p is the pmf of G, F its cdf, g(n) its mean, and m the mode of "),
        *("Theorem ", doc.Ref("mode"), ". Figure ", doc.Ref("pmf-figure"), " shows two laws."),
    )
    faces = study.values["n"]
    rows = [
        (doc.Math(str(k)), doc.Math(str(p.fraction)), doc.approximately(p, 6))
        for k, p in numerics.law(faces).results.items()
    ]
    table: list[doc.Block] = [
        doc.paragraph(*prose(f"For n = {faces}, the law is this.")),
        doc.Table(("payoff", "chance", "as a decimal"), rows),
    ]
    body: list[doc.Block] = [lead, *_theorems(_SHAPE), *table, figures.pmf()]
    return doc.Section("shape", "The shape of the law", body)


def _limits() -> doc.Section:
    lead = prose(
        "The chance of reaching throw k is squeezed between two bell curves. Summing them bounds "
        "the mean, and each limit follows from a rate, with no use of Stirling's formula."
    )
    body: list[doc.Block] = [doc.paragraph(*lead), *_theorems(_LIMITS)]
    return doc.Section(
        "limits", "Limits, with rates", [*body, figures.growth(), figures.rayleigh()]
    )


def _large_dice(study: doc.Study) -> doc.Section:
    means = {n: solve(study.game, n=n, digits=_DIGITS + 2, prove=False)["value"] for n in _SIZES}
    rows = [
        (doc.Math(doc.latex(n)), doc.approximately(g, _DIGITS), str(g.status))
        for n, g in means.items()
    ]
    lead = f"These means are rounded to {_DIGITS} digits, from exact sums or from rigorous bounds."
    table = doc.Table((doc.Math("n"), doc.Math("g(n)"), "status"), rows)
    return doc.Section("large", "Large dice", [doc.paragraph(lead), table])


def _numerical_studies() -> doc.Section:
    lead = prose(
        "The paper studies h(n) = g(n)/√n, the gap Δ(n) between h(n) and its limit, and the "
        "largest gap d(n) between the cdf of G/√n and that of Rayleigh's law."
    )
    found = [block for finding in numerics.findings() for block in finding.blocks()]
    body = [doc.paragraph(*lead), figures.convergence(), *found]
    return doc.Section("numerics", "What the paper observes", body)
