"""The law of a payoff, as users hold it."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from symbolic.api.results import Result, Status
from symbolic.language.numbers import number_text
from symbolic.render.columns import aligned
from symbolic.solvers.solved import Law


class PayoffLaw(Mapping[Fraction, Any]):
    """Each listed payoff's chance, in ascending order. `rest` is the mass of those not listed.

    A chance is a sympy number, or an `Enclosure`. `results` has each with its status.
    """

    def __init__(self, law: Law, digits: int | None = None, note: str = "") -> None:
        self.results = {x: Result.of(chance).with_digits(digits) for x, chance in law.chances}
        self._rest = Result.of(law.rest).with_digits(digits)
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

    def __repr__(self) -> str:
        return self.text()
