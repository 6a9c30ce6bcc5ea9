"""Expansions, limit laws and guaranteed digits."""
