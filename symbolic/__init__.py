"""Exact mathematics for dice games.

The names in `__all__` are the public API. Each is imported on first use, so that a program pays
only for what it needs, and a certificate is checked without sympy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symbolic.language.pieces import choose, d, flip, game, pool, roll  # noqa: F401

_HOMES = {
    "choose": "language.pieces",
    "d": "language.pieces",
    "flip": "language.pieces",
    "game": "language.pieces",
    "pool": "language.pieces",
    "roll": "language.pieces",
    "Game": "language.game",
    "load_game": "api.libraries",
    "solve": "api.solve",
    "derive": "api.derive",
    "expand": "api.expand",
    "verify": "api.verify",
    "simulate": "api.simulate",
    "check": "api.check",
    "report": "api.report",
    "dice": "api.dice",
    "Result": "api.results",
    "Status": "api.results",
    "Enclosure": "api.results",
    "Limits": "language.limits",
    "using": "language.limits",
    "DiceproofError": "language.errors",
    "BadInput": "language.errors",
    "FalseClaim": "language.errors",
    "NoAnswer": "language.errors",
    "LimitReached": "language.errors",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
