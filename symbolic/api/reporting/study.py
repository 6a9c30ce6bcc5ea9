"""One game under study. Each result is worked out once, when a section first needs it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from symbolic.api.derive import Formulas, derive
from symbolic.api.expand import Expanded, expand
from symbolic.api.reporting.proofs import Proofs
from symbolic.api.results import Result
from symbolic.api.solve import Solution, solve
from symbolic.core import ir
from symbolic.core.errors import NoAnswer
from symbolic.kernel.terms import term
from symbolic.reading.game import Game
from symbolic.render.document import Section, Span, Text
from symbolic.render.letters import Letters
from symbolic.render.prose import prose

T = TypeVar("T")
TERMS = 4


@dataclass
class Study:
    """`missing` gives the reason for each result that was tried and has no answer."""

    game: Game
    values: Mapping[str, ir.Value]
    symbols: tuple[str, ...] = ()
    policy: str | None = None
    missing: dict[str, str] = field(default_factory=dict)

    @property
    def program(self) -> ir.Program:
        return self.game.compile(self.policy)

    @cached_property
    def letters(self) -> Letters:
        """For the parameters, and for the variables that last from one roll to the next."""
        program = self.program
        events = (
            at for at, step in enumerate(program.code) if isinstance(step, ir.Draw | ir.Choose)
        )
        points = ir.loop_heads(program).union(events)
        lasting = sorted({name for point in points for name in program.live[point]})
        named = (name for name in lasting if name.isidentifier() and name != "_")
        return Letters([*program.parameters, *named])

    @cached_property
    def proofs(self) -> Proofs:
        """The theorems of the report, which has introduced the game and its letters."""
        proofs, values = Proofs(self.letters), self.values.items()
        fixed = {
            k: term(v) for k, v in values if type(v) in (int, Fraction) and k not in self.symbols
        }
        proofs.notation.know_game(self.program, self.payoff, fixed)
        proofs.notation.know_names(self.letters.names)
        return proofs

    @property
    def payoff(self) -> str:
        """The letter for the payoff."""
        return "X" if "G" in self.values else "G"

    def attempt(self, name: str, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except NoAnswer as error:
            self.missing[name] = error.cause
            return None

    @cached_property
    def solution(self) -> Solution | None:
        return self.attempt("value", lambda: solve(self.game, self.values, policy=self.policy))

    @cached_property
    def formulas(self) -> Formulas | None:
        def work() -> Formulas:
            return derive(self.game, *self.symbols, parameters=self.values, policy=self.policy)

        found = self.attempt("formulas", work)
        return found if found and found.derivation else None

    @cached_property
    def expanded(self) -> Expanded | None:
        if len(self.symbols) != 1 or self.formulas is None:
            return None
        size = self.symbols[0]
        others = {name: value for name, value in self.values.items() if name != size}
        return self.attempt(
            "expansions", lambda: expand(self.game, size, others, terms=TERMS, policy=self.policy)
        )

    def solved_at(self, changes: Mapping[str, ir.Value], policy: str | None = None) -> Solution:
        """The game with other parameters or another policy, without a proof."""
        values = {**self.values, **changes}
        found: Solution = solve(self.game, values, policy=policy or self.policy, prove=False)
        return found

    def prose(self, text: str) -> tuple[Span, ...]:
        """One of the package's sentences, with the game's variables set as mathematics."""
        words = (name for name in self.letters.names if self._is_variable(name, text))
        return prose(text, tuple(words), self.letters.of)

    @staticmethod
    def _is_variable(name: str, text: str) -> bool:
        """Whether a word such as `faces` stands next to a sign somewhere, or is only English."""
        signs = ("({}", "{})", "{}/", "/{}", "{}*", "*{}", "{} <", "{} >", "{} =", "{} ≥", "{} ≤")
        return any(sign.format(name) in text for sign in signs)


@dataclass(frozen=True)
class Article:
    """What a library writes about its own game, in place of the plain report.

    `headlines` are the results that `diceproof studies` prints. `sources` is the bibliography.
    """

    title: str
    abstract: Text
    sections: Sequence[Section | None]
    headlines: Mapping[str, Result] = field(default_factory=dict)
    sources: Mapping[str, Text] = field(default_factory=dict)
