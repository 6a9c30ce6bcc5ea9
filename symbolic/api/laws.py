"""The law of a payoff, as users hold it."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from symbolic.api.plots import law_panel, plot
from symbolic.api.results import Result, Status
from symbolic.core.numbers import number_text
from symbolic.engine.solved import Law
from symbolic.render.columns import aligned


class PayoffLaw(Mapping[Fraction, Any]):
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

    def __iter__(self) -> Iterator[Fraction]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    @property
    def rest(self) -> Any:
        return self._rest.plain

    @property
    def status(self) -> Status:
        statuses = {result.status for result in (self._rest, *self.results.values())}
        return Status.ENCLOSED if Status.ENCLOSED in statuses else Status.COMPUTED

    def json(self) -> dict[str, Any]:
        values = [{"value": number_text(x), "chance": p.json()} for x, p in self.results.items()]
        found = {"status": str(self.status), "values": values, "rest": self._rest.json()}
        return found | ({"note": self.note} if self.note else {})

    def text(self) -> str:
        rows = [(number_text(x), chance.text()) for x, chance in self.results.items()]
        if self._rest.fraction != 0:
            rows.append(("others", self._rest.text()))
        return aligned([("payoff", "chance"), *rows])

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
