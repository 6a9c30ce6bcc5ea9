"""`diceproof solve`."""

from typing import Annotated, Any

import typer

from symbolic.cli.common import (
    CsvOption,
    JsonOption,
    LimitOption,
    PlotOption,
    PolicyOption,
    SetOption,
    emit,
    parse_settings,
)
from symbolic.core.errors import BadInput


def command(
    game: Annotated[
        list[str],
        typer.Argument(metavar="GAME...", help="A file or a bundled game. Several are compared."),
    ],
    settings: SetOption = None,
    policy: PolicyOption = None,
    digits: Annotated[
        int | None, typer.Option(metavar="N", help="Add bounds tight to N significant digits.")
    ] = None,
    law: Annotated[bool, typer.Option("--law", help="Give the payoff's law and variance.")] = False,
    payoffs: Annotated[
        int | None, typer.Option(metavar="N", help="Give the law, and list up to N payoffs.")
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="X", help="Give the pmf and cdf at X, or a word's chance.")
    ] = None,
    position: Annotated[
        str | None, typer.Option(metavar="'X=1, Y=2'", help="Give each option's worth there.")
    ] = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUES", help="Solve for each of 2..20, 0..1:1/4 or 0.1,0.2."),
    ] = None,
    csv: CsvOption = None,
    plot: PlotOption = None,
    certificate: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the proof, for `check` to replay.")
    ] = None,
    no_proof: Annotated[bool, typer.Option("--no-proof", help="Skip the proof.")] = False,
    as_json: JsonOption = False,
    limit: LimitOption = None,
) -> None:
    """Find the value of a game, and the best strategy with all its ties."""
    from symbolic.api.files import check_outputs
    from symbolic.api.libraries import load_game
    from symbolic.api.solve import solve
    from symbolic.methods.finite.graph import without_collection

    games, fixed = list(map(load_game, game)), parse_settings(settings)
    check_outputs({"csv": csv, "plot": plot}, *(each.file for each in games))
    shared: dict[str, Any] = {"policy": policy, "digits": digits, "at": at, "prove": not no_proof}
    listed = payoffs if payoffs is not None else law or bool(plot and not sweep)
    if sweep or csv or games[1:]:
        from symbolic.api import sweeps

        if position or certificate or (sweep and (law or payoffs is not None)):
            cause = "`--position`, `--certificate` and `--law` are for one game at one size"
            raise BadInput(cause, "Ask for them apart from the table.")
        ranges = parse_settings(sweep, "--sweep")
        table = sweeps.sweep(games, ranges, parameters=fixed, law=listed, **shared)
        emit(as_json, table.json() if as_json else {}, "" if as_json else table.text())
        table.save(csv=csv, plot=plot)
        return
    with without_collection():
        values = games[0].bind(fixed)
        solution = solve(
            games[0], values, law=listed, position=position, certificate=certificate, **shared
        )
        emit(as_json, solution.json() if as_json else {}, "" if as_json else solution.text())
        if plot:
            solution.law.save(plot)
        del solution  # Freeing its states now spares the collector a walk over them.
