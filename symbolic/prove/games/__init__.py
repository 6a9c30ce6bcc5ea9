"""Tactics for the kernel's rules about games."""
