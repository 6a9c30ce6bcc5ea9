"""g, h, Δ and d at given sizes, and the expansions of h and Δ, all from the game file."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from flint import arb

from symbolic.algebra.balls import amount, ball, bits_for, precision
from symbolic.algebra.bounds import Amount, Bounds
from symbolic.asymptotics import distance as gaps
from symbolic.asymptotics.enclosing import enclose
from symbolic.asymptotics.expansion import expand_counter
from symbolic.asymptotics.scaling import LARGE, Scaled, scale
from symbolic.asymptotics.series import Series
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.frontend.game import Game
from symbolic.methods.hazard.counter import recognise_counter
from symbolic.methods.hazard.solution import CounterSolved
from symbolic.methods.hazard.specialise import play_at
from symbolic.render.decimals import lower_text, upper_text

DIGITS = 30
DISTANCE_DIGITS = 6
TERMS = 4


@cache
def game() -> Game:
    return Game.from_file(Path(__file__).parent / "games" / "mlynar.py")


@cache
def scaled() -> Scaled:
    counter = recognise_counter(game().compile(), {"n": LARGE}, ("n",))
    if counter is None:
        raise NoAnswer("the bundled game is not a counter game")
    return scale(counter, counter.setting.symbols["n"])


def _digits(n: int) -> int:
    """Enough to leave DIGITS of Δ(n), which is about 1/√n of h(n)."""
    if type(n) is not int or n < 1:
        raise BadInput("n must be a whole number, at least 1")
    return DIGITS + n.bit_length() // 6


def law(n: int) -> CounterSolved:
    digits, play = _digits(n), play_at(scaled().counter, {scaled().size: n})
    if play is None:
        raise NoAnswer("the bundled game is not a counter game at this size")
    return CounterSolved(play, digits)


def mean(n: int) -> Amount:
    """g(n)."""
    return law(n).value


def ratio(n: int) -> Amount:
    """h(n)."""
    with precision(bits_for(_digits(n))):
        return amount(ball(mean(n)) / arb(n).sqrt())


def deficit(n: int) -> Amount:
    """Δ(n)."""
    with precision(bits_for(_digits(n))):
        return amount(enclose(ratio_series().terms[0][0]) - ball(ratio(n)))


@cache
def distance(n: int, digits: int = DISTANCE_DIGITS) -> Amount:
    """d(n). The time grows like the smaller of 10^(digits/2) and the fourth root of n."""
    _digits(n)
    return gaps.distance(scaled(), n, digits)


def scaled_distance(n: int) -> Amount:
    """√n·d(n)."""
    with precision(bits_for(DIGITS)):
        return amount(ball(distance(n)) * arb(n).sqrt())


@cache
def ratio_series() -> Series:
    series = expand_counter(game().compile(), game().bind({}), "n", TERMS).mean
    _, leading = series.terms[0]
    terms = tuple((coefficient, power - leading) for coefficient, power in series.terms)
    return replace(series, terms=terms, order=series.order - leading, chains=())


def deficit_series() -> Series:
    series = ratio_series()
    terms = tuple((-coefficient, power) for coefficient, power in series.terms[1:])
    return replace(series, terms=terms, omitted=series.omitted and -series.omitted)


def deficit_bounds(n: int) -> tuple[float, float]:
    """The expansion of Δ(n), less and plus the bound on its error, as floats for drawing."""
    series = deficit_series()
    centre, error = (part.subs(series.symbol, n) for part in (series.expr, series.error))
    return float(centre - error), float(centre + error)


def interval(value: Amount, digits: int) -> str:
    """Bounds as text, rounded outwards."""
    bounds = value if isinstance(value, Bounds) else Bounds(value, value)
    return f"[{lower_text(bounds.lower, digits)}, {upper_text(bounds.upper, digits)}]"
