"""The argument for an expansion, and for the bound on its error, by the method that found it."""

from collections.abc import Callable

import sympy

from symbolic.algebra.renewal import Visits
from symbolic.algebra.visits import as_visits
from symbolic.asymptotics import expansion
from symbolic.asymptotics.error_bounds import LinearModels
from symbolic.asymptotics.series import Series
from symbolic.engine.facts import Answer, Fact

Show = Callable[[sympy.Basic], str]

_BY_SCALING = r"""The logarithm of the chance to reach a round is a sum of logarithms over the
earlier rounds. Expand each, and sum the powers by Faulhaber's formula. With the rounds on their
scale, the chance is then a fixed decaying function times a series with polynomial coefficients.
Weigh it by the payoff, or by its square, and sum over the rounds by the Euler–Maclaurin formula. Up
to a small power of the size the series has a remainder of its next order, which the decay makes
integrable. Beyond that the chance is below every power of the size, because it never rises."""
_BY_FIRST_ROUNDS = r"""The chance that a round does not end the game tends to 0, so each round
weighs less than the one before by a power of the size. Finitely many rounds give the terms that are
shown, and the later ones add a remainder of the order of the first term that is left out."""
_BY_CLOSED_FORM = """Expand the closed form part by part, carrying the order of the error through
each sum, product, power and logarithm."""
_PARTS = {
    (sympy.harmonic,): " A harmonic number is expanded by the Euler–Maclaurin formula.",
    (
        sympy.binomial,
        sympy.factorial,
        sympy.gamma,
    ): " Factorials follow Stirling's series.",
    (sympy.RootSum,): """ In a sum over the roots of a polynomial, each root is enclosed. Those
    that give no term that is shown are smaller in size than the ratio in the error.""",
}
_BY_POLES = r"""Each renewal sum in the closed form is the coefficient of $w^m$ in
$(1 - w)^{-j}/(1 - P(w))$, where $P$ generates the chances of the steps and $m$ is the distance to
go. Take the residues at 1 and at the positive root $e^s$ of $P(w) = 1$. If the steps are equally
likely and $L$ in number, and their mean is $\mu$, then that root has
$$\mu s = -\log P(1) - \phi(L s) + \phi(s), \qquad \phi(x) = \log \frac{\sinh(x/2)}{x/2}.$$
Each substitution of $s$ into the right side gives one more term of it. The other poles add less
than every power of the size. For the chance of a visit to $m$, times $e^{sm}$, is an average of the
earlier ones, and two steps from any two totals within a step of each other have a fixed share of
their law in common. So the spread of those products falls geometrically in $m/L$."""
_GEOMETRIC = """ The terms that are left out are finitely many polynomials times powers. The
constant adds up the largest ratio of each to the error, in interval arithmetic."""


def argument(found: Answer, name: str, show: Show) -> str:
    fact = found.facts[f"{name}_series"]
    series: Series = fact.value
    reason = fact.working[0].steps[0].reason
    if reason == expansion.BY_FIRST_ROUNDS:
        return _BY_FIRST_ROUNDS
    if reason == expansion.BY_CLOSED_FORM:
        return _of_closed_form(fact, name, show)
    if series.constant is None:
        return _BY_SCALING
    models = LinearModels(*expansion.survival_of(found))
    if name == "mean":
        return _by_integral(models, show) + _constant(series, "these bounds", show)
    if found.facts["mean_series"].value.constant is None:
        return _BY_SCALING + _constant(series, "the remainder", show)
    return (
        rf"""Summing by parts in the same way, the mean square is ${_moment(models, 2, show)}$, in
        the notation of the proof of [#mean-expansion]. Subtract the square of the mean, and put in
        the series for $\Sigma$ with its bound."""
    ) + _constant(series, "these bounds", show)


def _of_closed_form(fact: Fact, name: str, show: Show) -> str:
    series, formulas = fact.value, fact.witness
    formula = sympy.S(formulas.facts[name].value if isinstance(formulas, Answer) else 0)
    if as_visits(formula).has(Visits):
        return _BY_POLES
    text = _BY_CLOSED_FORM + "".join(
        sentence for kinds, sentence in _PARTS.items() if formula.has(*kinds)
    )
    if series.factor != 1:
        return text + _GEOMETRIC * (series.constant is not None)
    return text + _constant(series, "the remainder of the division", show)


def _moment(models: LinearModels, order: int, show: Show) -> str:
    """In terms of the sum over all rounds but the last, and of the chance to reach the last."""
    constant, times, last = models.reductions[order - 1]
    whole, reach = sympy.symbols("Sigma sigma")
    return show(constant + times * whole + sympy.factor(last) * reach)


def _by_integral(models: LinearModels, show: Show) -> str:
    offset, size = map(show, models.line)
    return rf"""Count the rounds from $j = 0$, so that round $j$ ends the game with the chance
    $(j + a)/b$, where $a = {offset}$ and $b = {size}$. Let $J$ be the last round, $\sigma$ the
    chance to reach it, and $\Sigma$ the sum of the chances to reach the earlier ones. Summing by
    parts, the mean is ${_moment(models, 1, show)}$. As $\sigma \le e^{{-J(J - 1)/(2b)}}$, it is
    below every power of the size.

    Put $I(N) = \int_0^\infty e^{{-t}} (1 + t/b)^N \, dt$. By parts, $I(N) = 1 + (N/b) I(N - 1)$. So
    $I = I(b - a)$ equals $\Sigma + \sigma I(b - a - J)$, which is within $\sigma I$ of $\Sigma$.
    Let $\delta = 1/\sqrt{{b}}$ and $t = z/\delta$, so that $\delta I = \int_0^\infty y(z) \, dz$.
    The integrand has $y(0) = 1$ and $y' = -\kappa y$, where $\kappa = (z + a\delta)/(1 + \delta
    z)$. Writing $y = e^{{-z^2/2}} \sum_i c_i z^i$ and comparing coefficients gives $c_0 = 1$ and
    $$(i + 1) \, c_{{i+1}} = \delta \, (c_{{i-2}} - (a + i) \, c_i).$$
    Let $\tilde y$ be $y$ with that series cut off after $z^d$. Its integral is
    $\sum_{{i \le d}} c_i M_i$, where $M_0 = \sqrt{{\pi/2}}$, $M_1 = 1$ and
    $M_{{i+2}} = (i + 1) M_i$ are the moments of $e^{{-z^2/2}}$ on $z > 0$. As $c_i$ is a polynomial
    in $\delta$ of order at least $i/3$, collecting powers gives the terms that are shown.

    For the error, let $\rho = \tilde y' + \kappa \tilde y$. By variation of constants,
    $\int (\tilde y - y) = \int \rho(z) \, w(z) \, dz$, where $w(z) = \int_z^\infty y / y(z)$. As
    $\kappa$ rises, $w$ falls, and $w(z) \le w(0) = \delta I$. By the recurrence, all but three
    terms of $(1 + \delta z) \rho$ cancel. So the relative error in $I$ is at most
    $$\int_0^\infty |\rho| \le (d + 1) |c_{{d+1}}| M_d + \delta |c_{{d-1}}| M_{{d+1}}
    + \delta |c_d| M_{{d+2}}.$$"""


def _constant(series: Series, what: str, show: Show) -> str:
    if series.constant is None or series.start is None:
        return ""
    size, first = show(series.symbol), series.enclosed_from
    text = rf""" The constant comes from enclosing {what}, and the terms that are left out, in
    interval arithmetic for all ${size} \ge {first}$ at once."""
    if series.start < first:
        text += rf" For each ${size}$ from {series.start} to {first - 1}, the error was evaluated."
    return text
