"""Standard output and error that may be closed, full, or unable to show a sign."""

import codecs
import io
import os
import sys
import unicodedata
from collections.abc import Callable
from typing import Any, TextIO

_SPELLINGS = {
    "≥": ">=", "≤": "<=", "≠": "!=", "≈": "~", "±": "+/-", "∈": "in", "∞": "inf", "⊢": "|-",
    "→": "->", "←": "<-", "↔": "<->", "⟺": "<=>", "−": "-", "–": "-", "‐": "-", "—": "--",
    "·": "*", "⋅": "*", "×": "x", "⁄": "/", "√": "sqrt ", "∑": "sum", "∏": "product",
    "█": "#",
    "⌊": "floor(", "⌋": ")", "⌈": "ceil(", "⌉": ")", "“": '"', "”": '"', "‘": "'", "’": "'",
}  # fmt: skip


class Unwritable(Exception):
    """Standard output takes no more. It is no OSError, which typer would turn into status 1."""

    def __init__(self, reason: str | None, reader_left: bool = False) -> None:
        super().__init__(reason)
        self.reader_left = reader_left


def spelt(sign: str) -> str:
    """A character in ASCII: `>=` for ≥, `^2` for ², `pi` for π, `r` for ř."""
    kind, name = unicodedata.decomposition(sign), unicodedata.name(sign, "")
    if name.startswith(("GREEK SMALL LETTER", "GREEK CAPITAL LETTER")) and not kind:
        return name.split()[-1].lower() if sign.islower() else name.split()[-1].title()
    parts = (
        part for part in unicodedata.normalize("NFKD", sign) if not unicodedata.combining(part)
    )
    plain = "^" * kind.startswith("<super>") + "".join(_SPELLINGS.get(p, p) for p in parts)
    plain = _SPELLINGS.get(sign, plain)
    return plain if plain.isascii() else ascii(sign)[1:-1]


def _respell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError), "these streams are only written"
    return "".join(map(spelt, error.object[error.start : error.end])), error.end


class _Stream(io.TextIOWrapper):
    """After a failure it writes to nowhere. Only standard output reports the failure."""

    def __init__(self, stream: TextIO, reports: bool) -> None:
        eager = not reports or stream.isatty()
        super().__init__(stream.buffer, stream.encoding, "diceproof", line_buffering=eager)
        self._reports = reports

    def write(self, text: str) -> int:
        self._guarded(super().write, text)
        return len(text)

    def flush(self) -> None:
        self._guarded(super().flush)

    def _guarded(self, action: Callable[..., object], *arguments: Any) -> None:
        try:
            action(*arguments)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if self._reports:
                raise Unwritable(error.strerror, isinstance(error, BrokenPipeError)) from None


def prepare_streams() -> None:
    """From now on a failure to print raises `Unwritable`. Python has None for a closed stream."""
    codecs.register_error("diceproof", _respell)
    sys.stderr = _Stream(sys.stderr, reports=False) if sys.stderr else io.StringIO()
    if not sys.stdout:
        raise Unwritable("standard output is closed")
    sys.stdout = _Stream(sys.stdout, reports=True)
