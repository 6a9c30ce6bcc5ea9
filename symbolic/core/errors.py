"""The failures that a user can meet. Each has an exit status, a cause and, where known, a cure."""

from collections.abc import Mapping
from typing import ClassVar


def printable(line: str) -> str:
    """The line with its control characters spelt out, so that none can act on a terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line.expandtabs())


class DiceproofError(Exception):
    """A failure that is reported as one message, without a traceback."""

    exit_status: ClassVar[int]

    def __init__(
        self,
        cause: str,
        cure: str = "",
        *,
        file: str | None = None,
        line: int | None = None,
        reasons: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.cure = cure
        self.file = file
        self.line = line
        self.reasons = dict(reasons or {})
        """Why each method that was tried did not apply, by its name."""

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))
        text = f"{place}: {self.cause}" if place else self.cause
        text = f"{text.removesuffix('.')}. {self.cure}" if self.cure else text
        return "\n".join(map(printable, text.split("\n")))


class FalseClaim(DiceproofError):
    """A claim or a certificate is well formed, but false."""

    exit_status = 1


class BadInput(DiceproofError):
    """A game, an option, a policy, a claim or a certificate is malformed."""

    exit_status = 2


class NoAnswer(DiceproofError):
    """The input is well formed, but has no finite value or is beyond the methods."""

    exit_status = 3


class LimitReached(NoAnswer):
    """The work would pass one of the adjustable limits."""


class Declined(NoAnswer):
    """A method does not apply, or has spent its allowance. Another method may still answer."""


class InternalError(Exception):
    """Two parts of this package disagree, so one has a bug. No handler may catch this."""
