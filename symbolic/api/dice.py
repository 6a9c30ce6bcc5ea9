"""`dice`: how a piece of notation is read, and the law of what it rolls."""

import re
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from symbolic.api.laws import PayoffLaw
from symbolic.api.results import Result, Results
from symbolic.core.dice import Die
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.notation import parse_notation
from symbolic.engine.solved import Law

if TYPE_CHECKING:
    from symbolic.api.sweeps import Comparison

LISTED = 2000
LISTED_EXPLODING = 40


class Distribution(Results):
    """`mean` and `variance`, the `reading` in words, and the `law` where it has a first value."""

    def __init__(self, reading: str, mean: Result, variance: Result, law: PayoffLaw | str) -> None:
        super().__init__({"mean": mean, "variance": variance})
        self.reading = reading
        self.law = law if isinstance(law, PayoffLaw) else None
        self._no_law = law

    def json(self) -> dict[str, Any]:
        found = {"reading": self.reading, **super().json()}
        if self.law is None:
            return found | {"law": None, "unknown": {"law": self._no_law}}
        return found | {"law": self.law.json()}

    def text(self) -> str:
        law = self.law.text() if self.law is not None else f"The law is not listed: {self._no_law}"
        return f"reading   {self.reading}\n{super().text()}\n{law}"


def dice(notation: str) -> Distribution:
    """The distribution of dice notation such as `4d6kh3 + 2`.

    >>> dice("4d6kh3").mean
    15869/1296
    """
    if not isinstance(notation, str):
        raise BadInput("dice notation is text", 'Write dice("2d6").')
    read = parse_notation(notation)
    if not read.explodes:
        return _finite(read.reading(), read.die())
    from symbolic.api.solve import solve

    solution = solve(f"@game\ndef dice():\n    return roll({notation!r})\n", prove=False)
    law: PayoffLaw | str
    try:
        law = PayoffLaw(solution.solved.law(LISTED_EXPLODING))
    except NoAnswer as error:
        law = error.cause
    return Distribution(read.reading(), solution["value"], solution["variance"], law)


def compare_dice(*notations: str) -> "Comparison":
    """The means, variances and laws of several notations, in one table.

    >>> [row.results["variance"].fraction for row in compare_dice("2d6", "1d12")]
    [Fraction(35, 6), Fraction(143, 12)]
    """
    from symbolic.api.sweeps import Comparison, Entry

    found = {each: dice(each) for each in notations}
    return Comparison(Entry(name, {}, dict(each), each.law) for name, each in found.items())


def notations(words: list[str]) -> list[str]:
    """The words of a command line. A new notation starts where dice follow dice without a sign."""
    found = words[:1]
    for word in words[1:]:
        is_new = re.match(r"\s*\d*[dDW][\d%F{]", word) and re.search(
            r"[dDW].*[^-+*×x,{(.\s−]\s*$", found[-1]
        )
        found += [word if is_new else f"{found.pop()} {word}"]
    return found


def _finite(reading: str, die: Die) -> Distribution:
    outcomes = die.outcomes()
    mean, square = (Fraction(sum(w * x**k for x, w in outcomes), die.total) for k in (1, 2))
    chances = tuple((Fraction(x), Fraction(w, die.total)) for x, w in outcomes[:LISTED])
    rest = Fraction(sum(w for _, w in outcomes[LISTED:]), die.total)
    law = PayoffLaw(Law(chances, rest))
    return Distribution(reading, Result.of(mean), Result.of(square - mean**2), law)
