"""The one planner: it tries the methods that fit the shape of a game's equations, in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from symbolic.core.budget import attempting
from symbolic.core.errors import Declined
from symbolic.core.ir import Program, Value
from symbolic.engine import allowances
from symbolic.engine.facts import Answer
from symbolic.model import progress

if TYPE_CHECKING:
    from symbolic.equations.assumptions import Setting

Wanted = Literal["value", "law", "formulas", "hazard", "expansions", "limit_law"]
"""A `law` is a solved game that need have no finite value. A `hazard` is one at large sizes."""
DEGENERATE = 4
"""At a size this small, a game may not yet show the shape that it has at all larger ones."""


@dataclass(frozen=True)
class Problem:
    """A game with values for its parameters. Those of the `symbols` are only a sample."""

    program: Program
    values: Mapping[str, Value]
    symbols: tuple[str, ...] = ()
    digits: int | None = None
    terms: int = 3
    """How many terms an expansion is to have."""
    bounds: bool = True
    """Whether an expansion from a hazard rate is to have a constant for its error."""
    moments: int = 2
    pgf: bool = False
    may_derive: bool = False
    """Whether a value may be read from a formula for all sizes."""
    may_guess: bool = True
    found: dict[str, Any] = field(default_factory=dict, init=False, compare=False, repr=False)
    """What one method has worked out, and a later one would work out again."""

    def setting(self) -> Setting:
        from symbolic.equations.assumptions import Requests, Setting

        return Setting(self.program, self.values, self.symbols, Requests(self.moments, self.pgf))

    @property
    def is_degenerate(self) -> bool:
        sizes = (self.values[name] for name in self.symbols)
        return any(isinstance(size, int) and size <= DEGENERATE for size in sizes)

    def in_general_position(self) -> Problem:
        """The same problem, with a sample that is unlikely to be special."""
        moved = dict(self.values)
        for place, name in enumerate(self.symbols):
            whole, value = isinstance(moved[name], int), moved[name]
            moved[name] = (
                3 * value + 4 + place if whole else value * Fraction(7 + place, 11 + place)
            )
        return replace(self, values=moved)


class Method(NamedTuple):
    """A function may be named as `module:function`, so that it is imported only when it is tried.

    `shape` takes a `Setting`, and gives each way to read the equations in that shape. `solver`
    takes one reading, or the `Problem` if there is no shape, and gives an `Answer`. Either may
    raise `Declined`. The method is tried only if there are at least so many `symbols`.
    One that `needs` other facts takes the planner's `Answer` for those, or declines as that does.
    """

    name: str
    gives: Wanted
    solver: str | Callable[[Any], Answer]
    shape: str = ""
    symbols: int = 0
    needs: Wanted | None = None


def answer(problem: Problem, wanted: Wanted, methods: Iterable[Method]) -> Answer:
    """The answer of the first method that gives what is wanted and does not decline.

    If all decline, so does this. Its cause is the first reason that names the user's variables, by
    preference from a method whose shape fitted. A search for formulas has an allowance of work for
    each method. The rest is bounded by the user's `Limits`.
    """
    planner, reasons = _Planner(problem, tuple(methods)), dict[str, str]()
    for method in planner.methods:
        if method.gives == wanted and len(problem.symbols) >= method.symbols:
            if wanted in ("formulas", "expansions"):
                progress.report(f"looking for {wanted}", len(reasons))
            try:
                with attempting(allowances.METHOD) if wanted == "formulas" else nullcontext():
                    found = planner.run(method)
                return replace(found, declined=reasons, problem=problem)
            except Declined as reason:
                reasons[method.name] = reason.cause
    best = max(reasons, key=lambda name: ("`" in reasons[name], name in planner.fitted))
    raise Declined(reasons[best], reasons=reasons)


class _Planner:
    def __init__(self, problem: Problem, methods: tuple[Method, ...]) -> None:
        self.problem, self.methods = problem, methods
        self.needed: dict[Wanted, Answer | Declined] = {}
        self.readings: dict[tuple[str, int], _Readings] = {}
        self.fitted: set[str] = set()
        """The methods for which the equations had the right shape."""

    def samples(self) -> Iterator[Problem]:
        yield self.problem
        if self.problem.symbols:
            yield self.problem.in_general_position()

    def run(self, method: Method) -> Answer:
        """An answer that holds for more than a sliver of the parameters' values."""
        solver: Callable[[Any], Answer] = (
            method.solver if callable(method.solver) else resolve_name(f"symbolic.{method.solver}")
        )
        if method.needs:
            return solver(self.given(method.needs))
        if not method.shape:
            return solver(self.problem)
        reasons = []
        for place, sample in enumerate(self.samples()):
            try:
                found = self.first_answer(method, solver, sample, place)
            except Declined as reason:
                reasons.append(reason)
                if not sample.is_degenerate:
                    break
            else:
                if not found.setting.is_sliver():
                    return found
        raise reasons[-1] if reasons else Declined("each size has a formula of its own")

    def given(self, wanted: Wanted) -> Answer:
        """An answer that several methods may need, and that is looked for once."""
        if wanted not in self.needed:
            try:
                self.needed[wanted] = answer(self.problem, wanted, self.methods)
            except Declined as reason:
                self.needed[wanted] = reason
        if isinstance(found := self.needed[wanted], Declined):
            raise found
        return found

    def first_answer(
        self, method: Method, solver: Callable[[Any], Answer], sample: Problem, place: int
    ) -> Answer:
        if (key := (method.shape, place)) not in self.readings:
            shape = resolve_name(f"symbolic.{method.shape}")
            self.readings[key] = _Readings(shape(sample.setting()))
        reasons = []
        for reading in self.readings[key]:
            self.fitted.add(method.name)
            try:
                return solver(reading)
            except Declined as reason:
                reasons.append(reason)
        raise reasons[0] if reasons else self.readings[key].refusal


class _Readings:
    """The readings of one shape, found as they are needed and shared between methods."""

    def __init__(self, source: Iterator[Any]) -> None:
        self.source = source
        self.found: list[Any] = []
        self.refusal = Declined("the equations take too much work to set up")

    def __iter__(self) -> Iterator[Any]:
        yield from self.found[:]
        try:
            for reading in self.source:
                self.found.append(reading)
                yield reading
        except Declined as reason:
            self.refusal = reason
