"""Test claims about a game numerically: users' claims, and the theorems of a library."""
