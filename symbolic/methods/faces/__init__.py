"""Throws of many dice, taken face by face and never listed."""
