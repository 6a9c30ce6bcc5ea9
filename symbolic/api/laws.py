"""The law of a payoff, as users hold it."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from os import PathLike
from typing import Any, TypeVar

from symbolic.api.files import chart_kind, write_atomically
from symbolic.api.plots import law_panel, plot
from symbolic.api.results import Result, Status
from symbolic.core.numbers import Number, number_text
from symbolic.engine.solved import Law
from symbolic.render.columns import aligned
from symbolic.render.decimals import abridged

Outcome = TypeVar("Outcome")
BAR = 30


def percent(span: tuple[Number, Number]) -> str:
    """A chance between these bounds. One that is neither 0 nor 1 never looks like either."""

    def text(chance: Number) -> str:
        hundredths = round(chance * 10_000)
        if chance not in (0, 1) and hundredths in (0, 10_000):
            return "<0.01%" if not hundredths else ">99.99%"
        return f"{hundredths // 100}.{hundredths % 100:02}%"

    low, high = map(text, span)
    if (low, high) in (("0.00%", "<0.01%"), (">99.99%", "100.00%")):
        low = high = high if low == "0.00%" else low
    return f"{low:>7}" if low == high else f"{low} to {high}"


def chance_rows(listed: Sequence[tuple[str, Result]]) -> list[tuple[str, ...]]:
    """Each outcome with its chance as a percentage, as a bar, and in full."""
    top = max((each.span[1] for _, each in listed), default=0) or 1
    return [
        (name, percent(each.span), "█" * round(BAR * each.span[0] / top), each.text())
        for name, each in listed
    ]


def save_chart(path: str | PathLike[str], panel: Any) -> None:
    from symbolic.render.figures import image

    write_atomically(path, image([panel], chart_kind(path)))


class Chances(Mapping[Outcome, Any]):
    """`results` has each listed outcome's chance, and `rest` is the mass of the others."""

    results: dict[Outcome, Result]
    _rest: Result

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    @property
    def rest(self) -> Any:
        return self._rest.plain


class PayoffLaw(Chances[Fraction]):
    """Each listed payoff's chance, in ascending order. `rest` is the mass of those not listed.

    A chance is a sympy number, or an `Enclosure`. `results` has each with its status.
    """

    def __init__(self, law: Law, digits: int | None = None, note: str = "") -> None:
        self.results = {x: Result.of(chance).with_digits(digits) for x, chance in law.chances}
        self._rest = Result.of(law.rest).with_digits(digits)
        self._law = law
        self.note = note

    def __getitem__(self, payoff: Any) -> Any:
        return self.results[Fraction(payoff)].plain

    @property
    def status(self) -> Status:
        statuses = {result.status for result in (self._rest, *self.results.values())}
        return Status.ENCLOSED if Status.ENCLOSED in statuses else Status.COMPUTED

    def json(self) -> dict[str, Any]:
        values = [{"value": number_text(x), "chance": p.json()} for x, p in self.results.items()]
        found = {"status": str(self.status), "values": values, "rest": self._rest.json()}
        return found | ({"note": self.note} if self.note else {})

    def text(self) -> str:
        listed = [(abridged(x), chance) for x, chance in self.results.items()]
        listed += [("others", self._rest)] * (self._rest.fraction != 0)
        tails = [*self.at_least(list(self)), ""]
        rows = [
            (*row[:2], tail, *row[2:])
            for row, tail in zip(chance_rows(listed), tails, strict=False)
        ]
        return aligned([("payoff", "chance", "at least", "", ""), *rows])

    def at_least(self, payoffs: Sequence[Fraction]) -> list[str]:
        """The chance of each payoff or more. The payoffs that are not listed may lie anywhere."""
        spans = [self.results[x].span if x in self.results else (0, 0) for x in reversed(payoffs)]
        sums = accumulate(spans, lambda a, b: (a[0] + b[0], a[1] + b[1]))
        unlisted = self._rest.span[1]
        return [percent((low, min(high + unlisted, 1))) for low, high in sums][::-1]

    def save(self, path: str | PathLike[str]) -> None:
        """Draw the chances to a file."""
        save_chart(path, law_panel(self._law))

    def plot(self, axes: Any = None) -> Any:
        """The chances, as a matplotlib figure."""
        return plot(law_panel(self._law), axes)

    def latex(self) -> str:
        from symbolic.render.formula import number_latex

        rows = [f"{number_latex(x)} & {chance.latex()}" for x, chance in self.results.items()]
        rows += [rf"\text{{others}} & {self._rest.latex()}"] * (self._rest.fraction != 0)
        body = " \\\\[4pt]\n".join([r"\text{payoff} & \text{chance}", *rows])
        return f"\\begin{{array}}{{rl}}\n{body}\n\\end{{array}}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"

    def __repr__(self) -> str:
        return self.text()
