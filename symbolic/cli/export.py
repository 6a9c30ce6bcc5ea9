"""`diceproof export`."""

from enum import StrEnum
from typing import Annotated

import typer

from symbolic.cli.common import (
    GameArgument,
    JsonOption,
    LimitOption,
    PolicyOption,
    SetOption,
    emit,
    parse_settings,
)


class Target(StrEnum):
    COQ = "coq"


def command(
    game: GameArgument,
    target: Annotated[Target, typer.Option("--to", help="The system to write for.")],
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="PATH", help="The folder of a Coq project.")
    ],
    symbols: Annotated[
        list[str] | None,
        typer.Option("--symbol", metavar="NAME", help="Leave a parameter symbolic. Repeatable."),
    ] = None,
    settings: SetOption = None,
    policy: PolicyOption = None,
    as_json: JsonOption = False,
    limit: LimitOption = None,
) -> None:
    """Write a game's theorems for another system to check and to use."""
    from symbolic.api import export

    write = {Target.COQ: export.to_coq}[target]
    written = write(game, output, *symbols or (), parameters=parse_settings(settings), policy=policy)
    emit(as_json, written.json(), written.text())
