"""How much work each task may take, in the meter's units. A million is roughly a second."""

METHOD = 12_000_000
"""One method's search for the formulas of a game."""
RECOGNITION = 6_000_000
"""Telling whether a game is a counter."""
SMALL_GAME = 2_000_000
"""Solving a game at one small size, or finding its variance there."""
GUESS = 5_000_000
"""All the sizes from which a formula is guessed."""
COMPARISON = 6_000_000
"""Holding one formula against the solver at one size."""
PROOF_ALGEBRA = 15_000_000
"""The algebra that guides the search for one proof."""
SIMULATION = 8_000_000
"""The simulation in a report."""
