"""`diceproof verify`."""

from typing import Annotated

import typer

from symbolic.cli.common import (
    JsonOption,
    LimitOption,
    PolicyOption,
    SetOption,
    emit,
    parse_settings,
)
from symbolic.core.errors import BadInput, FalseClaim


def command(
    game: Annotated[
        str | None,
        typer.Argument(metavar="[GAME]", help="A game. Without one, the libraries are checked."),
    ] = None,
    symbol: Annotated[
        str | None, typer.Option(metavar="NAME", help="The parameter that varies.")
    ] = None,
    claim: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A claim on mean, variance, pmf and cdf.")
    ] = None,
    digits: Annotated[int, typer.Option(metavar="N", help="Compare to N significant digits.")] = 50,
    start: Annotated[
        str | None, typer.Option("--from", metavar="N", help="The first size.")
    ] = None,
    settings: SetOption = None,
    policy: PolicyOption = None,
    no_proof: Annotated[bool, typer.Option("--no-proof", help="Only test the claim.")] = False,
    as_json: JsonOption = False,
    limit: LimitOption = None,
) -> None:
    """Test a claim about a game, or check every library theorem numerically."""
    if game is None and not any((symbol, claim, start, settings, policy)):
        from symbolic.api.agreement import verify_libraries

        outcome = verify_libraries(digits)
        holds, data, text = outcome.holds, outcome.json(), outcome.text()
    elif game is None or symbol is None or claim is None:
        cure = "Write `diceproof verify GAME --symbol n --claim 'mean <= n'`."
        raise BadInput("testing a claim needs a game, --symbol and --claim", cure)
    else:
        from symbolic.api.verify import verify

        given = parse_settings(settings)
        verdict = verify(
            game,
            symbol,
            claim,
            given,
            digits=digits,
            start=start,
            policy=policy,
            prove=not no_proof,
        )
        holds, data, text = verdict.holds, verdict.json(), verdict.text()
    emit(as_json, data, text)
    if not holds:
        raise typer.Exit(FalseClaim.exit_status)
