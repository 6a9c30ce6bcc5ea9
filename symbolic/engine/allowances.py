"""How much work each task may take, in the meter's units unless its name says otherwise."""

METHOD = 12_000_000
"""One method's search for the formulas of a game."""
RECOGNITION = 6_000_000
"""Telling whether a game is a counter."""
SMALL_GAME = 3_000_000
"""Solving a game at one small size, or finding its variance there."""
GUESS = 7_000_000
"""All the sizes from which a formula is guessed."""
COMPARISON = 6_000_000
"""Holding one formula against the solver at one size."""
PROOF_ALGEBRA = 15_000_000
"""The algebra that guides the search for one proof."""
SIMULATION = 8_000_000
"""The simulation in a report."""

CLAIM_SIZE = 5_000_000
"""Testing a claim at one size, or searching between two for the first that fails."""
CLAIM_FIRST_SIZE = 30_000_000
"""Solving a game for a claim, until some size has been solved."""
CLAIM_RUN = 2_000_000
"""All the consecutive sizes at which a claim is tested first."""
SLOW_LISTING = 100_000
"""After a size that took more, a claim's game is solved by its hazard rate if it has one."""

PROVABLE_STATES = 20_000
"""The states of a table that the kernel is asked to check. A game with no more is solved as it is
written, since a proof needs them all."""
