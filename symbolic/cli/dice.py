"""`diceproof dice`."""

import re
from typing import Annotated

import typer

from symbolic.cli.common import JsonOption, LimitOption, emit
from symbolic.core.errors import BadInput

SETTINGS = {"ignore_unknown_options": True}
"""Notation may start with a minus sign."""


def command(
    notation: Annotated[list[str], typer.Argument(metavar="NOTATION", help="Such as 4d6kh3+2.")],
    as_json: JsonOption = False,
    limit: LimitOption = None,
) -> None:
    """Say how dice notation is read, and give its distribution."""
    from symbolic.api.dice import dice

    for word in notation:
        if re.match("--[a-z]{2}", word):
            raise BadInput(f"`dice` has no option `{word}`", "See `diceproof dice --help`.")
    found = dice(" ".join(notation))
    emit(as_json, found.json() if as_json else {}, "" if as_json else found.text())
