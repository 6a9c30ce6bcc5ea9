"""`verify`: test a claim about a game at many sizes, and prove it where the tactics can."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from flint import arb, fmpq

from symbolic.algebra.balls import Number, amount, bits_for, precision
from symbolic.api.growing import growing_values
from symbolic.api.libraries import GameLike, load_game
from symbolic.api.results import Result, Status
from symbolic.core.budget import attempting, counting
from symbolic.core.errors import BadInput, Declined, LimitReached, NoAnswer
from symbolic.core.ir import Program, Value
from symbolic.core.limits import limits, using
from symbolic.core.numbers import number_text, parse_number, whole_if_possible
from symbolic.engine import allowances
from symbolic.engine.solved import Solved
from symbolic.methods.hazard.solution import CounterSolved
from symbolic.methods.hazard.specialise import recognise_play
from symbolic.methods.values import solve_program
from symbolic.verification.arithmetic import Undefined
from symbolic.verification.counterexamples import Failure, Search
from symbolic.verification.decision import Solver
from symbolic.verification.parsing import Claim, parse_claim

DEFAULT_DIGITS = 50
MOST_DIGITS = 2000
MOST_STATES = 100_000
"""Sizes are tested while the game has no more states than this."""
LONG_BITS = 700
"""A longer fraction in a counterexample is shown by its bounds."""


@dataclass(frozen=True)
class Verdict:
    """Whether a claim holds, which is also its truth value in Python.

    One that holds is `proved` or `conjectured`. One that fails has a `counterexample`, and `sides`
    has the `left` and `right` of the failing comparison there, and their `difference`.
    """

    claim: str
    holds: bool
    status: Status
    note: str
    counterexample: Mapping[str, int | Fraction] | None = None
    sides: Mapping[str, Result] = field(default_factory=dict)
    theorems: tuple[Any, ...] = ()

    def __bool__(self) -> bool:
        return self.holds

    @property
    def cites(self) -> list[str]:
        return sorted({name for theorem in self.theorems for name in theorem.cites})

    def json(self) -> dict[str, Any]:
        found = {"claim": self.claim, "holds": self.holds, "status": str(self.status)}
        point = self.counterexample
        found["counterexample"] = point and {name: number_text(at) for name, at in point.items()}
        found |= {name: side.json() for name, side in self.sides.items()}
        return found | {"note": self.note} | ({"cites": self.cites} if self.theorems else {})

    def text(self) -> str:
        lines = {"holds" if self.holds else "false": f"{self.claim}  [{self.status}]"}
        if self.counterexample:
            lines["at"] = ", ".join(
                f"{n} = {_size_text(v)}" for n, v in self.counterexample.items()
            )
        lines |= {name: side.text() for name, side in self.sides.items()}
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
    program = game.compile(policy)
    search = Search(parsed, numbers, _solver(program, values, name), digits)
    try:
        failure = search.run(first, isinstance(values[name], int))
    except (Declined, LimitReached):
        raise NoAnswer("the claim is too large to work out", "Try smaller numbers.") from None
    if failure is not None:
        return _refuted(parsed, failure, digits)
    _require_evidence(search)
    verdict = Verdict(claim, True, Status.CONJECTURED, _evidence(search))
    return _proved(verdict, parsed, program, values, search) if prove else verdict


def check_test_digits(digits: int) -> None:
    if type(digits) is not int or not 1 <= digits <= MOST_DIGITS:
        raise BadInput(f"the number of digits must be a whole number from 1 to {MOST_DIGITS:,}")


def _start(start: object) -> Fraction | None:
    start = parse_number(start) if isinstance(start, str) else start
    if start is not None and (isinstance(start, bool) or not isinstance(start, int | Fraction)):
        raise BadInput("the first size must be a whole number or a fraction")
    return None if start is None else Fraction(start)


@dataclass
class _Solving:
    """Solves one game at growing sizes.

    A counter that rolls several dice a round is slow to list well before it is long, and would end
    the search early. So once listing is slow, the counter's own method is used if it applies.
    """

    program: Program
    is_slow: bool = False
    may_be_counter: bool = True

    def __call__(self, values: Mapping[str, Value], digits: int) -> Solved:
        if self.is_slow and self.may_be_counter:
            if (play := recognise_play(self.program, values)) is not None:
                return CounterSolved(play, digits)
            self.may_be_counter = False
        with counting() as work:
            solved = solve_program(self.program, values, digits)
        self.is_slow = work.spent > allowances.SLOW_LISTING
        return solved


def _solver(program: Program, values: Mapping[str, Value], name: str) -> Solver:
    modest = replace(limits(), states=min(MOST_STATES, limits().states))
    modest = replace(modest, items=min(MOST_STATES, modest.items))
    solved_some, solve = False, _Solving(program)

    @lru_cache(maxsize=16)
    def attempt(size: Fraction, digits: int) -> Solved | Exception:
        nonlocal solved_some
        allowed = allowances.CLAIM_SIZE if solved_some else allowances.CLAIM_FIRST_SIZE
        try:
            with using(modest), attempting(allowed):
                solved = solve({**values, name: whole_if_possible(size)}, digits)
        except (LimitReached, Declined) as reason:
            return Declined(reason.cause)
        except (BadInput, NoAnswer):
            return Undefined()
        solved_some = True
        return solved

    def solver(size: Fraction, digits: int) -> Solved:
        found = attempt(size, digits)
        if not isinstance(found, Solved):
            raise found
        return found

    return solver


def _refuted(claim: Claim, failure: Failure, digits: int) -> Verdict:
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
        status, note = Status.CONJECTURED, "The limit is read from very large sizes, not bounded."
    return Verdict(claim.text, False, status, note, point, shown)


def _result(number: Number, digits: int) -> Result:
    if isinstance(number, arb) and not number.is_finite() and (number > 0 or number < 0):
        return Result(Status.COMPUTED, sympy.oo if number > 0 else -sympy.oo)
    if isinstance(number, fmpq) and number.height_bits() <= LONG_BITS:
        return Result.of(amount(number))
    return Result.of(amount(arb(number))).with_digits(digits)


def _require_evidence(search: Search) -> None:
    passed, claim = search.exact or search.close, search.claim
    if claim.has_limit and search.undecided:
        raise NoAnswer(
            f"the limit cannot be read to {search.digits} digits at the sizes within reach, and "
            "what can be read does not contradict the claim",
            "Ask for fewer digits, or try `expand`.",
        )
    if not passed and search.undecided:
        cause = "the two sides are too close to tell apart at every size"
        raise NoAnswer(cause, "Ask for more digits, or claim that they are equal.")
    if not passed:
        cause = "the claim could not be tested: it has no value, or is out of reach, at every size"
        raise NoAnswer(cause, f"Run `solve` with some value of {claim.symbol} to see why.")


def _evidence(search: Search) -> str:
    if not search.claim.varies:
        return "Tested exactly." if search.exact else f"Tested to {search.digits} digits."
    kinds = {
        "Tested exactly": search.exact,
        f"Tested to {search.digits} digits": search.close,
        "No value at some point": search.undefined,
        "Too close to decide at some point": search.undecided,
    }
    symbol = search.claim.symbol
    return " ".join(f"{kind} for {_sizes_text(symbol, at)}." for kind, at in kinds.items() if at)


def _sizes_text(symbol: str, sizes: list[Fraction]) -> str:
    if len(sizes) <= 3:
        return f"{symbol} = {', '.join(map(_size_text, sizes))}"
    return (
        f"{len(sizes)} values of {symbol} from {_size_text(min(sizes))} to {_size_text(max(sizes))}"
    )


def _size_text(size: int | Fraction) -> str:
    text = number_text(size)
    return f"10^{len(text) - 1}" if len(text) > 6 and text.rstrip("0") == "1" else text


def _proved(
    verdict: Verdict, claim: Claim, program: Program, values: Mapping[str, Value], search: Search
) -> Verdict:
    """The verdict with its proof. It is `proved` if that covers every size that was tested."""
    from symbolic.api.claim_proofs import claim_theorems, conditions_of

    theorems = claim_theorems(claim, program, values)
    if not theorems:
        return verdict
    conditions = conditions_of(theorems)
    where = " and ".join(map(str, conditions)) or f"every {claim.symbol}"
    symbol, sizes = sympy.Symbol(claim.symbol), (*search.exact, *search.close)
    if not all(each.subs(symbol, size) is sympy.true for each in conditions for size in sizes):
        return replace(verdict, note=f"Proved only for {where}. {verdict.note}", theorems=theorems)
    note = f"Proved for {where}. {verdict.note}"
    return replace(verdict, status=Status.PROVED, note=note, theorems=theorems)
