"""Symmetry: labels that a game only compares for equality, and lists whose order it never reads."""
