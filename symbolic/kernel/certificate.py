"""Reading a certificate, and replaying it through the rules. docs/certificates.md has the format.

The whole file is read before any rule runs, so a malformed file is never reported as false.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

import symbolic.kernel.games
import symbolic.kernel.rules  # noqa: F401  (importing the rules fills RULES)
from symbolic.core.budget import spend
from symbolic.core.errors import BadInput, DiceproofError, NoAnswer
from symbolic.core.limits import exceeded, limits, metered
from symbolic.core.numbers import parse_digits
from symbolic.kernel.terms import PROPOSITION, About, Sort, Term, make, term
from symbolic.kernel.theorem import RULES, Rejected, Theorem, require

FORMAT = "diceproof certificate"
VERSION = 1
MOST_NESTING = 250

_RATIONAL = re.compile(r"(-?)([0-9]+)(?:/(0*[1-9][0-9]*))?")
_SORTS = {sort.value: sort for sort in Sort}


class Malformed(BadInput):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"this is not a well-formed certificate: {cause}",
            "Write one with `diceproof solve GAME --certificate FILE`.",
        )


@dataclass(frozen=True)
class _Premise:
    step: int


@dataclass(frozen=True)
class _Claim:
    hypotheses: tuple[Term, ...]
    conclusion: Term
    step: int


def replay(text: str | bytes) -> dict[str, Theorem]:
    """The theorems that a certificate claims, by name, each proved again by the kernel."""
    with metered("the certificate", limits().proof_work):
        reader = _Reader(_parse(text))
        proved: list[Theorem] = []
        for name, args in reader.steps:
            try:
                proved.append(RULES[name](*_resolve(args, proved)))
            except DiceproofError as error:
                raise _at_step(len(proved), error) from None
    for name, claim in reader.claims.items():
        _compare(name, claim, proved[claim.step])
    return {name: proved[claim.step] for name, claim in reader.claims.items()}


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


def _parse(text: str | bytes) -> Any:
    if len(text) > limits().certificate_bytes:
        raise exceeded("certificate_bytes", "the certificate is too large")
    try:
        return json.loads(
            text,
            object_pairs_hook=_object,
            parse_int=_index,
            parse_float=_inexact,
            parse_constant=_inexact,
        )
    except json.JSONDecodeError as error:
        raise Malformed(f"it is not JSON ({error})") from None
    except UnicodeDecodeError:
        raise Malformed("it is not Unicode text") from None
    except RecursionError:
        raise Malformed(f"it is nested more than {MOST_NESTING} deep") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise Malformed(f"the key {_brief(key)} occurs twice")
        found[key] = value
    return found


def _index(digits: str) -> int:
    if len(digits) > 12:
        raise Malformed('a number must be a string, such as "7/2"')
    return int(digits)


def _inexact(digits: str) -> NoReturn:
    raise Malformed(f'{digits[:40]} is a float, and a number must be a string, such as "7/2"')


def _brief(value: Any) -> str:
    """A glimpse of a JSON value that is safe to print."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return json.dumps(value)[:60]


def _fields(value: Any, what: str, **kinds: Any) -> list[Any]:
    """The values of an object that has exactly these keys, with values of these types."""
    if not isinstance(value, dict) or value.keys() != kinds.keys():
        raise Malformed(f"{what} must be an object with the keys {', '.join(kinds)}")
    for key, kind in kinds.items():
        if not isinstance(value[key], kind):
            raise Malformed(f"`{key}` of {what} cannot be {_brief(value[key])}")
    return [value[key] for key in kinds]


def _earlier(index: Any, count: int, what: str) -> int:
    if type(index) is not int or not 0 <= index < count:
        raise Malformed(f"{_brief(index)} is not the index of an earlier {what}")
    return index


def _text(value: Any) -> str:
    if not isinstance(value, str) or re.search("[\ud800-\udfff]", value):
        raise Malformed(f"{_brief(value)} is not text")
    return value


def _number(value: str) -> int | Fraction:
    found = _RATIONAL.fullmatch(value)
    if not found:
        raise Malformed(f'{_brief(value)} is not a rational, such as "7/2"')
    spend("proof", (len(value) // 500) ** 2)
    minus, top, bottom = found.groups()
    numerator = -parse_digits(top) if minus else parse_digits(top)
    return Fraction(numerator, parse_digits(bottom)) if bottom else numerator


class _Reader:
    """The games, terms, steps and claims of a certificate, none of them believed yet."""

    def __init__(self, document: Any) -> None:
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise Malformed(f'it is not an object whose `format` is "{FORMAT}"')
        version = document.get("version")
        if type(version) is not int or version != VERSION:
            raise Malformed(f"its version is {_brief(version)}, and this release reads {VERSION}")
        kinds = {"games": list, "claims": dict, "terms": list, "steps": list}
        *_, games, claims, terms, steps = _fields(document, "it", format=str, version=int, **kinds)
        self.games = [_text(source) for source in games]
        self.terms: list[Term] = []
        for entry in terms:
            self.terms.append(self.term(entry, 0))
        self.steps: list[tuple[str, tuple[Any, ...]]] = []
        for entry in steps:
            self.steps.append(self.step(entry))
        self.claims = {name: self.claim(name, entry) for name, entry in claims.items()}
        if not self.claims:
            raise Malformed("it claims nothing")

    def claim(self, name: str, entry: Any) -> _Claim:
        if not is_claim_name(name):
            raise Malformed(f"{_brief(name)} cannot be the name of a claim")
        given, claimed, step = _fields(
            entry, f"the claim `{name}`", hypotheses=list, conclusion=object, step=int
        )
        parts = [self.term(part, 0) for part in (*given, claimed)]
        if any(part.sort is not PROPOSITION or part.loose for part in parts):
            raise Malformed(f"the claim `{name}` is not made of propositions")
        return _Claim(tuple(parts[:-1]), parts[-1], _earlier(step, len(self.steps), "step"))

    def step(self, entry: Any) -> tuple[str, tuple[Any, ...]]:
        match entry:
            case [str(name), *args] if name in RULES:
                return name, self.value(args, 0)
            case [name, *_]:
                raise Malformed(f"step {len(self.steps)} uses the unknown rule {_brief(name)}")
        raise Malformed(f"step {len(self.steps)} is not a list of a rule and its arguments")

    def term(self, entry: Any, depth: int) -> Term:
        _descend(depth)
        match entry:
            case int():
                return self.terms[_earlier(entry, len(self.terms), "term")]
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
                return make("game", *args, data=self.about(about))
            case [str(op), *parts]:
                return make(op, *[self.term(part, depth + 1) for part in parts])
        raise Malformed(f"{_brief(entry)} is not a term")

    def about(self, entry: Any) -> About:
        quantity, game, policy, names = _fields(
            entry, "a game term", quantity=str, game=int, policy=str | None, parameters=list
        )
        source = self.games[_earlier(game, len(self.games), "game")]
        return About(quantity, source, policy and _text(policy), tuple(map(_text, names)))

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
                return _Premise(_earlier(index, len(self.steps), "step"))
            case {"text": words, **rest} if not rest:
                return _text(words)
        raise Malformed(f"step {len(self.steps)} cannot take {_brief(entry)} as an argument")


def _descend(depth: int) -> None:
    spend("proof", 1)
    if depth > MOST_NESTING:
        raise Malformed(f"it is nested more than {MOST_NESTING} deep")
