"""Tactics for the shape of a proof."""
