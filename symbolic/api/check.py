"""Saving a certificate, and checking one: its claims, and then its models against their sources."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

from symbolic.api.files import reason, write_atomically
from symbolic.core import ir
from symbolic.core.errors import BadInput, DiceproofError, LimitReached, printable
from symbolic.core.limits import limits
from symbolic.kernel import certificate, printing, writing
from symbolic.kernel.games.plays import MEANINGS, Play
from symbolic.kernel.games.sources import compare_with_source
from symbolic.kernel.lemmas import LEMMAS
from symbolic.kernel.models import Model
from symbolic.kernel.terms import Term, implies, subterms
from symbolic.kernel.theorem import Theorem, steps

MOST_CHARACTERS_SHOWN = 10_000_000


@dataclass(frozen=True)
class CheckedClaim:
    """One theorem of a certificate, as text printed from the terms that the kernel accepted."""

    variables: Mapping[str, tuple[str, ...]]
    """The names of the free variables, by sort. The claim holds for all their values."""
    hypotheses: tuple[str, ...]
    """Those of the theorem, then the guards with which its conclusion opens."""
    conclusion: str
    statement: str
    """The variables, the hypotheses and the conclusion in one line."""
    cites: tuple[str, ...]
    proof: Theorem


@dataclass(frozen=True, repr=False)
class Checked:
    """What a certificate proves. `games` holds the source of each game that a claim names."""

    claims: Mapping[str, CheckedClaim]
    games: Mapping[str, str]
    meanings: Mapping[str, str]
    steps: int
    version: int
    """The certificate's. Version 1 stores no model, so its claims are replayed on the source's."""

    @property
    def statement(self) -> str:
        """The statement of each claim, one to a line."""
        return "\n".join(claim.statement for claim in self.claims.values())

    @property
    def cites(self) -> tuple[str, ...]:
        return tuple(sorted({name for claim in self.claims.values() for name in claim.cites}))

    @property
    def checked(self) -> dict[str, str]:
        """What was found of the proof and of the source. They rest on different code."""
        if not self.games:
            return {}
        if self.version == 1:
            return {
                "proof": "the claims hold of the model that was compiled from the source",
                "source": "version 1 stores no model, so the proof rests on the compiler too",
            }
        return {
            "proof": "the claims hold of the stored model",
            "source": "the stored model is what the source above compiles to",
        }

    def json(self) -> dict[str, Any]:
        keys = ("variables", "hypotheses", "conclusion", "statement", "cites")
        return {
            "status": "proved",
            "statement": self.statement,
            "cites": list(self.cites),
            "claims": {
                name: {key: getattr(claim, key) for key in keys}
                for name, claim in self.claims.items()
            },
            "games": dict(self.games),
            "steps": self.steps,
            "version": self.version,
            "checked": self.checked,
        }

    def text(self) -> str:
        blocks = [_game_text(name, source) for name, source in self.games.items()]
        blocks += [_claim_text(name, claim) for name, claim in self.claims.items()]
        if not self.games:
            blocks.append("No claim here is about a game.")
        blocks.append(_glossary("Where", self.meanings))
        blocks.append(_glossary("Cited", {name: LEMMAS[name].source for name in self.cites}))
        blocks.append(_glossary("Checked", self.checked))
        count = "1 step" if self.steps == 1 else f"{self.steps:,} steps"
        return "\n\n".join([*filter(None, blocks), f"proved: the kernel replayed {count}"])

    def __repr__(self) -> str:
        return self.text()


def check(path: str | PathLike[str]) -> Checked:
    """Replay the certificate in this file, and say what it proves.

    Raises `FalseClaim` if a step fails, the proof is of another claim or the model is of another
    source, `BadInput` if the file is malformed or of a later version, and `NoAnswer` if it takes
    too much work or its model cannot be compared with its source.

    >>> proved = solve("craps", certificate="craps.json")
    >>> "244/495" in check("craps.json").statement
    True
    """
    try:
        return _describe(*certificate.read_and_replay(_read(path)))
    except DiceproofError as error:
        error.file = str(path)
        raise


def write_certificate(path: str | PathLike[str], claims: Mapping[str, Theorem]) -> None:
    """Save these named kernel theorems. The file is replaced whole, or not at all."""
    write_atomically(path, writing.dumps(claims))


def _read(path: str | PathLike[str]) -> bytes:
    """The file, or enough of it to show that it passes the limit."""
    data = bytearray()
    try:
        with open(path, "rb") as file:
            while len(data) <= limits().certificate_bytes and (block := file.read(2**20)):
                data += block
    except (OSError, ValueError) as error:
        cause = f"cannot read this file ({reason(error)})"
        raise BadInput(cause, "Give the path of a certificate.") from None
    return bytes(data)


def _describe(version: int, theorems: Mapping[str, Theorem]) -> Checked:
    stated = [part for each in theorems.values() for part in (*each.hypotheses, each.conclusion)]
    labels: dict[str, str] = {}
    games: dict[str, str] = {}
    meanings: dict[str, str] = {}
    quantities = [part for part in subterms(*stated) if part.op == "game"]
    sources = {model: _source(model) for model in dict.fromkeys(q.data.model for q in quantities)}
    for part in quantities:
        play, about = Play.of(part), part.data
        name = play.program.name
        distinct = f"{name}#{len(labels) + 1}" if name in labels.values() else name
        label = labels.setdefault(about.source, distinct)
        games[label] = sources[about.model]
        meanings[about.quantity] = MEANINGS[about.quantity]
        if play.start:
            policy = "" if about.policy is None else f", policy {about.policy!r}"
            location = about.model.location(play.start)
            start = f"(#point={play.start})" if version == 1 else f" from {location}"
            meanings[f"{label}{start}{policy}"] = _start_text(play)
    return Checked(
        claims={name: _describe_claim(each, labels, version) for name, each in theorems.items()},
        games=games,
        meanings=meanings,
        steps=len(steps(*theorems.values())),
        version=version,
    )


def _source(model: Model) -> str:
    """The source, as the compiler reads it, once it is known to be that of the model."""
    try:
        return compare_with_source(model).source
    except DiceproofError as error:
        place = f"line {error.line} of its source: " if error.line else ""
        held = f"the claims hold of the stored model of {model.program.name[:100]!r}"
        raise type(error)(f"{held}, but {place}{error.cause}", error.cure) from None


def _start_text(play: Play) -> str:
    first = play.program.code[play.start]
    what = {ir.Choose: "the choice", ir.Draw: "the roll"}.get(type(first), "an instruction")
    return f"played from {what} on line {first.line}, with the variables as given and no tally yet"


def _describe_claim(theorem: Theorem, labels: Mapping[str, str], version: int) -> CheckedClaim:
    whole = implies(*theorem.hypotheses, theorem.conclusion)
    names = printing.variable_names(whole)
    hypotheses, conclusion = [], whole
    while conclusion.op == "implies":
        guard, conclusion = conclusion.args
        hypotheses.append(guard)

    def show(part: Term) -> str:
        shown = printing.text(part, MOST_CHARACTERS_SHOWN, labels, names, numbered=version == 1)
        if len(shown) > MOST_CHARACTERS_SHOWN:
            raise LimitReached(f"a claim takes over {MOST_CHARACTERS_SHOWN:,} characters to state")
        return shown

    sorts = sorted({each.sort.value for each in names})
    variables = {
        sort: tuple(name for each, name in names.items() if each.sort == sort) for sort in sorts
    }
    opening = "".join(f"for all {sort} {', '.join(each)}: " for sort, each in variables.items())
    return CheckedClaim(
        variables=variables,
        hypotheses=tuple(map(show, hypotheses)),
        conclusion=show(conclusion),
        statement=opening + show(whole),
        cites=tuple(sorted(theorem.cites)),
        proof=theorem,
    )


def _game_text(name: str, source: str) -> str:
    lines = map(printable, source.rstrip("\n").split("\n"))
    rows = (f"{number:4} | {line}".rstrip() for number, line in enumerate(lines, 1))
    return "\n".join([f"Game {name}", *rows])


def _claim_text(name: str, claim: CheckedClaim) -> str:
    rows = [("for all", f"{sort} {', '.join(names)}") for sort, names in claim.variables.items()]
    rows += [("hypothesis", each) for each in claim.hypotheses] or [("hypotheses", "none")]
    rows += [("statement", claim.conclusion), ("cites", ", ".join(claim.cites) or "nothing")]
    return "\n".join([f"Claim {name}", *(f"  {label:<11} {words}" for label, words in rows)])


def _glossary(title: str, entries: Mapping[str, str]) -> str:
    rows = [
        textwrap.fill(f"{name}: {words}", 100, initial_indent="  ", subsequent_indent="    ")
        for name, words in entries.items()
    ]
    return "\n".join([title, *rows]) if rows else ""
