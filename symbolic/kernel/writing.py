"""Writing theorems as a certificate. Nothing here is trusted: a reader replays what is written."""

from __future__ import annotations

import inspect
import json
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, get_args, get_origin

from symbolic.core.errors import BadInput
from symbolic.core.numbers import number_text
from symbolic.kernel.certificate import FORMAT, VERSION, is_claim_name
from symbolic.kernel.games.finite import StateKey, exit_states
from symbolic.kernel.games.plays import Play
from symbolic.kernel.games.sources import value_entry
from symbolic.kernel.games.states import StateSpace, explore
from symbolic.kernel.models import Model
from symbolic.kernel.terms import Term, subterms
from symbolic.kernel.theorem import RULES, Theorem, steps

MOST_NODES_IN_PLACE = 500
"""A claim up to this size is written out in full, so that it can be read without the table."""


def dumps(claims: Mapping[str, Theorem]) -> str:
    """A certificate of these named theorems. The same proofs always give the same text."""
    if not claims or not all(map(is_claim_name, claims)):
        raise BadInput(
            "a certificate needs at least one claim, and a name for each",
            "Use up to 100 letters, digits, underscores and dots for a name.",
        )
    writer = _Writer(claims.values())
    named = (f"{_json(name)}: {_json(writer.claim(theorem))}" for name, theorem in claims.items())
    claimed = _lines("{}", named)
    sources = list(dict.fromkeys(model.source for model in writer.models))
    models = (_model(sources.index(model.source), model) for model in writer.models)
    fields = {
        "format": _json(FORMAT),
        "version": _json(VERSION),
        "games": _lines("[]", map(_json, sources)),
        "models": _lines("[]", models),
        "claims": claimed,
        "terms": _lines("[]", map(_json, writer.term_rows)),
        "steps": _lines("[]", map(_json, writer.step_rows)),
    }
    return _lines("{}", (f'"{key}": {value}' for key, value in fields.items())) + "\n"


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _lines(brackets: str, rows: Iterable[str]) -> str:
    return "\n".join(filter(None, [brackets[0], ",\n".join(rows), brackets[1]]))


def _model(game: int, model: Model) -> str:
    """The game's code comes last, with a line for each location."""
    entry = json.loads(model.text)
    code = _lines("[]", map(_json, entry.pop("code")))
    return f'{{"game":{game},"model":{_json(entry)[:-1]},"code":{code}}}}}'


def _content(theorem: Theorem) -> tuple[Any, ...]:
    return frozenset(theorem.hypotheses), theorem.conclusion, theorem.cites


def _needed_steps(theorems: list[Theorem]) -> list[Theorem]:
    """The steps of these proofs, keeping only the first proof of anything proved twice."""
    first: dict[tuple[Any, ...], Theorem] = {}
    for theorem in steps(*theorems):
        first.setdefault(_content(theorem), theorem)
    needed = set(map(_content, theorems))
    for content, theorem in reversed(first.items()):
        if content in needed:
            needed.update(map(_content, theorem.premises))
    return [theorem for content, theorem in first.items() if content in needed]


@cache
def _kinds(rule: str) -> tuple[Any, ...]:
    parameters = inspect.signature(RULES[rule], eval_str=True).parameters
    return tuple(parameter.annotation for parameter in parameters.values())


def _by_name(theorem: Theorem) -> tuple[Any, ...]:
    """The arguments of a step, with its points and its states given by the names of locations."""
    if not RULES[theorem.rule].__module__.startswith(f"{__package__}.games."):
        return theorem.args
    game, *others = theorem.args
    if theorem.rule in ("finite_game", "finite_with_tail"):
        others[0] = _keyed(game, *others[:2])
    locations = list(game.data.model.points)

    def named(value: Any, kind: Any) -> Any:
        if isinstance(value, StateKey):
            return {"state": [locations[value.state[0]], *map(value_entry, value.state[1:])]}
        if not isinstance(value, tuple):
            return {"location": locations[value]} if get_origin(kind) is Annotated else value
        parts = get_args(kind) if get_origin(kind) is tuple else (None, ...)
        return tuple(map(named, value, parts[:1] * len(value) if parts[-1] is ... else parts))

    return tuple(map(named, (game, *others), _kinds(theorem.rule)))


def _keyed(game: Term, table: Any, exits: Any = ()) -> Any:
    """A table whose rows name their states, even if it came from a certificate of version 1."""
    if not table or isinstance(table[0][0], StateKey):
        return table
    space = StateSpace(Play.of(game))
    states = explore(space, len(table), exit_states(space, exits)) or ()
    return tuple((StateKey(state), *row) for state, row in zip(states, table, strict=True))


class _Writer:
    def __init__(self, theorems: Iterable[Theorem]) -> None:
        self.models: dict[Model, int] = {}
        self.terms: dict[Term, int] = {}
        self.steps: dict[tuple[Any, ...], int] = {}
        self.term_rows: list[Any] = []
        self.step_rows: list[Any] = []
        for theorem in _needed_steps(list(theorems)):
            self.step_rows.append([theorem.rule, *map(self.value, _by_name(theorem))])
            self.steps[_content(theorem)] = len(self.steps)

    def claim(self, theorem: Theorem) -> dict[str, Any]:
        return {
            "hypotheses": [self.in_place(part) for part in theorem.hypotheses],
            "conclusion": self.in_place(theorem.conclusion),
            "step": self.steps[_content(theorem)],
        }

    def in_place(self, whole: Term) -> Any:
        sizes: dict[Term, int] = {}
        rows: dict[Term, Any] = {}
        for part in subterms(whole):
            sizes[part] = 1 + sum(sizes[arg] for arg in part.args)
            rows[part] = self.row(part, [rows[arg] for arg in part.args])
        return rows[whole] if sizes[whole] <= MOST_NODES_IN_PLACE else self.index(whole)

    def index(self, whole: Term) -> int:
        for part in subterms(whole, enter=lambda each: each not in self.terms):
            if part not in self.terms:
                self.term_rows.append(self.row(part, [self.terms[arg] for arg in part.args]))
                self.terms[part] = len(self.terms)
        return self.terms[whole]

    def row(self, part: Term, args: list[Any]) -> Any:
        match part.op:
            case "number":
                return number_text(part.data)
            case "variable" | "bound":
                return [part.op, *part.data]
            case "fun":
                return [part.op, part.data, *args]
            case "game":
                about = {
                    "quantity": part.data.quantity,
                    "model": self.models.setdefault(part.data.model, len(self.models)),
                    "start": part.data.model.location(part.data.start),
                    "parameters": part.data.parameters,
                }
                return [part.op, about, *args]
        return [part.op, *args]

    def value(self, value: Any) -> Any:
        match value:
            case None | dict():
                return value
            case Term():
                return {"term": self.index(value)}
            case Theorem():
                return {"step": self.steps[_content(value)]}
            case int():
                return number_text(value)
            case Fraction():
                return number_text(value) + "/1" * (value.denominator == 1)
            case str():
                return {"text": value}
            case tuple():
                return [self.value(item) for item in value]
        raise BadInput(f"a certificate cannot hold a {type(value).__name__}")
