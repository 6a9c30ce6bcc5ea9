"""`solve`: the value of a game, how to play it, and the law of its payoff."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from os import PathLike
from typing import Any

from symbolic.algebra.bounds import Amount
from symbolic.api.files import spare_inputs
from symbolic.api.laws import PayoffLaw
from symbolic.api.libraries import GameLike, load_game
from symbolic.api.plots import Playbook
from symbolic.api.positions import Option, Position, options_text, read_position, worths
from symbolic.api.results import Result, Results, Status, check_digits
from symbolic.api.several import Solver, Words, under_best_play, values_json, values_text
from symbolic.core import ir
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.numbers import parse_number
from symbolic.core.values import number
from symbolic.engine.facts import Answer
from symbolic.engine.planner import Problem, answer
from symbolic.engine.solved import Infinite, Solved, Strategy, Unbounded
from symbolic.frontend.importing import exact_value
from symbolic.methods.finite.graph import without_collection
from symbolic.methods.finite.table import is_tight
from symbolic.methods.table import METHODS
from symbolic.reading.game import Game
from symbolic.render.columns import aligned, labelled

LISTED_PAYOFFS = 200
SHOWN_ROWS = 120
SOONEST = "under the optimal strategy that ends soonest on average"

_NOT_GIVEN: Any = type("NotGiven", (), {"__repr__": lambda _: "None"})()
"""A game may have a parameter named `position`, and it may be given None."""


class Solution(Results):
    """`value`, and on demand `strategy`, `variance` and `law`. With `at`, also `pmf` and `cdf`.

    If the game returns several `results`, each is there by name, or else the reason why it is not
    known. `options` are those of the position that was asked for.

    If the value is not proved, `unproved` says why. `solved`, `program` and `parameters` are for
    other parts of the package, and may change.
    """

    def __init__(
        self,
        game: Game,
        program: ir.Program,
        parameters: Mapping[str, ir.Value],
        solved: Solved,
        digits: int | None,
    ) -> None:
        estimate = getattr(solved, "estimate", None)
        is_loose = digits is not None and not estimate and not is_tight(solved.value, digits - 1)
        note = f"no method here can narrow these bounds to {digits} digits" if is_loose else ""
        super().__init__({"value": Result.of(solved.value, note=note).with_digits(digits)})
        if estimate:
            self._results["estimate"] = Result(
                Status.CONJECTURED, None, estimate.lower, estimate.upper
            ).with_digits(digits)
        self.game, self.program, self.parameters, self.solved = game, program, parameters, solved
        self.results: dict[str, Result | str] = {}
        self.options: list[Option] = []
        self.method = solved.method
        self.unproved = "no proof was asked for"
        self._digits = digits
        self._listed = 0
        self._unknown: dict[str, str] = {}
        has_choices = program.has_choices
        self._note = SOONEST if has_choices else ""

    def __getitem__(self, name: str) -> Result:
        if name == "variance" and name not in self._results:
            self._results[name] = self._variance()
        return super().__getitem__(name)

    def __getstate__(self) -> dict[str, Any]:
        """The solver's tables are left behind, and are made again if they are needed."""
        return {key: each for key, each in vars(self).items() if key not in ("solved", "strategy")}

    @cached_property
    def solved(self) -> Solved:
        return _answer(self._problem, estimates=True).game

    @property
    def theorem(self) -> Any:
        return self["value"].theorem

    @property
    def _problem(self) -> Problem:
        return Problem(self.program, self.parameters, digits=self._digits, may_derive=True)

    def __contains__(self, name: object) -> bool:
        return name in self._results

    @property
    def variance(self) -> Any:
        return self["variance"].plain

    @cached_property
    def strategy(self) -> Playbook | None:
        """Optimal play with all its ties. None if there is nothing to choose."""
        found, source = self.solved.strategy(), (self.program, self.parameters, self.solved)
        if found is None:
            return None
        return Playbook(found.rules, found.columns, found.rows, source=source)

    @cached_property
    def law(self) -> PayoffLaw:
        return PayoffLaw(self.solved.law(self._listed or LISTED_PAYOFFS), self._digits, self._note)

    def _result(self, amount: Amount, **details: Any) -> Result:
        return Result.of(amount, note=self._note, **details).with_digits(self._digits)

    def _variance(self) -> Result:
        try:
            return self._result(self.solved.variance())
        except Infinite as error:
            from sympy import oo

            return Result(Status.COMPUTED, oo, note=error.cause)

    def _add_law(self, listed: int) -> None:
        self._listed = listed
        self.law  # noqa: B018  # Worked out now, so that `solve` is what raises.
        try:
            self._results["variance"] = self._variance()
        except NoAnswer as error:
            self._unknown["variance"] = error.cause

    def _add_point(self, x: Fraction) -> None:
        for name, amount in zip(("pmf", "cdf"), self.solved.at(x), strict=True):
            self._results[name] = self._result(amount, extra={"at": Result.of(x).json()["exact"]})

    def _add_results(self, solver: Solver) -> None:
        first, *others = self.game.results
        self.results[first] = self["value"]
        for label in others:
            try:
                if self.program.has_choices:
                    self.results[label] = self._result(
                        under_best_play(self.game, label, self._problem)
                    )
                else:
                    self.results[label] = solver(self.game.paying(label))
            except NoAnswer as error:
                self.results[label] = error.cause

    def _prove(self, found: Answer) -> None:
        if self["value"].fraction is None:
            self.unproved = "only exact values are proved, and this one is enclosed"
            return
        from symbolic.prove.certify import Certifier

        try:
            theorem = Certifier(found).certify(found.facts["value"])
        except NoAnswer as error:
            self.unproved = error.cause
            return
        self.unproved = ""
        cites = tuple(theorem.cites)
        proved = Result(Status.PROVED, self.solved.value, cites=cites, theorem=theorem)
        self._results["value"] = proved.with_digits(self._digits)

    def _strategy_if_known(self) -> Strategy | None:
        if "policy" not in self._unknown:
            try:
                return self.strategy
            except NoAnswer as error:
                self._unknown["policy"] = error.cause
        return None

    def json(self) -> dict[str, Any]:
        policy: dict[str, Any] = {"given": self.program.policy} if self.program.policy else {}
        if strategy := self._strategy_if_known():
            policy |= {"rules": list(strategy.rules), "columns": list(strategy.columns)}
            policy["rows"] = list(map(list, strategy.rows))
        found = super().json() | {"policy": policy or None, "method": self.method}
        optional = {
            "law": self._listed and self.law.json(),
            "values": values_json(self.results),
            "options": [each.json() for each in self.options],
            "reading": list(self.game.notes),
            "unproved": self.unproved,
            "unknown": self._unknown,
        }
        return found | {key: entry for key, entry in optional.items() if entry}

    def text(self) -> str:
        lines = {name: repr(result) for name, result in self.items()}
        if note := self["value"].note:
            lines["value"] += f"\n{note}"
        lines["values"] = values_text(self.results) if self.results else ""
        lines["options"] = options_text(self.options, self.program.tallies) if self.options else ""
        if self.program.policy:
            lines["policy"] = f"{self.program.policy}, as given"
        if not self.options and (strategy := self._strategy_if_known()):
            lines["strategy"] = _strategy_text(strategy)
        if self._listed:
            lines["law"] = f"[{self.law.status}]\n{self.law.text()}"
        if self._note and len(self) + self._listed + len(self.results) > 1:
            others = "other results, chances" if self.results else "chances"
            lines["note"] = f"{others} and variance are {self._note}"
        lines |= {name: f"not known: {cause}" for name, cause in self._unknown.items()}
        lines["read as"] = "; ".join(self.game.notes)
        lines["method"] = self.method
        if cites := self["value"].cites:
            lines["cites"] = ", ".join(cites)
        if self.unproved:
            lines["unproved"] = self.unproved
        return labelled(lines)


