"""The Mlynář distribution as an article: the library's theorems, in order, with their proofs."""

from proofs import mlynar
from proofs.mlynar import figures, numerics
from proofs.mlynar.law import G, S, n, x
from proofs.mlynar.mode import m
from symbolic import articles as doc
from symbolic import solve
from symbolic.articles import marked, passage
from symbolic.proving import define

GAME = "mlynar"
SYMBOLS = ("n",)

_NOTATION = (
    define("p", x, G.pmf(x), meaning="the probability mass function"),
    define("F", x, G.cdf(x), meaning="the distribution function"),
    define("g", n, G.mean, meaning="the mean"),
)
_SIZES = (365, 10**4, 10**10, 10**15, 10**100)
_DIGITS = 40

_ABSTRACT = r"""
A die with $n$ faces is thrown until throw number $k$ shows at most $k$, and the gain $G$ is that
$k$. Frühwirth, Malina and Mitaroff found the law, the mean and the variance of $G$, and proved that
$G/\sqrt{n}$ tends to Rayleigh's law, and its mean and variance to those of that law. We prove these
results again by induction and telescoping alone, and give each limit a rate with an explicit
constant. We also bound the error in the expansion of the mean for every $n$, and find the exact
constant in the distance to Rayleigh's law, which had been fitted.
"""
_INTRODUCTION = r"""
Throw a fair die with $n$ faces. If the first throw shows 1, the game ends with the gain 1. If not,
throw again: if the second throw shows at most 2, the gain is 2, and so on. Frühwirth, Malina and
Mitaroff [@fmm] call the law of the gain $G$ the Mlynář distribution. They derive its probability
mass function and its distribution function, and formulas for its mean and its variance. They prove
three limits: $\mathrm{E}(G)/\sqrt{n} \to \sqrt{\pi/2}$, $\operatorname{Var}(G)/n \to 2 - \pi/2$,
and the weak convergence of $G/\sqrt{n}$ to Rayleigh's law. How fast the distribution function
converges they study numerically.

The game is the birthday problem in other words. Among people whose birthdays are uniform on $n$
days, once $k$ different birthdays have been seen, the next person repeats one with the chance
$k/n$. So $G + 1$ has the law of the number of people up to the first shared birthday. The mean of
$G$ is Ramanujan's function $Q(n)$, whose asymptotics are classical: see Flajolet, Grabner,
Kirschenhofer and Prodinger [@fgkp], and Brink [@brink] for the link with birthdays.

We derive the law ([#pmf-eq-factorial]), the mode ([#pmf-eq-pmf-mode-iff]), the mean
([#mean-eq-upper-gamma]) and the variance ([#variance-eq]) from the rules. The formulas and the
limits are those of [@fmm]. What we add is their rates. The mean is within a constant of
$\sqrt{\pi n/2}$ for every $n$ ([#mean-bounds]), and the errors of the other two limits are at most
explicit multiples of $1/\sqrt{n}$ ([#variance-rate] and [#rayleigh-rate]). The proofs need neither
Stirling's formula nor dominated convergence. [#mean-expansion] gives more terms of the mean, with a
bound on the error, and [#the-distance-to-rayleigh-s-law] the exact rate of the distribution
function.

Each theorem and lemma has been checked by a proof kernel against the program that defines the game,
and its proof is printed from the one that was checked. A proposition has a written argument and
exact or interval arithmetic behind it, but no such check. The appendix lists what the kernel takes
on trust.
"""
_SOURCES = {
    "brink": "D. Brink, A (probably) exact solution to the birthday problem. Preprint, July 2011.",
    "fgkp": "P. Flajolet, P. J. Grabner, P. Kirschenhofer and H. Prodinger, On Ramanujan’s "
    "$Q$-function. Journal of Computational and Applied Mathematics 58 (1995), 103–116.",
    "fmm": "R. Frühwirth, R. Malina and W. Mitaroff, A new discrete distribution arising from a "
    "generalised random game and its asymptotic properties. Asian Journal of Probability and "
    "Statistics 11 (3) (2021), 11–20. arXiv:2102.03030.",
}


def article(study: doc.Study) -> doc.Article:
    sections = [
        doc.Section("introduction", "Introduction", passage(_INTRODUCTION)),
        *doc.sections(study, "rules"),
        _law(study),
        _mode(study),
        _moments(study),
        _limits(study),
        *doc.sections(study, "asymptotics without a figure"),
        _convergence(),
        _experiments(),
        _large_dice(study),
        *doc.sections(study, "checks"),
    ]
    headlines = {"mean at n = 6": study.solution["value"]} if study.solution else {}
    if study.formulas and study.expanded:
        headlines |= {name: study.formulas[name] for name in ("pmf_factorial", "mode", "mean")}
        headlines |= {"variance": study.formulas["variance_by_mean"]}
        headlines |= {"as n grows": study.expanded["mean"]}
    sources = {key: marked(entry) for key, entry in _SOURCES.items()}
    abstract = marked(_ABSTRACT.strip())
    return doc.Article("The Mlynář distribution", abstract, sections, headlines, sources)


