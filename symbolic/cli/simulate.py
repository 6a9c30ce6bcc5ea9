"""`diceproof simulate`."""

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
    settings: SetOption = None,
    policy: PolicyOption = None,
    games: Annotated[int, typer.Option(metavar="N", help="Games to play, in each batch.")] = 10_000,
    seed: Annotated[int | None, typer.Option(metavar="S", help="Repeat an earlier run.")] = None,
    level: Annotated[str, typer.Option(metavar="L", help="Level of the interval.")] = "0.95",
    batches: Annotated[
        int | None, typer.Option(metavar="B", help="Take the interval from B batch means.")
    ] = None,
    as_json: JsonOption = False,
    limit: LimitOption = None,
) -> None:
    """Play the game many times, beside its exact value."""
    from symbolic.api.simulate import simulate

    values = parse_settings(settings)
    result = simulate(
        game, values, policy=policy, games=games, seed=seed, level=level, batches=batches
    )
    emit(as_json, result.json(), result.text())
