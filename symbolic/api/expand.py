"""`expand`: the mean, the variance and the law of a game as one of its parameters grows."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

import sympy

from symbolic.api.growing import growing_values
from symbolic.api.libraries import GameLike, load_game
from symbolic.api.results import Result, Results, Status
from symbolic.asymptotics.laws import LimitLaw
from symbolic.asymptotics.series import Series
from symbolic.core.errors import BadInput, Declined
from symbolic.core.numbers import number_text
from symbolic.engine.approach import Approach
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.translate import to_sympy
from symbolic.kernel.terms import ZERO, Term
from symbolic.kernel.theorem import Theorem as Proof
from symbolic.methods.expansions import derive_expansions, rates
from symbolic.render.plain import formula_text, symbol_names

MOST_TERMS = 100
PLAIN = sympy.Symbol("x").assumptions0
Conditions = tuple[sympy.Basic, ...]


class Expansion(Result):
    """The first terms of an expansion, with a bound on the rest or else its order.

    If `start` is a number, the rest is at most `error` in size for every value of the symbol from
    `start` on. Otherwise `error` is a sympy `Order`, or 0 if the terms are the whole formula.
    Only the values of the symbol that meet the `conditions` are covered.
    """

    def __init__(self, fact: Fact) -> None:
        found: Series = fact.value
        names = {found.symbol, *found.expr.free_symbols, *found.factor.free_symbols}
        series = found.renamed({each: sympy.Symbol(each.name) for each in names})
        status, conditions = Status.CONJECTURED if fact.guessed else Status.COMPUTED, _where(fact)
        super().__init__(status, series.expr, chains=fact.working, extra=_listed(conditions))
        self.conditions = conditions
        self.error = series.error
        self.start = series.start
        self.terms = tuple(series.parts)
        self._series = series

    def json(self) -> dict[str, Any]:
        found = super().json()
        found |= {
            "exact": self._sum_text(),
            "symbols": symbol_names(self.exact, self._series.symbol),
        }
        found["error"] = formula_text(self.error)
        if self.start is not None:
            found["error_from"] = number_text(self.start)
        checks = self._series.checks
        found["checks"] = [{"at": number_text(at), "ratio": f"{r:.6f}"} for at, r in checks]
        return found

    def text(self) -> str:
        if self.start is not None:
            reach = f"for every {self._series.symbol} ≥ {number_text(self.start)}"
            return f"{self._sum_text()} ± {formula_text(self.error)} {reach}"
        if self.error == 0:
            return self._sum_text()
        return f"{self._sum_text()} + O({formula_text(self.error.expr)})"

    def latex(self) -> str:
        from symbolic.render.formula import latex

        terms = " + ".join(map(latex, self.terms)).replace("+ -", "-") or "0"
        if self.start is not None:
            return rf"{terms} \pm {latex(self.error)}"
        return terms if self.error == 0 else rf"{terms} + O\left({latex(self.error.expr)}\right)"

    def _sum_text(self) -> str:
        return " + ".join(map(formula_text, self.terms)).replace("+ -", "- ") or "0"


class Expanded(Results):
    """`mean` and `variance`; `scale`, and `limit_cdf` of the payoff divided by it; and that law's
    `limit_mean` and `limit_variance`. `notes` says why any of these is missing.

    `conditions` are what a size must meet besides being large, such as being even.

    If the chance of stopping is linear in the round, the limits are proved, and `mean_rate`,
    `variance_rate` and `cdf_rate` bound the distance from each.

    `expansions` and `theorems` are for other parts of the package, and may change.
    """

    def __getstate__(self) -> dict[str, Any]:
        """The planner's answer, which only a report reads, is left behind."""
        return {key: each for key, each in vars(self).items() if key != "expansions"}

    def __init__(self, expansions: Answer, prove: bool = False) -> None:
        facts = expansions.facts
        self.conditions = tuple(dict.fromkeys(c for fact in facts.values() for c in _where(fact)))
        results: dict[str, Result] = {
            name.removesuffix("_series"): Expansion(fact)
            for name, fact in facts.items()
            if name.endswith("_series")
        }
        if "limit_law" in facts:
            results |= _law_results(facts["limit_law"])
        claims, self.theorems = _proved(expansions) if prove else ({}, {})
        for name, theorem in self.theorems.items():
            if name.endswith("_rate"):
                results[name] = _rate(claims[name].value, theorem)
            elif name in results:
                results[name] = _with_theorem(results[name], theorem)
        super().__init__(results)
        self.expansions = expansions
        self.notes = expansions.notes

    def json(self) -> dict[str, Any]:
        return super().json() | ({"notes": list(self.notes)} if self.notes else {})

    def text(self) -> str:
        width = max(map(len, self))
        lines = [
            f"{name:<{width}}  {result!r}" + (f"  {result.note}" if result.note else "")
            for name, result in self.items()
        ]
        if self.conditions:
            lines.append(f"{'where':<{width}}  {', '.join(map(formula_text, self.conditions))}")
        return "\n".join([*lines, *self.notes])


