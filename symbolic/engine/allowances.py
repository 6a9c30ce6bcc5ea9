"""How much work each task may take, in the meter's units unless its name says otherwise."""

METHOD = 12_000_000
"""One method's search for the formulas of a game."""
RECOGNITION = 6_000_000
"""Telling whether a game is a counter."""
FAR_PLAY = 3_000_000
"""Playing on from one far state, to see whether a variable has no bound."""
SMALL_GAME = 3_000_000
"""Solving a game at one small size, or finding its variance there."""
LONG_PLAY = 1_000_000
"""Playing a game at one small size until nearly every play has ended."""
GUESS = 11_500_000
"""Guessing a formula. It is below `METHOD`, so that why a fit failed can still be told."""
GUESS_SIZES = 7_000_000
"""All the sizes from which a formula is guessed."""
COMPARISON = 6_000_000
"""Holding one formula against the solver at one size."""
PROOFS = (3_000_000, 6_000_000)
"""The search for the proof of one formula, and for those of all the formulas of a game."""
PROOFS_BY_RULE = {
    "stopping_law": (1_200_000, 3_500_000),
    "linear_chance": (2_000_000, 3_000_000),
    "renewal": (6_000_000, 9_000_000),
    "surplus": (8_000_000, 11_000_000),
}
"""The same, for proofs that are short if they are found at all, or that follow a fixed plan."""
PROOF_ALGEBRA = 15_000_000
"""The algebra that guides the search for one proof."""
SHORTER_FORM = 1_500_000
"""The search for the shortest form of a formula, and for the proof that it is the same."""
SIMULATION = 8_000_000
"""The simulation in a report."""

FIRST_THROWS = 300_000
"""Looking for a throw of many dice among the first states of a game."""
THROWS_PER_STATE = 4
"""Taking a game face by face, for each state that the limit allows. Exploding dice get a third."""
ORBITS_PER_STATE = 10
"""Listing a game up to renaming, for each state that the limit allows."""
BEFORE_ARRAYS = 400_000
"""Listing more states one by one, once they are too many for a proof."""
MOMENTS = 2_500_000
"""Carrying the moments of affine variables through a game."""

CLAIM_FIRST_SIZE = 30_000_000
"""Solving a game to test a claim, until one size has been solved."""
CLAIM_SIZE = 4_000_000
"""Solving it at each size after that."""
CLAIM_SLOW_SIZE = 400_000
"""Past a size that took more, closed forms are tried before the solver."""
CLAIM_FORMULAS = 20_000_000
"""All the methods' search for the formulas of one range of sizes."""
CLAIM_ALGEBRA = 30_000_000
"""Deciding a claim from formulas or expansions, with the search for those."""
CLAIM_TEST = 70_000_000
"""Testing a claim at one size, with all that this calls for."""
CLAIM_RUN = 2_000_000
"""The sizes in a row that are tested first."""
CLAIM_REMAINDERS = 2_000_000
"""The sizes in a row that are tested past each constant."""
CLAIM_BISECTION = 5_000_000
"""Moving a counterexample to a smaller size."""
CLAIM_LIMIT = 15_000_000
"""The terms of a limit, if the game cannot be taken far."""
CLAIM_PROOF = 5_000_000
"""The search for the proof of a claim, with the formulas that it needs."""
CLAIM_PROOF_STEP = 700_000
"""One step of that, from the formulas to the claim."""

PROVABLE_STATES = 20_000
"""The states of a table that the kernel is asked to check. A game with no more is solved as it is
written, since a proof needs them all."""
FIGURE = 4_000_000
"""Listing the law of a game at a few sizes, to draw it."""