def _strategy_text(strategy: Strategy) -> str:
    lines = list(strategy.rules)
    if strategy.rows:
        lines.append(aligned([strategy.columns, *strategy.rows[:SHOWN_ROWS]]))
    if len(strategy.rows) > SHOWN_ROWS:
        lines.append(f"… and {len(strategy.rows) - SHOWN_ROWS:,} more rows, which --json lists")
    return "\n".join(lines)


def solve(
    game: GameLike,
    parameters: Mapping[str, Any] | None = None,
    /,
    *,
    policy: str | None = None,
    digits: int | None = None,
    law: bool | int = False,
    at: Any = None,
    position: Position | None = _NOT_GIVEN,
    prove: bool = True,
    certificate: str | PathLike[str] | None = None,
    **more_parameters: Any,
) -> Any:
    """The optimal value of a game, or its value under `policy`.

    The game's parameters are keywords, as in `solve(game, faces=12)`. One that is named like an
    option goes in the mapping: `solve(game, {"digits": 3}, digits=20)`. `law` may be the number of
    payoffs to list. `at` asks for the pmf and the cdf at one point, and `position` for the worth
    of each option there. The answer is a `Solution`, or `Words` for a game that returns words.

    >>> solve("maximum_dice", dice=2)["value"]
    8.23611111111 ≈ 593/72  [proved]
    """
    game = load_game(game)
    options = {"policy": policy, "digits": digits, "at": at, "certificate": certificate}
    options |= {"law": None if law is False else law, "prove": None if prove is True else prove}
    if (
        "position" in game.defaults
        and position is not _NOT_GIVEN
        and "position" not in (parameters or {})
    ):
        more_parameters["position"], position = position, None
    position = None if position is _NOT_GIVEN else position
    values = game.bind(_parameters(game, parameters, more_parameters, options))
    check_digits(digits)
    listed = _listed(law)
    spare_inputs(certificate, game.file)
    if certificate is not None and not prove:
        raise BadInput("a certificate needs a proof", "Ask for one of the two only.")

    def solver(part: Game) -> Result:
        found: Result = solve(part, values, policy=policy, digits=digits, prove=prove)["value"]
        return found

    if game.returns_words and certificate is None and position is None:
        return Words(game, values, policy, at, solver)
    program, point = game.compile(policy), None if at is None else _point(at)
    estimates = not listed and at is None and certificate is None
    wanted = None if position is None else read_position(position)
    with without_collection():
        found = _answer(Problem(program, values, digits=digits, may_derive=True), estimates)
    solution = Solution(game, program, values, found.game, digits)
    if listed:
        solution._add_law(listed)
    elif found.game.is_small:
        with suppress(NoAnswer):
            solution["variance"]
    if point is not None:
        solution._add_point(point)
    if wanted is not None:
        solution.options = worths(solution._problem, found.game, wanted)
    if prove:
        with without_collection():
            solution._prove(found)
    if game.results:
        solution._add_results(solver)
    if certificate is not None:
        _certify(solution, certificate)
    return solution


