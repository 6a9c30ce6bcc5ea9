"""A progress bar on the terminal, for work that lasts longer than a moment."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from symbolic.model.progress import listening

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 0.3
"""Seconds before a bar appears."""


class _Bar:
    def __init__(self) -> None:
        self.since = time.monotonic()
        self.display: Progress | None = None
        self.task = ""

    def update(self, task: str, done: int, total: int | None) -> None:
        if self.display is None:
            if time.monotonic() - self.since < _PATIENCE:
                return
            self.display = _started()
        if task != self.task:
            for old in self.display.task_ids:
                self.display.remove_task(old)
            self.display.add_task(task, total=total)
            self.task = task
        self.display.update(self.display.task_ids[0], completed=done, total=total)

    def clear(self) -> None:
        if self.display is not None:
            self.display.stop()
        self.display, self.task, self.since = None, "", time.monotonic()


def _started() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    display = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.completed:,}"),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    display.start()
    return display


_bar: ContextVar[_Bar | None] = ContextVar("bar", default=None)


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    bar = _Bar()
    token = _bar.set(bar)
    try:
        with listening(bar.update):
            yield
    finally:
        bar.clear()
        _bar.reset(token)


def clear() -> None:
    """Take the bar away, before anything else is printed."""
    if bar := _bar.get():
        bar.clear()