def _theorems(study: doc.Study, **titles: str) -> list[doc.Block]:
    return study.proofs.theorems({getattr(mlynar, name): title for name, title in titles.items()})


def _law(study: doc.Study) -> doc.Section:
    faces = study.values["n"]
    rows = [
        (doc.Math(str(k)), doc.Math(str(p.fraction)), doc.approximately(p, 6))
        for k, p in numerics.law(faces).results.items()
    ]
    body = [
        *study.proofs.introduce(*_NOTATION, S),
        *passage(
            "Each throw is a round of the game. An empty product is 1, and an empty sum is 0."
        ),
        *_theorems(
            study,
            pmf_eq_product="The law as a product",
            pmf_eq_mul_pmf_pred="The law as a recursion",
            pmf_eq_factorial="The law in closed form",
            sum_pmf_eq_one="Total mass",
            cdf_eq_factorial="The distribution function",
        ),
        *passage(f"For $n = {faces}$, the law is this."),
        doc.Table((doc.Math("k"), doc.Math("p(k)"), "as a decimal"), rows),
    ]
    return doc.Section("law", "The law of the gain", body)


def _mode(study: doc.Study) -> doc.Section:
    body = [
        *passage("The law rises to a peak and then falls, as [#pmf-figure] shows for two dice."),
        *study.proofs.introduce(m),
        *_theorems(
            study,
            pmf_le_pmf_of_le_mode="Up to the mode",
            pmf_lt_pmf_of_mode_le="After the mode",
            pmf_eq_pmf_mode_iff="The modes",
        ),
        figures.pmf(),
    ]
    return doc.Section("mode", "The mode", body)


def _moments(study: doc.Study) -> doc.Section:
    lead = r"""
    Summing by parts gives the mean as the sum of the $S(k)$, which is the definition of $Q(n)$.
    Read from its far end, that sum is the exponential series cut short, and so an incomplete gamma
    function. The variance needs no new sum.
    """
    theorems = _theorems(
        study,
        mean_eq_sum="The mean as Ramanujan’s function",
        mean_eq_upper_gamma="The mean in closed form",
        variance_eq="The variance",
    )
    return doc.Section("moments", "The mean and the variance", [*passage(lead), *theorems])


def _limits(study: doc.Study) -> doc.Section:
    lead = """
    The chance of reaching a throw is squeezed between two bell curves. Summing them bounds the
    mean, and each limit follows from a rate.
    """
    body = [
        *passage(lead),
        *_theorems(
            study,
            survival_le_exp="A bell curve above",
            exp_le_survival="A bell curve below",
            mean_bounds="Bounds on the mean",
            mean_limit="The limit of the mean",
            variance_rate="The rate of the variance",
            variance_limit="The limit of the variance",
            rayleigh_rate="The rate of the distribution function",
            rayleigh_limit="The Rayleigh limit",
        ),
        *passage("[#growth-figure] and [#rayleigh-figure] draw these bounds."),
        figures.growth(),
        figures.rayleigh(),
    ]
    return doc.Section("limits", "Limits, with rates", body)


def _convergence() -> doc.Section:
    lead = r"""
    As in [@fmm], let $h(n) = g(n)/\sqrt{n}$ and $\Delta(n) = \sqrt{\pi/2} - h(n)$, which
    [#convergence-figure] draws. Let $R(x) = 1 - e^{-x^2/2}$, and let $d(n)$ be the supremum of
    $|F(x \sqrt{n}) - R(x)|$ over $x \ge 0$.
    """
    found = (numerics.deficit_expansion(), numerics.ratio_increases(), numerics.distance_constant())
    blocks = [block for finding in found for block in finding.blocks()]
    body = [*passage(lead), *blocks, figures.convergence()]
    return doc.Section("convergence", "The exact rates", body)


def _experiments() -> doc.Section:
    found = (
        numerics.regression(),
        numerics.cutoff(),
        numerics.distances(),
        numerics.distance_fit(),
    )
    body = passage("We repeat the numerical studies of [@fmm], on enclosed values.")
    body += [block for finding in found for block in finding.blocks()]
    return doc.Section("numerics", "Numerical studies", body, appendix=True)


def _large_dice(study: doc.Study) -> doc.Section:
    means = {n: solve(study.game, n=n, digits=_DIGITS + 2, prove=False)["value"] for n in _SIZES}
    rows = [
        (doc.Math(doc.latex(n)), doc.approximately(g, _DIGITS), str(g.status))
        for n, g in means.items()
    ]
    lead = f"These means are rounded to {_DIGITS} digits, from exact sums or from rigorous bounds."
    table = doc.Table((doc.Math("n"), doc.Math("g(n)"), "status"), rows)
    return doc.Section("large", "Large dice", [doc.paragraph(lead), table], appendix=True)
