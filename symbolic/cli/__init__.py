"""The diceproof command."""
