"""Strict reading of the JSON that certificates and models are written in."""

from __future__ import annotations

import json
import re
from fractions import Fraction
from typing import Any, NoReturn

from symbolic.core.errors import BadInput
from symbolic.core.limits import exceeded, limits
from symbolic.core.numbers import Number, parse_digits

MOST_NESTING = 250

_RATIONAL = re.compile(r"(-?)([0-9]+)(?:/(0*[1-9][0-9]*))?")


class Malformed(BadInput):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"this is not a well-formed certificate: {cause}",
            "Write one with `diceproof solve GAME --certificate FILE`.",
        )


def parse(text: str | bytes) -> Any:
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
            raise Malformed(f"the key {brief(key)} occurs twice")
        found[key] = value
    return found


def _index(digits: str) -> int:
    if len(digits) > 12:
        raise Malformed('a number must be a string, such as "7/2"')
    return int(digits)


def _inexact(digits: str) -> NoReturn:
    raise Malformed(f'{digits[:40]} is a float, and a number must be a string, such as "7/2"')


def brief(value: Any) -> str:
    """A glimpse of a JSON value that is safe to print."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return json.dumps(value)[:60]


def fields(value: Any, what: str, **kinds: Any) -> list[Any]:
    """The values of an object that has exactly these keys, with values of these types."""
    if not isinstance(value, dict) or value.keys() != kinds.keys():
        raise Malformed(f"{what} must be an object with the keys {', '.join(kinds)}")
    for key, kind in kinds.items():
        if not isinstance(value[key], kind):
            raise Malformed(f"`{key}` of {what} cannot be {brief(value[key])}")
    return [value[key] for key in kinds]


def earlier(index: Any, count: int, what: str) -> int:
    if type(index) is not int or not 0 <= index < count:
        raise Malformed(f"{brief(index)} is not the index of an earlier {what}")
    return index


def words(value: Any) -> str:
    if not isinstance(value, str) or re.search("[\ud800-\udfff]", value):
        raise Malformed(f"{brief(value)} is not text")
    return value


def rational(value: str) -> Number:
    found = _RATIONAL.fullmatch(value)
    if not found:
        raise Malformed(f'{brief(value)} is not a rational, such as "7/2"')
    minus, top, bottom = found.groups()
    numerator = -parse_digits(top) if minus else parse_digits(top)
    return Fraction(numerator, parse_digits(bottom)) if bottom else numerator
