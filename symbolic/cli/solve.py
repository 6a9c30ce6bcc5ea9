"""`diceproof solve`."""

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
    digits: Annotated[
        int | None, typer.Option(metavar="N", help="Add bounds tight to N significant digits.")
    ] = None,
    law: Annotated[bool, typer.Option("--law", help="Give the payoff's law and variance.")] = False,
    payoffs: Annotated[
        int | None, typer.Option(metavar="N", help="Give the law, and list up to N payoffs.")
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="X", help="Give the pmf and cdf at X.")] = None,
    certificate: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the proof, for `check` to replay.")
    ] = None,
    no_proof: Annotated[bool, typer.Option("--no-proof", help="Skip the proof.")] = False,
    as_json: JsonOption = False,
    limit: LimitOption = None,
) -> None:
    """Find the value of a game, and the best strategy with all its ties."""
    from symbolic.api.libraries import load_game
    from symbolic.api.solve import solve
    from symbolic.methods.finite.graph import without_collection

    loaded = load_game(game)
    with without_collection():
        solution = solve(
            loaded,
            loaded.bind(parse_settings(settings)),
            policy=policy,
            digits=digits,
            law=law if payoffs is None else payoffs,
            at=at,
            prove=not no_proof,
            certificate=certificate,
        )
        emit(as_json, solution.json() if as_json else {}, "" if as_json else solution.text())
        del solution  # Freeing its states now spares the collector a walk over them.
