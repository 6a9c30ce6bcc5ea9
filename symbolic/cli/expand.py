"""`diceproof expand`."""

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


def command(
    game: GameArgument,
    symbol: Annotated[
        list[str],
        typer.Option(metavar="NAME", help="The parameter that grows. Later ones stay symbolic."),
    ],
    terms: Annotated[int, typer.Option(metavar="K", help="How many non-zero terms to give.")] = 3,
    settings: SetOption = None,
    policy: PolicyOption = None,
    no_proof: Annotated[bool, typer.Option("--no-proof", help="Skip the proofs.")] = False,
    as_json: JsonOption = False,
    limit: LimitOption = None,
) -> None:
    """Expand the mean and the variance as a parameter grows, and find the limit law."""
    from symbolic.api.expand import expand

    expanded = expand(
        game, symbol, parse_settings(settings), terms=terms, policy=policy, prove=not no_proof
    )
    emit(as_json, expanded.json(), expanded.text())
