"""Exact mathematics for dice games.

The names in `__all__` are the public API. Each is imported on first use, so that a program pays
only for what it needs, and a certificate is checked without sympy.
"""

from typing import TYPE_CHECKING

from symbolic.lazy import lazily

if TYPE_CHECKING:
    from symbolic.api.writing import choose, d, flip, game, pool, roll  # noqa: F401

_HOMES = {
    "choose": "api.writing",
    "d": "api.writing",
    "flip": "api.writing",
    "game": "api.writing",
    "pool": "api.writing",
    "roll": "api.writing",
    "Game": "api.writing",
    "load_game": "api.libraries",
    "solve": "api.solve",
    "sweep": "api.sweeps",
    "derive": "api.derive",
    "expand": "api.expand",
    "verify": "api.verify",
    "verify_libraries": "api.agreement",
    "simulate": "api.simulate",
    "random_variable": "api.bridges",
    "scipy_distribution": "api.bridges",
    "check": "api.check",
    "report": "api.report",
    "to_coq": "api.export",
    "to_prism": "api.export",
    "dice": "api.dice",
    "compare_dice": "api.dice",
    "Result": "api.results",
    "Status": "api.results",
    "Enclosure": "api.results",
    "Limits": "core.limits",
    "using": "core.limits",
    "DiceproofError": "core.errors",
    "BadInput": "core.errors",
    "FalseClaim": "core.errors",
    "NoAnswer": "core.errors",
    "LimitReached": "core.errors",
}

__all__ = list(_HOMES)
__getattr__, __dir__ = lazily(__name__, _HOMES)
