"""Writing theorems as a certificate. Nothing here is trusted: a reader replays what is written."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from symbolic.core.errors import BadInput
from symbolic.core.numbers import number_text
from symbolic.kernel.certificate import FORMAT, VERSION, is_claim_name
from symbolic.kernel.games.finite import StateKey
from symbolic.kernel.terms import Term, subterms
from symbolic.kernel.theorem import Theorem, steps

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
    fields = {
        "format": _json(FORMAT),
        "version": _json(VERSION),
        "games": _lines("[]", map(_json, writer.games)),
        "claims": claimed,
        "terms": _lines("[]", map(_json, writer.term_rows)),
        "steps": _lines("[]", map(_json, writer.step_rows)),
    }
    return _lines("{}", (f'"{key}": {value}' for key, value in fields.items())) + "\n"


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _lines(brackets: str, rows: Iterable[str]) -> str:
    return "\n".join(filter(None, [brackets[0], ",\n".join(rows), brackets[1]]))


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


class _Writer:
    def __init__(self, theorems: Iterable[Theorem]) -> None:
        self.games: dict[str, int] = {}
        self.terms: dict[Term, int] = {}
        self.steps: dict[tuple[Any, ...], int] = {}
        self.term_rows: list[Any] = []
        self.step_rows: list[Any] = []
        for theorem in _needed_steps(list(theorems)):
            self.step_rows.append([theorem.rule, *map(self.value, theorem.args)])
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
                    "game": self.games.setdefault(part.data.source, len(self.games)),
                    "policy": part.data.policy,
                    "parameters": part.data.parameters,
                }
                return [part.op, about, *args]
        return [part.op, *args]

    def value(self, value: Any) -> Any:
        match value:
            case None:
                return None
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
                return [self.value(item) for item in value if not isinstance(item, StateKey)]
        raise BadInput(f"a certificate cannot hold a {type(value).__name__}")
