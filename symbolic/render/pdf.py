"""Run pdflatex in a scratch folder, with no shell escape."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from symbolic.core.errors import NoAnswer

INSTALL = (
    "Install TeX Live (on Debian or Ubuntu: apt install texlive-latex-base "
    "texlive-latex-recommended lmodern), MacTeX or MiKTeX."
)
_PASSES = 3


@dataclass(frozen=True)
class Typeset:
    pdf: bytes
    log: str


def has_pdflatex() -> bool:
    return shutil.which("pdflatex") is not None


def typeset(source: str, files: Mapping[str, bytes]) -> Typeset:
    """The PDF of `source`, which may include `files` by name."""
    try:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for name, content in {**files, "report.tex": source.encode()}.items():
                (folder / name).write_bytes(content)
            for _ in range(_PASSES):
                log = _run(folder)
                if "Rerun to get" not in log:
                    break
            return Typeset((folder / "report.pdf").read_bytes(), log)
    except OSError as error:
        cause = f"pdflatex has no scratch folder to work in ({error.strerror})"
        raise NoAnswer(cause, "Free some space, or set TMPDIR.") from None


def _run(folder: Path) -> str:
    flags = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
    try:
        done = subprocess.run(
            ["pdflatex", *flags, "report.tex"],
            cwd=folder,
            env={**os.environ, "openout_any": "p"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise NoAnswer(f"pdflatex did not start: {error}", INSTALL) from None
    log = done.stdout.decode(errors="replace")
    if done.returncode:
        first = next((line for line in log.splitlines() if line.startswith("!")), "no message")
        raise NoAnswer(f"pdflatex failed: {first.lstrip('! ')}", f"Is a package missing? {INSTALL}")
    return log
