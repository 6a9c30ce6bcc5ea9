"""Dice problems from the field, as game files. `SOURCES` credits each problem."""

THEOREMS: tuple[str, ...] = ()


def _conroy(problem: int) -> str:
    return f"Matthew Conroy, A Collection of Dice Problems (July 2022), problem {problem}"


SOURCES = {
    "birthday": _conroy(19),
    "blackjack": _conroy(74),
    "chow_robbins": "Chow and Robbins; its value is estimated in Finch, Mathematical Constants",
    "coupons": _conroy(9),
    "craps": _conroy(63),
    "double_or_nothing": "A traditional bet",
    "drop_dead": _conroy(66),
    "endless": "An example of a game without a value",
    "exploding": _conroy(41),
    "gambler": "Sutton and Barto, Reinforcement Learning, Example 4.3",
    "last_roll": _conroy(14),
    "no_repeat": _conroy(69),
    "paid_reroll": "A traditional puzzle",
    "pig": "Neller and Presser, UMAP Journal 25(1), 2004",
    "pig_turn": _conroy(68),
    "red_black": "OEIS A108884",
    "risk": "The battles of the board game Risk",
    "secretary": "The classical secretary problem",
    "solitaire_pig": "The traditional game of Pig, for one player",
    "st_petersburg": "The classical St Petersburg paradox",
    "threes": _conroy(67),
    "twice_running": _conroy(71),
    "yahtzee": _conroy(65),
}
