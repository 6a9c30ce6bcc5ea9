"""The results that users hold. Each carries one status."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from symbolic.algebra.bounds import Amount, Bounds
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.numbers import number_text
from symbolic.render.decimals import (
    abridged,
    agreeing_digits,
    decimal_text,
    lower_text,
    rounded,
    upper_text,
)

if TYPE_CHECKING:
    from symbolic.engine.working import Chain

MOST_DIGITS = 100_000
SHOWN_DIGITS = 12
_SPARE_DIGITS = 3


class Status(StrEnum):
    PROVED = "proved"
    """The kernel accepted a proof."""
    COMPUTED = "computed"
    """Exact, by a sound method, without a kernel proof."""
    ENCLOSED = "enclosed"
    """Between rigorous bounds."""
    CONJECTURED = "conjectured"
    """Fitted, guessed, simulated or only tested."""


def check_digits(digits: int | None) -> None:
    if digits is not None and (type(digits) is not int or not 1 <= digits <= MOST_DIGITS):
        raise BadInput(f"the number of digits must be a whole number from 1 to {MOST_DIGITS:,}")


@dataclass(frozen=True, repr=False)
class Enclosure:
    """Bounds on a number, as Fractions. None is an infinite bound."""

    lower: Fraction | None
    upper: Fraction | None

    def __contains__(self, number: Any) -> bool:
        above = self.lower is None or self.lower <= number
        return bool(above and (self.upper is None or number <= self.upper))

    @property
    def midpoint(self) -> Fraction:
        if self.lower is None or self.upper is None:
            raise NoAnswer(f"the enclosure {self} has an infinite bound, so it has no midpoint")
        return (self.lower + self.upper) / 2

    @property
    def digits(self) -> int:
        """Enough significant digits to tell the bounds apart."""
        return max(SHOWN_DIGITS, agreeing_digits(self.lower, self.upper) + _SPARE_DIGITS)

    def to_mpmath(self) -> Any:
        """The midpoint as an `mpf` with all the known digits, whatever mpmath's precision is."""
        return _mpf(self.midpoint, self.digits)

    def _mpmath_(self, precision: int, rounding: str) -> Any:
        return self.to_mpmath()

    def __float__(self) -> float:
        return float(self.midpoint)

    def __repr__(self) -> str:
        return f"[{lower_text(self.lower, self.digits)}, {upper_text(self.upper, self.digits)}]"


def _mpf(number: Fraction, digits: int) -> Any:
    import mpmath

    return mpmath.fdiv(number.numerator, number.denominator, dps=digits + _SPARE_DIGITS)


