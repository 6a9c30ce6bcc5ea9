"""The working behind a limit law and an expansion, as chains for reports to typeset."""

from dataclasses import dataclass
from itertools import islice

import sympy
from sympy import Expr, Integral, Product, Sum, Symbol

from symbolic.algebra.conversion import as_sympy
from symbolic.asymptotics.limit_law import HazardLaw
from symbolic.asymptotics.moments import Moments
from symbolic.asymptotics.scaling import Scaled
from symbolic.asymptotics.series import Series, big_o
from symbolic.core.errors import Declined
from symbolic.engine.working import CHANCE, MEAN, VARIANCE, Chain, Step, chance_names


@dataclass(frozen=True)
class Working:
    scaled: Scaled
    law: HazardLaw

    @property
    def payoff(self) -> Symbol:
        return self.scaled.witness.setting.payoff

    @property
    def limit(self) -> Symbol:
        return Symbol(self.scaled.witness.setting.unused("Y", "Z"))

    def law_chains(self, mean: Series, variance: Series | None) -> tuple[Chain, ...]:
        chains = [self.survival(), self.cdf(), *self.moments(), self.agreement(mean, 1)]
        return (*chains, self.agreement(variance, 2)) if variance else tuple(chains)

    def survival(self) -> Chain:
        scaled, x, witness = self.scaled, self.law.x, self.scaled.witness
        k, going = witness.round, 1 - witness.hazard
        rounds = x * scaled.size**scaled.power
        limit = sympy.expand_log(sympy.log(self.law.rounds.lasts(x)), force=True)
        steps = [
            Step(sympy.log(Product(going, (k, 1, rounds))), "the game goes on in each round"),
            Step(Sum(sympy.log(going), (k, 1, rounds)), "the logarithm of a product"),
        ]
        if self.law.rounds.discrete:
            steps.append(Step(limit, "the chance of stopping tends to a constant", "->"))
        else:
            steps += self.expanded_logarithm(limit)
        lead = "Take the logarithm of the chance of lasting, with the rounds on their scale."
        return Chain(lead, sympy.log(chance_names(witness.setting)[1](rounds + 1)), tuple(steps))

    def expanded_logarithm(self, limit: Expr) -> list[Step]:
        scaled, x = self.scaled, self.law.x
        try:
            moments = Moments(scaled, 4 * int(scaled.power.q) + 2)
            series = moments.log_survival
        except Declined:
            t = Symbol(scaled.witness.setting.unused("t", "u"))
            rate = as_sympy(scaled.rate.top, t) / as_sympy(scaled.rate.bottom, t)
            reason = "log(1 - q) is near -q, and the sum is a Riemann sum"
            return [Step(-Integral(rate, (t, 0, x)), reason, "->"), Step(limit, "integrating")]
        terms = (
            (as_sympy(part, x), scaled.size ** moments.power_of_size(power))
            for power, part in enumerate(series.parts, series.low)
            if part
        )
        first = list(islice(terms, 3))
        shown = [coefficient * size for coefficient, size in first[:2]]
        omitted = (
            first[2][1] if len(first) > 2 else scaled.size ** moments.power_of_size(series.end)
        )
        expanded = sympy.Add(*shown, big_o(omitted, scaled.size), evaluate=False)
        reason = "expanding each logarithm, and summing the powers by Faulhaber's formula"
        return [Step(expanded, reason), Step(limit, f"as {scaled.size} grows", "->")]

    def cdf(self) -> Chain:
        law = self.law
        event = sympy.Le(self.payoff / law.scale, law.x, evaluate=False)
        step = Step(law.cdf, "the payoff is a function of the round", "->")
        return Chain(
            f"So the scaled payoff tends to the {law.name} law, of {self.limit}.",
            CHANCE(event),
            (step,),
        )

    def moments(self) -> list[Chain]:
        law = self.law
        mean = self.moment(1)
        chains = [
            Chain(
                "The limit law has the mean",
                MEAN(self.limit),
                (Step(mean, "by definition"), Step(law.mean, "evaluating")),
            )
        ]
        steps = (
            Step(self.moment(2) - law.mean**2, "the mean square, less the square of the mean"),
            Step(law.variance, "evaluating"),
        )
        return [*chains, Chain("It has the variance", VARIANCE(self.limit), steps)]

    def moment(self, order: int) -> Expr:
        law, rounds = self.law, self.law.rounds
        t = Symbol(self.scaled.witness.setting.unused("t", "u"))
        paid = as_sympy(law.shape, t) ** order
        if rounds.discrete:
            return Sum(paid * (1 - rounds.lasts(1)) * rounds.lasts(t), (t, 0, sympy.oo))
        density = sympy.powsimp(-rounds.lasts(t).diff(t))
        return Integral(paid * density, (t, 0, rounds.end)) + rounds.atom * law.final**order

    def agreement(self, series: Series, order: int) -> Chain:
        """The expansion and the law were found apart, so this also checks one against the other."""
        law, of = self.law, MEAN if order == 1 else VARIANCE
        scale = law.scale**order
        power = scale.as_coeff_exponent(series.symbol)[1]
        limit, expected = series.coefficient(power), law.mean if order == 1 else law.variance
        gap = sympy.expand(sympy.expand_func(limit - expected))
        if gap != 0 or (series.terms and series.terms[0][1] > power):
            raise Declined("the moments do not tend to those of the limit law")
        steps = (
            Step(limit, "from the first term of the expansion", "->"),
            Step(of(self.limit), "as found above"),
        )
        name = "mean" if order == 1 else "variance"
        return Chain(
            f"The game's {name} agrees with it in the limit.", of(self.payoff) / scale, steps
        )


def expansion_chain(left: Expr, series: Series, reason: str) -> tuple[Chain, ...]:
    """The expansion, and its explicit bound if it has one."""
    size, parts = series.symbol, series.parts
    if not series.is_exact:
        parts = [*parts, series.remainder]
    expanded = sympy.Add(*parts, evaluate=False)
    chains = [Chain(f"As {size} grows,", left, (Step(expanded, reason),))]
    if series.constant is not None:
        miss = sympy.Abs(
            sympy.Add(left, *(-part for part in series.parts), evaluate=False), evaluate=False
        )
        step = Step(series.error, "by a bound on the remainder, in interval arithmetic", "<=")
        chains.append(Chain(f"For every {size} from {series.start} on,", miss, (step,)))
    return tuple(chains)