def _answer(problem: Problem, estimates: bool) -> Answer:
    try:
        return answer(problem, "value", METHODS)
    except Unbounded:
        from symbolic.methods.tail.cut_off import cut_off

        if not estimates or (solved := cut_off(problem)) is None:
            raise
        return Answer({}, solved.method, solved=solved)


def _parameters(
    game: Game, mapped: Mapping[str, Any] | None, named: dict[str, Any], options: dict[str, Any]
) -> dict[str, Any]:
    if mapped is not None and not isinstance(mapped, Mapping):
        raise BadInput("parameters are given by name", "Write solve(game, faces=12).")
    mapped = mapped or {}
    for name, value in options.items():
        if value is not None and name in game.defaults and name not in mapped:
            raise BadInput(
                f"`{name}` is both an option of solve() and a parameter of {game.name}",
                f"Set the parameter with solve(game, {{{name!r}: …}}). The keyword is then free "
                "for the option.",
            )
    if twice := sorted(mapped.keys() & named.keys()):
        raise BadInput(f"`{twice[0]}` is given twice", "Keep one of them.")
    return {**mapped, **named}


def _listed(law: bool | int) -> int:
    if isinstance(law, bool):
        return LISTED_PAYOFFS if law else 0
    if not isinstance(law, int) or law < 1:
        raise BadInput("the number of payoffs to list must be a whole number, at least 1")
    return law


def _point(at: Any) -> Fraction:
    role = "the point for the pmf and the cdf"
    given = parse_number(at) if isinstance(at, str) else exact_value(at, role)
    return Fraction(number(given, role))


def _certify(solution: Solution, path: str | PathLike[str]) -> None:
    from symbolic.api.check import write_certificate

    if solution.theorem is None:
        cause = f"there is no proof to write a certificate of: {solution.unproved}"
        raise NoAnswer(cause, "Ask for the value without a certificate, or try a smaller size.")
    write_certificate(path, {"value": solution.theorem})
