"""The parameters of a game of which one is to vary."""

from collections.abc import Mapping
from typing import Any

from symbolic.core.errors import BadInput
from symbolic.core.ir import Value
from symbolic.core.numbers import Number
from symbolic.reading.game import Game


def growing_values(
    game: Game, symbol: object, mapped: Mapping[str, Any] | None, named: Mapping[str, Any]
) -> tuple[str, dict[str, Value]]:
    """The name of the parameter that varies, given as text or as a symbol, and every value."""
    name = symbol if isinstance(symbol, str) else getattr(symbol, "name", None)
    if not isinstance(name, str):
        raise BadInput("the symbol must be the name of a parameter", 'Give it as text, like "n".')
    if mapped is not None and not isinstance(mapped, Mapping):
        raise BadInput("parameters are given by name", "Write them like faces=12.")
    game.check_parameter(name)
    given = {**(mapped or {}), **named}
    if name in given:
        raise BadInput(f"`{name}` is both set and left symbolic", "Keep one of the two.")
    values = game.bind(given)
    if isinstance(values[name], bool) or not isinstance(values[name], Number):
        raise BadInput(f"`{name}` is not a number, so it cannot vary")
    return name, values
