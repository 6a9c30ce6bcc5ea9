"""Run a command as a whole process, and read its time, its peak memory and its answer."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

PATIENCE = 3.0
"""A command is repeated, up to `MOST_RUNS` times, until it has taken this many seconds."""
MOST_RUNS = 5


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str

    @property
    def report(self) -> dict:
        """The JSON that was printed. A peer prints a bare fraction."""
        is_json = self.output.startswith("{")
        return json.loads(self.output) if is_json else {"value": {"exact": self.output.split()[-1]}}

    @property
    def bounds(self) -> tuple[Fraction, Fraction]:
        value = self.report["value"]
        lower, upper = (Fraction(value.get("exact") or value[end]) for end in ("lower", "upper"))
        return lower, upper

    def agrees_with(self, other: "Run") -> bool:
        return self.bounds[0] <= other.bounds[1] and other.bounds[0] <= self.bounds[1]


@cache
def measure(*command: str) -> Run:
    """The fastest of a few runs."""
    print("running", *map(os.path.basename, command), file=sys.stderr)
    deadline, runs = time.perf_counter() + PATIENCE, [_once(command)]
    while len(runs) < MOST_RUNS and time.perf_counter() < deadline:
        runs.append(_once(command))
    return min(runs, key=lambda run: run.seconds)


def _once(command: tuple[str, ...]) -> Run:
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        process = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = usage.ru_utime + usage.ru_stime
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{' '.join(command)} ended with status {process.returncode}")
        output.seek(0)
        text = output.read()
    if text.startswith("{"):
        seconds = json.loads(text).get("seconds", seconds)
    return Run(seconds, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10), text)
