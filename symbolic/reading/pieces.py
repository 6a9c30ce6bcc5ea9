"""The names that a game imports. Inside a game the compiler reads them; they are never run."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeVar, overload

from symbolic.core.dice import Die
from symbolic.core.errors import BadInput
from symbolic.core.notation import parse_notation
from symbolic.core.operations import make_die
from symbolic.frontend.importing import exact_value
from symbolic.reading.capture import capture
from symbolic.reading.game import Game

T = TypeVar("T")
Rules = Callable[..., Any]


@overload
def game(function: Rules, /) -> Game: ...
@overload
def game(*, goal: Literal["max", "min"] = "max") -> Callable[[Rules], Game]: ...
def game(function: Rules | None = None, /, *, goal: str = "max") -> Game | Callable[[Rules], Game]:
    """Mark a function as a game. The player maximises, or minimises, the mean of its result.

    >>> source = "@game(goal='min')\\ndef lowest(): return choose(pool(2, d(6)))"
    >>> solve(source).value
    91/36
    """
    if goal not in ("max", "min") or not (function is None or callable(function)):
        raise BadInput('@game takes only goal="max" or goal="min"')

    def decorate(rules: Rules) -> Game:
        return Game(lambda: capture(rules, goal), rules.__code__.co_filename)

    return decorate if function is None else decorate(function)


def d(faces: Any) -> Die | str:
    """A die: `d(6)`, `d([1, 2, 0, 4])`, `d({1: 2, 6: 1})` or `d("4d6kh3")`.

    >>> solve("@game\\ndef g(): return roll(d([0, 0, 9]))").value
    3
    """
    if isinstance(faces, str) and parse_notation(faces).explodes:
        return faces
    return make_die(exact_value(faces, "a die"))


def roll(die: Die | str) -> Any:
    """One outcome of a die.

    >>> solve("@game\\ndef g(): return roll(d(6))").value
    7/2
    """
    raise _outside("roll")


def pool(count: int, die: Die | str) -> tuple[Any, ...]:
    """The outcomes of `count` dice, ascending.

    >>> solve("@game\\ndef g(): return pool(2, d(6))[-1]").value
    161/36
    """
    raise _outside("pool")


def flip(p: Any) -> bool:
    """True with probability `p`.

    >>> solve("@game\\ndef g(): return flip(1 / 3)").value
    1/3
    """
    raise _outside("flip")


def choose(options: Iterable[T], *, opponent: bool = False) -> T:
    """The option that the player picks, or the opponent if `opponent` is true.

    >>> solve("@game\\ndef g(): return choose([3, roll(d(6))])").value
    4
    """
    raise _outside("choose")


def _outside(name: str) -> BadInput:
    cure = "Use it in a function marked @game, and pass that to solve() or simulate()."
    return BadInput(f"{name}() has a meaning only inside a game", cure)
