"""`verify`: test a claim about a game at many sizes, and prove it where the tactics can."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import sympy
from flint import arb, fmpq

from symbolic.algebra.balls import Number, amount, bits_for, precision
from symbolic.api.growing import growing_values
from symbolic.api.libraries import GameLike, load_game
from symbolic.api.results import Result, Status
from symbolic.core.budget import attempting
from symbolic.core.errors import BadInput, Declined
from symbolic.core.numbers import number_text, parse_number, whole_if_possible
from symbolic.core.values import show
from symbolic.engine import allowances
from symbolic.render.plain import formula_text
from symbolic.verification import exact_limits, identities
from symbolic.verification.counterexamples import Failure, Search
from symbolic.verification.decision import Judge
from symbolic.verification.evidence import covered, described, require_evidence, size_text
from symbolic.verification.parsing import parse_claim
from symbolic.verification.quantities import Quantities

DEFAULT_DIGITS = 50
MOST_DIGITS = 2000
NO_LIMIT = "There is no limit: two subsequences tend to `left` and to `right`. "
LONG_BITS = 700
"""A longer fraction in a counterexample is shown by its bounds."""


@dataclass(frozen=True)
class Verdict:
    """Whether a claim holds, which is also its truth value in Python.

    One that holds is `proved`, `computed` or `conjectured`, where its `conditions` are met and the
    `integers` are whole. One that fails has a `counterexample`, and `sides` has the `left` and
    `right` of the failing comparison there, and their `difference`. Either is about the game with
    its other `parameters` as listed.
    """

    claim: str
    holds: bool
    status: Status
    note: str
    counterexample: Mapping[str, int | Fraction] | None = None
    sides: Mapping[str, Result] = field(default_factory=dict)
    theorems: tuple[Any, ...] = ()
    conditions: tuple[sympy.Basic, ...] = ()
    integers: tuple[str, ...] = ()
    parameters: Mapping[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.holds

    @property
    def theorem(self) -> Any:
        """The theorem of a claim that is `proved`, or None."""
        return self.theorems[0] if self.status is Status.PROVED else None

    @property
    def cites(self) -> list[str]:
        return sorted({name for theorem in self.theorems for name in theorem.cites})

    def json(self) -> dict[str, Any]:
        found = {"claim": self.claim, "holds": self.holds, "status": str(self.status)}
        point = self.counterexample
        found["counterexample"] = point and {name: number_text(at) for name, at in point.items()}
        found |= {name: side.json() for name, side in self.sides.items()}
        found["conditions"] = list(map(formula_text, self.conditions))
        found |= {"integers": list(self.integers), "parameters": dict(self.parameters)}
        return found | {"note": self.note} | ({"cites": self.cites} if self.theorems else {})

    def text(self) -> str:
        lines = {"holds" if self.holds else "false": f"{self.claim}  [{self.status}]"}
        if self.counterexample:
            lines["at"] = ", ".join(f"{n} = {size_text(v)}" for n, v in self.counterexample.items())
        lines |= {name: side.text() for name, side in self.sides.items()}
        where = [*(f"{name} is whole" for name in self.integers), *self.json()["conditions"]]
        lines["where"] = ", ".join(where + [f"{k} = {v}" for k, v in self.parameters.items()])
        lines |= {"note": self.note} | ({"cites": ", ".join(self.cites)} if self.cites else {})
        return "\n".join(f"{name:<12}{text}" for name, text in lines.items() if text)

    def __repr__(self) -> str:
        return self.text()


def verify(
    game: GameLike,
    symbol: str,
    claim: str,
    parameters: Mapping[str, Any] | None = None,
    /,
    *,
    digits: int = DEFAULT_DIGITS,
    start: int | Fraction | str | None = None,
    policy: str | None = None,
    prove: bool = True,
    **more_parameters: Any,
) -> Verdict:
    """Test a claim about `mean`, `variance`, `pmf` and `cdf` for every `symbol` from `start` on.

    It is tested exactly at small sizes, and to `digits` significant digits at large ones. The
    game's other parameters keep their defaults, or are set as in `solve`.

    >>> verify("mlynar", "n", "mean <= n").holds
    True
    """
    check_test_digits(digits)
    game = load_game(game)
    name, values = growing_values(game, symbol, parameters, more_parameters)
    numbers = {key: Fraction(v) for key, v in values.items() if type(v) in (int, Fraction)}
    parsed, first = parse_claim(claim, name, numbers), _start(start)
    judge = Judge(parsed, numbers, Quantities(game.compile(policy), values, name), digits)
    verdict = _verdict(Search(judge, whole_if_possible(numbers[name]), first), prove)
    others = {key: show(value) for key, value in values.items() if key != name}
    return replace(verdict, parameters=others)


def check_test_digits(digits: int) -> None:
    if type(digits) is not int or not 1 <= digits <= MOST_DIGITS:
        raise BadInput(f"the number of digits must be a whole number from 1 to {MOST_DIGITS:,}")


def _start(start: object) -> Fraction | None:
    start = parse_number(start) if isinstance(start, str) else start
    if start is not None and (isinstance(start, bool) or not isinstance(start, int | Fraction)):
        raise BadInput("the first size must be a whole number or a fraction")
    return None if start is None else Fraction(start)


def _verdict(search: Search, prove: bool) -> Verdict:
    from symbolic.api.claim_proofs import proof_of

    limits = None
    with suppress(Declined), attempting(allowances.CLAIM_ALGEBRA):
        limits = exact_limits.decided(search.judge)
    if limits is not None:
        return _of_limits(search, limits, prove)
    if failure := search.run():
        return _refuted(search, failure)
    require_evidence(search)
    proof = proof_of(search) if prove else None
    if failure := search.past_formulas():
        return _refuted(search, failure)
    claim, note = search.claim, described(search)
    if proof and not proof.further:
        proved = Verdict(claim.text, True, Status.PROVED, note, theorems=(proof.theorem,))
        return replace(proved, conditions=proof.conditions, integers=proof.integers)
    if proof:
        note = f"Proved only where {' and '.join(map(formula_text, proof.further))}. {note}"
    status, (conditions, caveat) = Status.CONJECTURED, covered(search)
    with suppress(Declined), attempting(allowances.CLAIM_ALGEBRA):
        if failure := identities.failure_or_none(search):
            return _refuted(search, failure)
        status, caveat = Status.COMPUTED, " It follows from the formulas at every size."
        conditions = tuple(c for c in conditions if not isinstance(c, sympy.LessThan))
    return Verdict(
        claim.text,
        True,
        status,
        note + caveat,
        theorems=(proof.theorem,) if proof else (),
        conditions=conditions,
        integers=(claim.symbol,) * (search.sizes.high is None and claim.varies),
    )


def _of_limits(search: Search, found: exact_limits.Decided, prove: bool) -> Verdict:
    from symbolic.api.claim_proofs import proof_of

    claim, status = search.claim, Status.CONJECTURED if found.guessed else Status.COMPUTED
    note = "Decided from the expansions" + (" of a guessed formula." if found.guessed else ".")
    if not found.holds:
        left, right = found.sides
        sides = {"left": left, "right": right, "difference": left - right if left != right else 0}
        shown = {name: Result(status, sympy.S(side)) for name, side in sides.items()}
        point = {} if found.point is None else {str(claim.point): whole_if_possible(found.point)}
        return Verdict(claim.text, False, status, NO_LIMIT * found.no_limit + note, point, shown)
    proof = proof_of(search) if prove else None
    if proof and not proof.further:
        proved = Verdict(claim.text, True, Status.PROVED, note, theorems=(proof.theorem,))
        return replace(proved, conditions=proof.conditions, integers=proof.integers)
    return Verdict(claim.text, True, status, note, conditions=covered(search)[0])


def _refuted(search: Search, failure: Failure) -> Verdict:
    claim, digits = search.claim, search.judge.digits
    point = {name: whole_if_possible(value) for name, value in failure.point.items()}
    left, right = failure.outcome.sides or (fmpq(0), fmpq(0))
    with precision(bits_for(digits)):
        sides = {"left": left, "right": right, "difference": left - right}
        shown = {
            name: _result(side, 3 if name == "difference" else digits)
            for name, side in sides.items()
        }
    status, note = Status.COMPUTED if failure.outcome.exact else Status.ENCLOSED, ""
    if claim.has_limit:
        status, note = Status.CONJECTURED, "Limits are read from large sizes, not bounded."
    if failure.outcome.no_limit:
        note = NO_LIMIT + note
    return Verdict(claim.text, False, status, note, point, shown)


def _result(number: Number, digits: int) -> Result:
    if isinstance(number, arb) and not number.is_finite() and (number > 0 or number < 0):
        return Result(Status.COMPUTED, sympy.oo if number > 0 else -sympy.oo)
    if isinstance(number, fmpq) and number.height_bits() <= LONG_BITS:
        return Result.of(amount(number))
    return Result.of(amount(arb(number))).with_digits(digits)
