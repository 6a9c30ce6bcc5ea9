"""The laws of probability as users call them. The engine finds what premises it can."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.kernel.games import Play
from symbolic.kernel.terms import INTEGER, REAL, Like, Term, make, variable
from symbolic.prove.games.stopping import Function, Payoff, Rounds
from symbolic.prove.logic.steps import Fact, Proof
from symbolic.reading.game import Game

if TYPE_CHECKING:
    from symbolic.prove.payoff_sources import Source
    from symbolic.prove.probability import Laws


def markov(payoff: Payoff, level: Like, *known: Fact | Rounds) -> Proof:
    """Markov's inequality, for a payoff that is never negative.

    >>> G = payoff("coupons", n=3)
    >>> markov(G, x).conclusion is implies(x > 0, G.probability(lambda y: y >= x) <= G.mean / x)
    True
    """
    return _laws(payoff, known).markov(level)


def chebyshev(payoff: Payoff, distance: Like, *known: Fact | Rounds) -> Proof:
    """Chebyshev's inequality: 0 < distance → P(|payoff − mean| ≥ distance) ≤ variance/distance².

    >>> chebyshev(payoff("mlynar", n=n), x).hypotheses
    (1 <= n,)
    """
    return _laws(payoff, known).chebyshev(distance)


def variance_nonneg(payoff: Payoff, *known: Fact | Rounds) -> Proof:
    """The variance is not negative.

    >>> variance_nonneg(payoff("mlynar", n=n))
    1 <= n |- 0 <= variance[game(n=n)]
    """
    return _laws(payoff, known).variance_nonneg()


def mean_nonneg(payoff: Payoff, *known: Fact | Rounds) -> Proof:
    """The mean of a payoff that is never negative is not negative.

    >>> mean_nonneg(payoff("mlynar", n=n))
    1 <= n |- 0 <= value[game(n=n)]
    """
    return _laws(payoff, known).mean_nonneg()


def moment_inequality(payoff: Payoff, order: int, *known: Fact | Rounds) -> Proof:
    """moment(order + 1)² ≤ moment(order)·moment(order + 2). An odd order needs a payoff ≥ 0.

    >>> G = payoff("coupons", n=3)
    >>> moment_inequality(G, 1).conclusion is (G.moment(2) ** 2 <= G.mean * G.moment(3))
    True
    """
    if type(order) is not int or order < 0:
        raise BadInput("the order of a moment is a whole number, at least 0")
    return _laws(payoff, known).moment_inequality(order)


def linearity(payoff: Payoff, function: Function, *known: Fact | Rounds) -> Proof:
    """The mean of a function of the payoff, multiplied out and taken term by term.

    >>> linearity(payoff("coupons", n=3), lambda y: 2 * y + 1)
    |- expectation[game(n=3)](x => 2*x + 1) = 2*value[game(n=3)] + 1
    """
    return _laws(payoff, known).linearity(function)


def monotonicity(payoff: Payoff, low: Function, high: Function, *known: Fact | Rounds) -> Proof:
    """The mean of `low` is at most that of `high`, if that is so at every payoff that can occur.

    >>> monotonicity(payoff("coupons", n=3), lambda y: y, lambda y: 2 * y)
    |- expectation[game(n=3)](x => x) <= expectation[game(n=3)](x => 2*x)
    """
    return _laws(payoff, known).monotonicity(low, high)


def tail_chance(payoff: Payoff, level: Like, *known: Fact | Rounds) -> Proof:
    """P(payoff ≥ level) = 1 − cdf(level) + pmf(level), and 0 ≤ pmf(level).

    >>> G = payoff("coupons", n=3)
    >>> arith(1 - G.cdf(9) <= G.mean / 9, markov(G, 9), tail_chance(G, 9))
    |- 1 - cdf[game(n=3)](9) <= value[game(n=3)]/9
    """
    return _laws(payoff, known).tail_chance(level)


def as_expectation(quantity: Term, *known: Fact | Rounds) -> Proof:
    """A mean, a variance, a pmf or a cdf, in terms of `expect`.

    >>> as_expectation(payoff("coupons", n=3).cdf(4))
    |- cdf[game(n=3)](4) = expectation[game(n=3)](x => if x <= 4 then 1 else 0)
    """
    if not isinstance(quantity, Term) or quantity.op != "game" or quantity.sort is not REAL:
        raise BadInput(f"{quantity!r} is not a quantity of a game", "Give one such as G.variance")
    about = quantity.data
    parameters = quantity.args[: len(about.parameters)]
    mean = make("game", *parameters, data=replace(about, quantity="value"))
    return _laws(Payoff(mean), known).as_expectation(quantity)


def _laws(payoff: Payoff, known: tuple[Fact | Rounds, ...]) -> Laws:
    from symbolic.prove.probability import Laws

    if not isinstance(payoff, Payoff):
        raise BadInput(f"{payoff!r} is not a payoff", "Give what `payoff(game, ...)` returns")
    return Laws(payoff, *known, more=partial(_sources, payoff.mean))


def _sources(game: Term) -> Iterator[Source]:
    """What `solve` and then `derive` find, for the game with a symbol for each open parameter."""
    play = Play.of(game)
    if play.start:
        return
    defaults = play.program.defaults
    arguments = (
        value
        if value.op == "number"
        else variable(name, INTEGER if isinstance(defaults[name], int) else REAL)
        for name, value in play.arguments.items()
    )
    general = make("game", *arguments, data=game.data)
    for find in (_derived,) if general.free else (_solved, _derived):
        if (source := find(general)) and source.serves(game):
            yield source


@lru_cache(maxsize=16)
def _solved(game: Term) -> Source | None:
    from symbolic.engine.planner import Problem, answer
    from symbolic.methods.table import METHODS
    from symbolic.prove.certify import Certifier
    from symbolic.prove.payoff_sources import ByFormulas, ByTable

    with suppress(NoAnswer):
        found = answer(Problem(*_compiled(game)), "value", METHODS)
        certifier = Certifier(found, game)
        proof = certifier.certify(found.facts["value"])
        return ByTable(*proof.args) if proof.rule == "finite_game" else ByFormulas(certifier)
    return None


@lru_cache(maxsize=16)
def _derived(game: Term) -> Source | None:
    from symbolic.methods.formulas import derive_formulas
    from symbolic.prove.certify import Certifier
    from symbolic.prove.payoff_sources import ByFormulas

    symbols = [name for name, value in Play.of(game).arguments.items() if value.free]
    with suppress(NoAnswer):
        return ByFormulas(Certifier(derive_formulas(*_compiled(game), symbols), game))
    return None


def _compiled(game: Term) -> tuple[Program, Mapping[str, Value]]:
    loaded, arguments = Game.from_source(game.data.source), Play.of(game).arguments
    numbers = {name: value.data for name, value in arguments.items() if value.op == "number"}
    return loaded.compile(game.data.policy), loaded.bind(numbers)
