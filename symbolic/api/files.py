"""Writing a file so that a failure never leaves half of it in place of a good one."""

import os
import shutil
from pathlib import Path

from symbolic.core.errors import BadInput


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace the file whole, or not at all. Text is written as UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # A pipe or a device is written to, never replaced.
        else:
            _replace(Path(os.path.realpath(path)), data)
    except (OSError, ValueError) as error:
        raise BadInput(
            f"cannot write this file ({reason(error)})",
            "Name a file in a folder that exists and that you may write to.",
            file=str(path),
        ) from None


def reason(error: OSError | ValueError) -> str:
    """Why a file could not be used. A name that no file can have gives a ValueError."""
    return error.strerror if isinstance(error, OSError) and error.strerror else str(error)


def _replace(target: Path, data: bytes) -> None:
    draft = target.parent / f".diceproof-{os.urandom(8).hex()}"
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
