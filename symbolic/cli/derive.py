"""`diceproof derive`."""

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
    symbols: Annotated[
        list[str] | None,
        typer.Option("--symbol", metavar="NAME", help="Leave a parameter symbolic. Repeatable."),
    ] = None,
    settings: SetOption = None,
    policy: PolicyOption = None,
    certificate: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the proofs, for `check` to replay.")
    ] = None,
    no_proof: Annotated[bool, typer.Option("--no-proof", help="Skip the proofs.")] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Say why each method or proof did not apply.")
    ] = False,
    as_json: JsonOption = False,
    limit: LimitOption = None,
) -> None:
    """Find closed forms: the mean, the variance, the law or the threshold."""
    from symbolic.api.derive import derive

    formulas = derive(
        game,
        *(symbols or ()),
        parameters=parse_settings(settings),
        policy=policy,
        prove=not no_proof,
        certificate=certificate,
    )
    parts = [formulas.text(), formulas.explanation() if explain else ""]
    emit(as_json, formulas.json(), "\n\n".join(filter(None, parts)))
