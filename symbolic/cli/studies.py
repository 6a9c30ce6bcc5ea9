"""`diceproof studies`."""

from pathlib import Path
from typing import Annotated

import typer

from symbolic.cli.common import JsonOption, LimitOption, emit
from symbolic.core.errors import BadInput, NoAnswer


def command(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FOLDER", help="Where the articles go.")
    ] = Path("reports"),
    as_json: JsonOption = False,
    limit: LimitOption = None,
) -> None:
    """Write the libraries' articles, and print their headline results."""
    from symbolic.api.report import studies
    from symbolic.api.results import Results
    from symbolic.render.pdf import INSTALL, has_pdflatex

    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot make the folder `{output}`: {error.strerror}") from None
    found, notes = {}, [] if has_pdflatex() else [f"No PDFs: pdflatex is not installed. {INSTALL}"]
    for name, article in studies():
        files = [*article.write(output / f"{name}.html")]
        try:
            files += article.write(output / f"{name}.pdf") if has_pdflatex() else ()
        except NoAnswer as error:
            notes.append(str(error))
        headlines, written = Results(article.headlines), list(map(str, files))
        found[name] = {"results": headlines.json(), "files": written}
        if not as_json:
            emit(False, {}, f"{article.title}: {', '.join(written)}\n{headlines.text()}\n")
    if as_json or notes:
        emit(as_json, {"studies": found, "notes": notes}, "\n".join(notes))
