"""Tactics for equations and inequalities."""
