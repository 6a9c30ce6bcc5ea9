"""Plain tables for the terminal."""

from collections.abc import Mapping, Sequence
from textwrap import indent


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """The rows as lines, with each column as wide as its widest cell."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def labelled(lines: Mapping[str, str]) -> str:
    """Each text that is not empty, beside its label."""
    return "\n".join(
        f"{name:<10}{indent(text, ' ' * 10)[10:]}" for name, text in lines.items() if text
    )
