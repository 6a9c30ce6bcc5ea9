"""Tactics for finite sums and products."""
