"""The options and the output that all commands share."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Annotated, Any

import typer

from symbolic.core.errors import BadInput
from symbolic.core.limits import Limits, using
from symbolic.core.numbers import parse_number

_LIMITS = [field.name for field in fields(Limits)]


def parse_settings(settings: Iterable[str] | None, flag: str = "--set") -> dict[str, str]:
    """NAME=VALUE pairs. The values stay text, for `Game.bind` to read."""
    found: dict[str, str] = {}
    for setting in settings or ():
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not (name and equals and value):
            raise BadInput(f"`{flag} {setting}` is not of the form NAME=VALUE")
        if found.setdefault(name, value) != value:
            raise BadInput(f"`{flag}` gives `{name}` two values", "Keep one of them.")
    return found


def _apply_limits(context: typer.Context, settings: list[str] | None) -> list[str] | None:
    chosen: dict[str, Any] = {}
    for name, value in parse_settings(settings, "--limit").items():
        if name not in _LIMITS:
            raise BadInput(f"there is no limit `{name}`", f"The limits are {', '.join(_LIMITS)}.")
        chosen[name] = parse_number(value)
    if chosen:
        context.with_resource(using(Limits(**chosen)))
    return settings


GameArgument = Annotated[
    str, typer.Argument(metavar="GAME", help="A game file, or the name of a bundled game.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Set a parameter: 12, 0.1, 1/3 or 10**100."),
]
PolicyOption = Annotated[
    str | None,
    typer.Option(
        "--policy", metavar="P", help="`uniform`, or an expression for the option to take."
    ),
]
CsvOption = Annotated[str | None, typer.Option(metavar="FILE", help="Write the table as CSV.")]
PlotOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="Draw a chart, as .svg, .png or .pdf.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the results as JSON.")]
LimitOption = Annotated[
    list[str] | None,
    typer.Option(
        "--limit",
        metavar="NAME=N",
        callback=_apply_limits,
        help=f"Change a limit: {', '.join(_LIMITS)}.",
    ),
]
"""Declaring this option is enough: it applies itself for the length of the command."""


def emit(as_json: bool, data: Mapping[str, Any], text: str) -> None:
    """Print a command's answer, in the form that was asked for."""
    from symbolic.cli.progress import clear

    clear()
    print(json.dumps(data, indent=2) if as_json else text)
