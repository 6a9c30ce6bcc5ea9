"""Derivations, figures and display."""