class Result:
    """An exact number or formula, or bounds, or both, with its status.

    A formula holds wherever all its `conditions` do. `cites` names the textbook lemmas under a
    proof, and `chains` holds the working.
    """

    def __init__(
        self,
        status: Status | str,
        exact: Any = None,
        lower: Fraction | None = None,
        upper: Fraction | None = None,
        *,
        cites: tuple[str, ...] = (),
        theorem: Any = None,
        note: str = "",
        chains: tuple[Chain, ...] = (),
        conditions: tuple[Any, ...] = (),
        extra: Mapping[str, Any] | None = None,
    ) -> None:
        if isinstance(exact, int) or getattr(exact, "is_Rational", False):
            exact = Fraction(exact.numerator, exact.denominator)
        self.status = Status(status)
        self.lower = lower
        self.upper = upper
        self.cites = tuple(sorted(cites))
        self.theorem = theorem
        self.note = note
        self.chains = tuple(chains)
        self.conditions = tuple(conditions)
        self._exact = exact
        self._extra = dict(extra or {})
        self._digits: int | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A theorem travels as its certificate, which the kernel replays if it is asked for."""
        state = dict(vars(self))
        if state.get("theorem") is not None:
            from symbolic.kernel.writing import dumps

            state["_certificate"] = dumps({"result": state.pop("theorem")})
        return state

    def __copy__(self) -> Result:
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    @cached_property
    def theorem(self) -> Any:
        from symbolic.kernel.certificate import replay

        return replay(vars(self)["_certificate"])["result"]

    @staticmethod
    def of(amount: Amount | int, **details: Any) -> Result:
        """A solver's amount: `computed` if it is exact, `enclosed` if not."""
        if isinstance(amount, Bounds):
            return Result(Status.ENCLOSED, None, amount.lower, amount.upper, **details)
        return Result(Status.COMPUTED, amount, **details)

    @property
    def fraction(self) -> Fraction | None:
        """The exact value if it is rational, without importing sympy."""
        return self._exact if isinstance(self._exact, Fraction) else None

    @property
    def exact(self) -> Any:
        """A sympy object, or None where only bounds are known."""
        if self.fraction is None:
            return self._exact
        from symbolic.render.plain import rational

        return rational(self.fraction)

    @property
    def is_condition(self) -> bool:
        """Whether the result says when something is so, and is not itself an assertion."""
        if self._exact is None or self.fraction is not None:
            return False
        from sympy import Expr

        return not isinstance(self._exact, Expr)

    @property
    def plain(self) -> Any:
        """The sympy object, or else the `Enclosure`."""
        return Enclosure(self.lower, self.upper) if self._exact is None else self.exact

    @property
    def span(self) -> tuple[Fraction, Fraction]:
        """The least and the most that a number may be."""
        if self.fraction is not None:
            return self.fraction, self.fraction
        if self.lower is None or self.upper is None:
            raise NoAnswer("this result has no finite bounds")
        return self.lower, self.upper

    @property
    def middle(self) -> Fraction:
        return (self.span[0] + self.span[1]) / 2

    @property
    def shown_digits(self) -> int:
        return self._digits or SHOWN_DIGITS

    def with_digits(self, digits: int | None) -> Result:
        """The same result, with bounds for so many significant digits."""
        check_digits(digits)
        result = copy(self)
        result._digits = digits
        if digits and self.fraction is not None:
            result.lower = rounded(self.fraction, digits + _SPARE_DIGITS, math.floor)
            result.upper = rounded(self.fraction, digits + _SPARE_DIGITS, math.ceil)
        return result

    def to_mpmath(self) -> Any:
        """An `mpf` with the digits that were asked for, or else with mpmath's working precision."""
        import mpmath

        digits = self._digits or mpmath.mp.dps
        if self.fraction is not None:
            return _mpf(self.fraction, digits)
        if self._exact is None or self.lower is not None:
            return Enclosure(self.lower, self.upper).to_mpmath()
        if not getattr(self._exact, "is_number", False):
            raise BadInput("this result is a formula, not a number", "Substitute values first.")
        return mpmath.mpf(self._exact.doit().evalf(digits + _SPARE_DIGITS), dps=digits)

    def bounds_text(self) -> tuple[str, str]:
        """Decimal bounds, rounded outwards."""
        digits = Enclosure(self.lower, self.upper).digits
        digits = self._digits + _SPARE_DIGITS if self._digits else digits
        return lower_text(self.lower, digits), upper_text(self.upper, digits)

    def json(self) -> dict[str, Any]:
        found: dict[str, Any] = {"status": str(self.status)}
        if self.fraction is not None:
            found["exact"] = number_text(self.fraction)
        elif self._exact is not None:
            from symbolic.render.plain import formula_text, symbol_names

            found |= {"exact": formula_text(self._exact), "symbols": symbol_names(self._exact)}
        if self._exact is None or self.lower is not None or self.upper is not None:
            found["lower"], found["upper"] = self.bounds_text()
        if self.status is Status.PROVED:
            found["cites"] = list(self.cites)
        return found | ({"note": self.note} if self.note else {}) | self._extra

    def text(self) -> str:
        """The value alone, as the terminal shows it."""
        if self.fraction is not None:
            digits, exact = self.shown_digits, abridged(self.fraction)
            if self.fraction.denominator == 1 and "…" not in exact:
                return exact
            sign = "=" if rounded(self.fraction, digits) == self.fraction else "≈"
            return f"{decimal_text(self.fraction, digits)} {sign} {exact}"
        if self._exact is None:
            return "between {} and {}".format(*self.bounds_text())
        from symbolic.render.plain import formula_text

        return formula_text(self._exact)

    def latex(self) -> str:
        from symbolic.render.formula import interval_latex, latex

        return interval_latex(*self.bounds_text()) if self._exact is None else latex(self.exact)

    def _repr_latex_(self) -> str:
        when = r"\text{just when } " * self.is_condition
        return rf"$\displaystyle {when}{self.latex()} \quad \text{{({self.status})}}$"

    def __repr__(self) -> str:
        return f"{self.text()}  [{self.status}]"


class Results(Mapping[str, Result]):
    """Results by name. `results.mean` is the plain value, and `results["mean"]` has its status."""

    def __init__(self, results: Mapping[str, Result]) -> None:
        self._results = dict(results)

    def __getitem__(self, name: str) -> Result:
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._results:
            known = ", ".join(self.__dict__.get("_results", ()))
            raise AttributeError(f"there is no result `{name}` here, only {known}")
        return self[name].plain

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._results]

    @property
    def status(self) -> Status:
        """The status of the first result, which is the main one."""
        return self[next(iter(self))].status

    def json(self) -> dict[str, Any]:
        return {name: result.json() for name, result in self.items()}

    def text(self) -> str:
        width = max(map(len, self), default=0)
        return "\n".join(f"{name:<{width}}  {result!r}" for name, result in self.items())

    def latex(self) -> str:
        from symbolic.render.formula import text_latex

        rows = []
        for name, result in self.items():
            relation = r"\in" if result.exact is None else r"\iff" if result.is_condition else "="
            status = text_latex(f"({result.status})")
            left = text_latex(name.replace("_", " "))
            rows.append(f"{left} &{relation} {result.latex()} && {status}")
        return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"

    def __repr__(self) -> str:
        return self.text()
