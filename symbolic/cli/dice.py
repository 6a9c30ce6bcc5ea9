"""`diceproof dice`."""

import re
from typing import Annotated

import typer

from symbolic.cli.common import CsvOption, JsonOption, LimitOption, PlotOption, emit
from symbolic.core.errors import BadInput

SETTINGS = {"ignore_unknown_options": True}
"""Notation may start with a minus sign."""


def command(
    notation: Annotated[
        list[str],
        typer.Argument(metavar="NOTATION", help="Such as 4d6kh3+2. Several are compared."),
    ],
    csv: CsvOption = None,
    plot: PlotOption = None,
    as_json: JsonOption = False,
    limit: LimitOption = None,
) -> None:
    """Say how dice notation is read, and give its distribution."""
    from symbolic.api.dice import compare_dice, dice, notations
    from symbolic.api.files import check_outputs

    for word in notation:
        if re.match("--[a-z]{2}", word):
            raise BadInput(f"`dice` has no option `{word}`", "See `diceproof dice --help`.")
    check_outputs({"csv": csv, "plot": plot})
    listed = notations(notation)
    found = compare_dice(*listed) if listed[1:] else dice(listed[0])
    emit(as_json, found.json() if as_json else {}, "" if as_json else found.text())
    if csv or plot:
        compare_dice(*listed).save(csv=csv, plot=plot)
