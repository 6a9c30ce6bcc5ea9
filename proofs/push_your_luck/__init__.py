"""Push your luck: when to stop and what the game is worth, with any die and with ten faces."""

from symbolic.proving import lazily

THEOREMS = (
    "step_eq",
    "gain_eq",
    "cap_excessive",
    "going_on_bounds",
    "going_on_eq",
    "stop_optimal_iff",
    "value_eq_res",
    "tie_at_threshold",
    "random_value_eq",
    "value_eq_sum",
    "value_eq",
    "threshold_optimal",
    "next_threshold_optimal",
    "other_thresholds_lt",
    "random_play_eq",
)
__all__ = list(THEOREMS)
__getattr__, __dir__ = lazily(__name__, dict.fromkeys(__all__, "stopping"))
