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
from symbolic.core.errors import BadInput


class Target(StrEnum):
    COQ = "coq"
    PRISM = "prism"


def command(
    game: GameArgument,
    target: Annotated[Target, typer.Option("--to", help="The system to write for.")],
    output: Annotated[
        str,
        typer.Option("-o", "--output", metavar="PATH", help="A folder for Coq, a file for PRISM."),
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
    """Write a game's theorems as a Coq project, or the game as a PRISM model."""
    from symbolic.api.export import to_coq, to_prism

    parameters = parse_settings(settings)
    if target is Target.COQ:
        written = to_coq(game, output, *symbols or (), parameters=parameters, policy=policy)
        emit(as_json, written.json(), written.text())
        return
    if symbols:
        raise BadInput("a PRISM model is for one size, so it has no symbols", "Use --set instead.")
    warnings = to_prism(game, output, parameters=parameters, policy=policy)
    lines = [f"wrote {output}", *(f"warning: {warning}" for warning in warnings)]
    emit(as_json, {"files": [output], "warnings": list(warnings)}, "\n".join(lines))
