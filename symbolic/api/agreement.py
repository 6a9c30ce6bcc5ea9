"""`verify` with no game: every theorem of every library, checked numerically by mpmath.

Variables take up to 16 seeded instances that meet the hypotheses. A value comes from Bellman's
equation, iterated over more and more states until it settles, and a law from pushing the chances
forwards. Sums are taken term by term, and special functions from mpmath. A limit is extrapolated in
1/√n from n = 36 to 784, which gives about 15 digits.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from symbolic.api.libraries import libraries
from symbolic.api.verify import DEFAULT_DIGITS, check_test_digits
from symbolic.core.numbers import number_text
from symbolic.model import progress
from symbolic.render.columns import aligned
from symbolic.verification.instances import Agreement, agreement
from symbolic.verification.term_values import Meaning


@dataclass(frozen=True)
class LibraryCheck:
    """The agreement found for each theorem, by its library and its name."""

    theorems: Mapping[tuple[str, str], Agreement]

    @property
    def holds(self) -> bool:
        return all(found.counterexample is None for found in self.theorems.values())

    def __bool__(self) -> bool:
        return self.holds

    def json(self) -> dict[str, Any]:
        theorems = [
            {"library": library, "name": name} | _details(found)
            for (library, name), found in self.theorems.items()
        ]
        failed = next((each for each in theorems if each["holds"] is False), None)
        return {"holds": self.holds, "counterexample": failed, "theorems": theorems}

    def text(self) -> str:
        found = self.theorems.items()
        rows = [(".".join(key), str(each.instances), _outcome(each)) for key, each in found]
        outcomes = [_details(each)["holds"] for _, each in found]
        total = (
            f"{outcomes.count(True)} theorems agree, {outcomes.count(False)} disagree, "
            f"and {outcomes.count(None)} have no instance within reach."
        )
        return aligned([("theorem", "instances", "agreement"), *rows]) + "\n" + total

    def __repr__(self) -> str:
        return self.text()


def _details(found: Agreement) -> dict[str, Any]:
    if found.counterexample is not None:
        point = {name: number_text(at) for name, at in found.counterexample.items()}
        return {"holds": False, "instances": found.instances, "at": point}
    holds = True if found.instances else None
    return {"holds": holds, "instances": found.instances, "digits": found.digits}


def _outcome(found: Agreement) -> str:
    if found.counterexample is not None:
        point = ", ".join(f"{name} = {at}" for name, at in found.counterexample.items())
        return f"FALSE at {point}" if point else "FALSE"
    if not found.instances:
        return "not checked"
    return "holds" if found.digits is None else f"{found.digits} digits"


def verify_libraries(digits: int = DEFAULT_DIGITS) -> LibraryCheck:
    """Evaluate each theorem's statement at instances, without the solvers or the formulas.

    >>> verify_libraries(digits=15).holds
    True
    """
    check_test_digits(digits)
    listed = [
        (library, name, module)
        for library, module in libraries().items()
        for name in getattr(module, "THEOREMS", ())
    ]
    meaning, found = Meaning(digits), {}
    for done, (library, name, module) in enumerate(listed):
        progress.report("checking theorems", done, len(listed))
        theorem = getattr(module, name)
        found[library, name] = agreement(theorem.hypotheses, theorem.conclusion, meaning)
    return LibraryCheck(found)
