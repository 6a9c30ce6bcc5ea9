"""Push your luck: when to stop with any die, and what the game is worth with ten faces."""

from importlib import import_module
from typing import Any

THEOREMS = (
    "step_eq",
    "gain_eq",
    "stop_optimal_iff",
    "value_eq_res",
    "tie_at_threshold",
    "random_value_eq",
    "value_eq",
    "threshold_optimal",
    "next_threshold_optimal",
    "other_thresholds_lt",
    "random_play_eq",
)
__all__ = list(THEOREMS)


def __getattr__(name: str) -> Any:
    """Import the theorems when one is asked for, so that listing the library costs nothing."""
    if name not in THEOREMS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.stopping"), name)


def __dir__() -> list[str]:
    return sorted([*THEOREMS, "THEOREMS"])
