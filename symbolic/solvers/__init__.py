"""Exact values and strategies, enclosures and fast paths."""
