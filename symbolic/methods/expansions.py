"""The methods that expand a game's moments as its first symbol grows."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from symbolic.algebra.balls import Number
from symbolic.asymptotics import expansion
from symbolic.asymptotics.linear_facts import linear_facts
from symbolic.asymptotics.scaling import LARGE
from symbolic.core.errors import Declined, NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.planner import Problem, answer
from symbolic.engine.witnesses import Survival
from symbolic.methods.formulas import large_formulas
from symbolic.methods.hazard.confirmation import confirmed_counter
from symbolic.methods.hazard.evaluation import SizedCounter
from symbolic.methods.hazard.specialise import admits, play_at
from symbolic.methods.limit_laws import limit_law
from symbolic.methods.table import METHODS


def derive_expansions(
    program: Program, values: Mapping[str, Value], symbols: Sequence[str], terms: int
) -> Answer:
    """The first `terms` non-zero terms of the mean and the variance, and the limit law."""
    return with_limit_law(moment_expansions(Problem(program, values, tuple(symbols), terms=terms)))


def moment_expansions(problem: Problem) -> Answer:
    try:
        return answer(problem, "expansions", METHODS)
    except Declined as refusal:
        symbol, (first, *_, last) = problem.symbols[0], refusal.reasons.values()
        raise NoAnswer(
            f"the game has no expansion by these methods as {symbol} grows: {first}, and {last}. "
            "No limit is fitted, since one need not exist",
            f"Try `solve` at several values of {symbol}.",
            reasons=refusal.reasons,
        ) from None


def with_limit_law(found: Answer) -> Answer:
    """Expansions with their limit law, or with a note on why they have none."""
    try:
        law = _limit_law(found)
    except Declined as reason:
        return replace(found, notes=(*found.notes, f"No limit law is given: {reason}."))
    return replace(found, facts={**found.facts, law.quantity: law})


def _limit_law(found: Answer) -> Fact:
    formulas = found.facts["mean_series"].witness
    return limit_law(formulas) if isinstance(formulas, Answer) else expansion.hazard_law(found)


def rates(found: Answer) -> Answer:
    """The claims on the limits of these expansions. `Declined` if the rate is not linear."""
    if "limit_law" not in found.facts or not isinstance(found.witness, Survival):
        raise Declined("the game has no limit law from a hazard rate")
    facts = linear_facts(found.witness, found.facts["limit_law"].value)
    return replace(found, facts={fact.quantity: fact for fact in facts})


def hazard_rate(problem: Problem) -> Answer:
    """The chance that a round ends the game, once the size is large."""
    symbol, *others = problem.symbols
    if others:
        raise Declined("a hazard rate is expanded in one symbol only")
    found = confirmed_counter(problem.program, {**problem.values, symbol: LARGE}, (symbol,))
    if found is None:
        raise Declined(f"once {symbol} is large it is not a counter that stops by chance")
    where = expansion.lasting(found.setting.conditions, found.setting.symbols[symbol])
    meaning = f"the chance that round {found.round} ends the game, if it is reached"
    fact = Fact("hazard", found.hazard, where, meaning, witness=found)
    return Answer.of(found.setting, f"Round {found.round} has a hazard rate.", [fact])


def by_scaling(hazard: Answer) -> Answer:
    (witness, size), conditions = expansion.survival_of(hazard), hazard.setting.conditions

    @cache
    def play(at: int) -> SizedCounter | None:
        return play_at(witness, {size: at}) if admits(conditions, {size: at}) else None

    def truth(moment: Callable[[SizedCounter, int], Number], at: int, bits: int) -> Number | None:
        game = play(at)
        return None if game is None else moment(game, bits)

    truths = [partial(truth, moment) for moment in (SizedCounter.mean, SizedCounter.variance)]
    return _completed(expansion.on_scale(hazard, hazard.asked.terms, truths), hazard)


def by_first_rounds(hazard: Answer) -> Answer:
    return _completed(expansion.of_first_rounds(hazard, hazard.asked.terms), hazard)


def by_summing(hazard: Answer) -> Answer:
    """The closed forms around the large size at which the hazard rate was read."""
    found = by_closed_form(replace(hazard.asked, values=hazard.setting.values))
    facts = {name: replace(fact, witness=hazard.witness) for name, fact in found.facts.items()}
    return replace(found, facts=facts)


def by_closed_form(problem: Problem) -> Answer:
    """The witness of each expansion is the answer that has the formulas."""
    formulas = large_formulas(problem)
    try:
        found = expansion.of_closed_forms(formulas, problem.terms)
    except Declined as reason:
        raise Declined(f"the formula for its mean is not expanded: {reason.cause}") from None
    return replace(found, facts={k: replace(f, witness=formulas) for k, f in found.facts.items()})


def _completed(found: Answer, hazard: Answer) -> Answer:
    """Where the terms gave out, the closed form tells whether they are all that there is."""
    if unfinished := [name for name, fact in found.facts.items() if fact.value.is_open]:
        with suppress(Declined):
            closed = by_summing(hazard).facts
            exact = {n: f for n, f in closed.items() if n in unfinished and not f.guessed}
            return replace(found, facts={**found.facts, **exact})
    return found
