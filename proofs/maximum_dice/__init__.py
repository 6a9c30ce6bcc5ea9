"""Maximum dice: the optimal value for up to nine dice. `many_dice` has results for hundreds."""

from symbolic.proving import lazily

THEOREMS = (
    *(f"value_eq_{dice}" for dice in range(1, 10)),
    *(f"any_subset_eq_{dice}" for dice in range(1, 5)),
)
__all__ = [*THEOREMS, "any_subset_eq", "value_eq"]
__getattr__, __dir__ = lazily(__name__, dict.fromkeys(__all__, "values"))