def _proved(expansions: Answer) -> tuple[Mapping[str, Fact], dict[str, Proof]]:
    from symbolic.prove.certify import Certifier

    try:
        claims = rates(expansions)
    except Declined:
        return {}, {}
    return claims.facts, Certifier(claims).all()[0]


def _with_theorem(result: Result, theorem: Proof) -> Result:
    proved = copy(result)
    proved.status, proved.theorem, proved.cites = (
        Status.PROVED,
        theorem,
        tuple(sorted(theorem.cites)),
    )
    return proved


def _rate(claim: Approach, theorem: Proof) -> Result:
    def plain(part: Term | None) -> sympy.Basic:
        return _plain(to_sympy(ZERO if part is None else part))

    centred = (sympy.Symbol(claim.of) - plain(claim.centre)) / plain(claim.scale)
    value = sympy.Function("cdf")(plain(claim.point)) if claim.of == "cdf" else centred
    conditions = tuple(map(plain, claim.guards))
    value, limit, *where = map(formula_text, (value, plain(claim.limit), *conditions))
    note = f"bounds the distance of {value} from {limit}, where {', '.join(where)}"
    found = Result(
        Status.COMPUTED,
        plain(claim.error),
        note=note,
        conditions=conditions,
        extra=_listed(conditions),
    )
    return _with_theorem(found, theorem)


def _plain(expr: sympy.Basic) -> sympy.Basic:
    """In symbols without assumptions, to equal the user's own."""
    return expr.xreplace(
        {each: sympy.Symbol(each.name) for each in expr.free_symbols if each.assumptions0 != PLAIN}
    )


def _where(fact: Fact) -> Conditions:
    return tuple(map(_plain, fact.where))


def _listed(conditions: Conditions) -> dict[str, Any]:
    return {"conditions": list(map(formula_text, conditions))}


def _law_results(fact: Fact) -> dict[str, Result]:
    law: LimitLaw = fact.value
    where = _listed(_where(fact))
    status = Status.CONJECTURED if fact.guessed else Status.COMPUTED

    def computed(value: sympy.Expr, **more: Any) -> Result:
        return Result(status, _plain(value), **{"extra": where, **more})

    def cdf(of: LimitLaw) -> Result:
        is_whole = of.cdf.has(sympy.Piecewise) or of.support[0].is_infinite
        note = f"{of.name} law" + (
            "" if is_whole else f", for {of.x} ≥ {formula_text(of.support[0])}"
        )
        extra = {"name": of.name, "support": list(map(formula_text, of.support))} | where
        return computed(of.cdf, note=note, chains=fact.working if of is law else (), extra=extra)

    results = {
        "scale": computed(law.scale),
        "limit_cdf": cdf(law),
        "limit_mean": computed(law.mean),
        "limit_variance": computed(law.variance),
    }
    if law.centred is not None:
        results["centre"] = computed(law.centred.centre)
        results["centred_scale"] = computed(law.centred.scale)
        results["centred_cdf"] = cdf(law.centred)
    return results


def expand(
    game: GameLike,
    symbol: str | Sequence[str],
    parameters: Mapping[str, Any] | None = None,
    /,
    *,
    terms: int = 3,
    policy: str | None = None,
    prove: bool = True,
    **more_parameters: Any,
) -> Expanded:
    """The first `terms` non-zero terms of the mean and the variance as `symbol` grows, and the
    limit law. The game's other parameters keep their defaults, or are set as in `solve`. If
    `symbol` lists several names, the first grows and the others stay symbolic.

    >>> expand("mlynar", "n", terms=2).mean
    sqrt(2)*sqrt(pi)*sqrt(n)/2 - 1/3
    """
    if type(terms) is not int or not 1 <= terms <= MOST_TERMS:
        raise BadInput(f"the number of terms must be a whole number from 1 to {MOST_TERMS}")
    game = load_game(game)
    symbols = symbol if isinstance(symbol, list | tuple) and symbol else [symbol]
    found = dict(growing_values(game, each, parameters, more_parameters) for each in symbols)
    values = next(iter(found.values()))
    return Expanded(derive_expansions(game.compile(policy), values, [*found], terms), prove)
