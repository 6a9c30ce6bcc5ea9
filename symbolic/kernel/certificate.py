"""Reading a certificate, and replaying it through the rules.

The whole file is read before any rule runs, so a malformed file is never reported as false.
docs/reference/certificates.md has the format.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import symbolic.kernel.games
import symbolic.kernel.rules  # noqa: F401  (importing the rules fills RULES)
from symbolic.core.budget import spend
from symbolic.core.errors import BadInput, DiceproofError, NoAnswer
from symbolic.core.limits import exceeded, limits, metered
from symbolic.core.numbers import Number
from symbolic.kernel.documents import (
    MOST_NESTING,
    Malformed,
    brief,
    earlier,
    fields,
    parse,
    rational,
    words,
)
from symbolic.kernel.games.finite import StateKey
from symbolic.kernel.games.plays import MEANINGS
from symbolic.kernel.models import Model, point_of, read_value
from symbolic.kernel.terms import PROPOSITION, About, Sort, Term, make, term
from symbolic.kernel.theorem import RULES, Rejected, Theorem, require

FORMAT = "diceproof certificate"
VERSION = 2

_SORTS = {sort.value: sort for sort in Sort}


@dataclass(frozen=True)
class _Premise:
    step: int


@dataclass(frozen=True)
class _Claim:
    hypotheses: tuple[Term, ...]
    conclusion: Term
    step: int


class Replayed(NamedTuple):
    version: int
    theorems: dict[str, Theorem]


def replay(text: str | bytes) -> dict[str, Theorem]:
    """The theorems that a certificate claims, by name, each proved again by the kernel.

    They hold of the stored models. Whether those are the models of their sources is not checked.
    """
    return read_and_replay(text).theorems


def read_and_replay(text: str | bytes) -> Replayed:
    try:
        with metered("the certificate", limits().proof_work):
            reader = _Reader(parse(text))
            proved: list[Theorem] = []
            for name, args in reader.steps:
                old = (reader.version, name) == (1, "finite_game")
                rule = _version1().finite_game if old else RULES[name]
                try:
                    proved.append(rule(*_resolve(args, proved)))
                except DiceproofError as error:
                    raise _at_step(len(proved), error) from None
    except RecursionError:
        raise exceeded("nesting", "the certificate is nested too deeply") from None
    for name, claim in reader.claims.items():
        _compare(name, claim, proved[claim.step])
    return Replayed(reader.version, {name: proved[c.step] for name, c in reader.claims.items()})


def _version1() -> Any:
    """Loaded on demand, since it needs the compiler."""
    from symbolic.kernel.games import version1

    return version1


def is_claim_name(name: str) -> bool:
    return re.fullmatch(r"[\w.]{1,100}", name) is not None


def _at_step(step: int, error: DiceproofError) -> DiceproofError:
    """The error to report. A step that is beyond its rule has failed, like any other."""
    kind = Rejected if type(error) is NoAnswer else type(error)
    place = f"line {error.line} of its game: " if error.line else ""
    return kind(f"step {step}: {place}{error.cause}", error.cure)


def _compare(name: str, claim: _Claim, theorem: Theorem) -> None:
    if theorem.conclusion is not claim.conclusion:
        raise Rejected(f"`{name}` claims {claim.conclusion}, but proves {theorem.conclusion}")
    same = set(theorem.hypotheses) == set(claim.hypotheses)
    needed, listed = list(theorem.hypotheses), list(claim.hypotheses)
    require(same, "`{}` lists the hypotheses {}, but its proof has {}", name, listed, needed)


def _resolve(value: Any, proved: list[Theorem]) -> Any:
    if isinstance(value, tuple):
        return tuple([_resolve(item, proved) for item in value])
    return proved[value.step] if isinstance(value, _Premise) else value


def _number(value: str) -> Number:
    spend("proof", (len(value) // 500) ** 2)
    return rational(value)


def _version(document: Any) -> int:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Malformed(f'it is not an object whose `format` is "{FORMAT}"')
    version = document.get("version")
    if type(version) is not int:
        raise Malformed(f"its version is {brief(version)}, and must be a JSON integer")
    if not 1 <= version <= VERSION:
        raise BadInput(
            f"its version is {brief(version)}, and this release reads versions 1 to {VERSION}",
            "Check it with the release that wrote it, or a later one.",
        )
    return version


class _Reader:
    """The models, terms, steps and claims of a certificate, none of them believed yet."""

    def __init__(self, document: Any) -> None:
        self.version = _version(document)
        kinds = {"games": list, "claims": dict, "terms": list, "steps": list}
        kinds |= {"models": list} if self.version > 1 else {}
        _, _, games, claims, terms, steps, *_ = fields(
            document, "it", format=str, version=int, **kinds
        )
        self.games = [words(source) for source in games]
        self.models = [self.model(entry) for entry in document.get("models", ())]
        self.points: Mapping[str, int] = {}
        """The locations of the game that the current step is about."""
        self.terms: list[Term] = []
        for entry in terms:
            self.terms.append(self.term(entry, 0))
        self.steps: list[tuple[str, tuple[Any, ...]]] = []
        for entry in steps:
            self.steps.append(self.step(entry))
        self.claims = {name: self.claim(name, entry) for name, entry in claims.items()}
        if not self.claims:
            raise Malformed("it claims nothing")

    def model(self, entry: Any) -> Model:
        game, model = fields(entry, "an entry of `models`", game=int, model=dict)
        return Model.of(model, self.games[earlier(game, len(self.games), "game")])

    def claim(self, name: str, entry: Any) -> _Claim:
        if not is_claim_name(name):
            raise Malformed(f"{brief(name)} cannot be the name of a claim")
        given, claimed, step = fields(
            entry, f"the claim `{name}`", hypotheses=list, conclusion=object, step=int
        )
        parts = [self.term(part, 0) for part in (*given, claimed)]
        if any(part.sort is not PROPOSITION or part.loose for part in parts):
            raise Malformed(f"the claim `{name}` is not made of propositions")
        return _Claim(tuple(parts[:-1]), parts[-1], earlier(step, len(self.steps), "step"))

    def step(self, entry: Any) -> tuple[str, tuple[Any, ...]]:
        match entry:
            case [str(name), *args] if name in RULES:
                first = self.value(args[:1], 0)
                about = first[0].data if first and isinstance(first[0], Term) else None
                self.points = about.model.points if isinstance(about, About) else {}
                return name, first + self.value(args[1:], 0)
            case [name, *_]:
                raise Malformed(f"step {len(self.steps)} uses the unknown rule {brief(name)}")
        raise Malformed(f"step {len(self.steps)} is not a list of a rule and its arguments")

    def term(self, entry: Any, depth: int) -> Term:
        _descend(depth)
        match entry:
            case int():
                return self.terms[earlier(entry, len(self.terms), "term")]
            case str():
                return term(_number(entry))
            case ["variable", str(name), str(sort)] if sort in _SORTS:
                return make("variable", data=(name, _SORTS[sort]))
            case ["bound", index, str(sort)] if sort in _SORTS and type(index) is int:
                return make("bound", data=(index, _SORTS[sort]))
            case ["fun", str(sort), body] if sort in _SORTS:
                return make("fun", self.term(body, depth + 1), data=_SORTS[sort])
            case ["game", about, *parts]:
                args = [self.term(part, depth + 1) for part in parts]
                game = self.game(about, args)
                if game.data.quantity in MEANINGS:
                    return game
                raise Malformed(f"a game has no quantity {brief(game.data.quantity)}")
            case [str(op), *parts]:
                return make(op, *[self.term(part, depth + 1) for part in parts])
        raise Malformed(f"{brief(entry)} is not a term")

    def game(self, entry: Any, args: list[Term]) -> Term:
        if self.version == 1:
            return cast(Term, _version1().game_term(entry, args, self.games))
        quantity, index, start, names = fields(
            entry, "a game term", quantity=str, model=int, start=str, parameters=list
        )
        model = self.models[earlier(index, len(self.models), "model")]
        about = About(quantity, model, tuple(map(words, names)), point_of(start, model.points))
        return make("game", *args, data=about)

    def value(self, entry: Any, depth: int) -> Any:
        """An argument of a rule."""
        _descend(depth)
        match entry:
            case None:
                return None
            case str():
                return _number(entry)
            case list():
                return tuple([self.value(item, depth + 1) for item in entry])
            case {"term": part, **rest} if not rest:
                return self.term(part, depth + 1)
            case {"step": index, **rest} if not rest:
                return _Premise(earlier(index, len(self.steps), "step"))
            case {"text": text, **rest} if not rest:
                return words(text)
            case {"location": location, **rest} if not rest and self.version > 1:
                return point_of(location, self.points)
            case {"state": [location, *values], **rest} if not rest and self.version > 1:
                return StateKey((point_of(location, self.points), *map(read_value, values)))
        raise Malformed(f"step {len(self.steps)} cannot take {brief(entry)} as an argument")


def _descend(depth: int) -> None:
    spend("proof", 1)
    if depth > MOST_NESTING:
        raise Malformed(f"it is nested more than {MOST_NESTING} deep")
