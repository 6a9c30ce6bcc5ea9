"""Maximum dice: the optimal value for up to nine dice. `many_dice` has results for hundreds."""

from importlib import import_module
from typing import Any

THEOREMS = (
    *(f"value_eq_{dice}" for dice in range(1, 10)),
    *(f"any_subset_eq_{dice}" for dice in range(1, 5)),
)
__all__ = [*THEOREMS, "any_subset_eq", "value_eq"]


def __getattr__(name: str) -> Any:
    """Import the theorems when one is asked for, so that listing the library costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.values"), name)


def __dir__() -> list[str]:
    return sorted([*__all__, "THEOREMS"])
