"""Run diceproof beside its peers, check that the answers agree, and print Markdown tables."""

import argparse
import compileall
import io
import os
import platform
import re
import subprocess
import sys
import tarfile
from collections.abc import Iterable, Iterator
from fractions import Fraction
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Run, measure

HERE = Path(__file__).parent
PAGE = HERE.parent / "reference" / "performance.md"
DICEPROOF = str(Path(sys.executable).with_name("diceproof"))
FORMULAS = (
    *("area_under_a_walk", "square_of_a_walk", "double_or_halve", "changes_of_side"),
    *("ehrenfest_urn", "two_stages", "reflected_walk", "countdown_by_a_die", "best_of_n_coins"),
    *("lowest_die", "returns_to_zero"),
)
PUBLISHED_PIG = Fraction("0.5306")
"""Neller and Presser, UMAP Journal 25(1), 2004, to the four places that they give."""
YAHTZEE = Fraction("254.589609")
RELEASE = "44f1b9a"

Row = tuple[str, ...]


def solve(game: str, *settings: str, flags: tuple[str, ...] = ("--no-proof",)) -> Run:
    words = (word for setting in settings for word in ("--set", setting))
    return measure(DICEPROOF, "solve", game, *words, *flags, "--json")


def script(name: str, *arguments: object) -> Run:
    return measure(sys.executable, str(HERE / name), *map(str, arguments))


def released(*arguments: str) -> Run:
    """The command of the first release, which is taken from the repository's history."""
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=HERE.parent.parent)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        compileall.compile_dir(folder, quiet=2)
        start = f"import sys; sys.path[0] = {folder!r}; from symbolic.cli.main import main; main()"
        return measure(sys.executable, "-c", start, *arguments)


def storm(model: str, constants: str, goal: str, method: str) -> Run:
    return script("storm_peer.py", HERE / model, constants, f'R{goal}=? [F "end"]', method)


def cells(run: Run) -> Row:
    return f"{run.seconds:.{3 if run.seconds < 0.1 else 2}f} s", f"{run.megabytes:,.0f} MiB"


def require(is_right: bool, work: str) -> None:
    if not is_right:
        sys.exit(f"wrong answer: {work}")


def beside(work: str, ours: Run, peer: str, theirs: Run) -> Row:
    require(ours.agrees_with(theirs), f"{work}, beside {peer}")
    return work, *cells(ours), peer, *cells(theirs), f"{theirs.seconds / ours.seconds:.1f}"


def peers() -> Iterator[Row]:
    yield "Work", "Time", "Memory", "Peer", "Its time", "Its memory", "Times as fast"
    for dice, faces, style in [
        (50, 6, "plain"),
        (50, 6, "tuned"),
        (30, 20, "plain"),
        (30, 20, "tuned"),
        (200, 6, "tuned"),
    ]:
        ours = solve("maximum_dice", f"dice={dice}", f"faces={faces}")
        theirs = script("icepool_peer.py", dice, faces, style)
        yield beside(f"`maximum_dice`, {dice}d{faces}, exact", ours, f"icepool, {style}", theirs)
    for game, setting, goal, method in [
        ("solitaire_pig", "target=200", "min", "TOPOLOGICAL"),
        ("red_black", "each=300", "max", "TOPOLOGICAL"),
        ("red_black", "each=950", "max", "TOPOLOGICAL"),
    ]:
        theirs = storm(f"{game}.prism", setting, goal, method)
        yield beside(f"`{game}`, {setting}, exact", solve(game, setting), "Storm, exact", theirs)
    ours, theirs = solve(str(HERE / "games" / "better_scores.py")), script("icepool_scores.py")
    yield beside("`better_scores`, exact", ours, "icepool", theirs)
    pig = ("solve", "pig", "--no-proof", "--digits", "12", "--json")
    ours, theirs = measure(DICEPROOF, *pig), released(*pig)
    require(round(ours.bounds[0], 4) == PUBLISHED_PIG, "pig")
    yield beside("`pig` to 100, 12 digits enclosed", ours, f"diceproof at {RELEASE}", theirs)
    ours, theirs = (script("mlynar_mean.py", side, 10**15, 1000) for side in ("diceproof", "arb"))
    yield beside("`mlynar`, n=10^15, 1,000 digits", ours, "Arb, `gamma_upper`", theirs)


def alone() -> Iterator[Row]:
    yield "Work", "Time", "Memory"
    yahtzee = solve(str(HERE / "games" / "solitaire_yahtzee.py"))
    require({round(end, 6) for end in yahtzee.bounds} == {YAHTZEE}, "solitaire_yahtzee")
    yield "`solitaire_yahtzee`, enclosed", *cells(yahtzee)
    yield "`diceproof --help`", *cells(measure(DICEPROOF, "--help"))
    yield "`solve push_your_luck --no-proof`", *cells(solve("push_your_luck"))


def growth() -> Iterator[Row]:
    yield "Game", "Sizes", "States", "Time", "Memory"
    for game, name, sizes in [
        ("red_black", "each", (95, 300)),
        ("red_black", "each", (300, 950)),
        ("solitaire_pig", "target", (65, 200)),
    ]:
        small, large = (solve(game, f"{name}={size}") for size in sizes)
        states = (re.search(r"([\d,]+) states", run.report["method"])[1] for run in (small, large))
        ratios = large.seconds / small.seconds, large.megabytes / small.megabytes
        changes = zip(cells(small), cells(large), ratios, strict=True)
        yield (
            f"`{game}`",
            f"{name}={sizes[0]}, {sizes[1]}",
            " → ".join(states),
            *(f"{before} → {after} (×{ratio:.1f})" for before, after, ratio in changes),
        )


def proofs() -> Iterator[Row]:
    yield "Work", "Without a proof", "With", "Memory with", "Status"
    for game, *settings in [
        ("push_your_luck",),
        ("twice_running",),
        ("maximum_dice", "dice=4"),
        ("maximum_dice", "dice=9"),
        ("red_black", "each=26"),
        ("solitaire_pig", "target=50"),
    ]:
        plain, proved = solve(game, *settings), solve(game, *settings, flags=())
        require(plain.agrees_with(proved), f"{game}, with its proof")
        work = ", ".join([f"`{game}`", *settings])
        yield work, cells(plain)[0], *cells(proved), proved.report["value"]["status"]


def formulas() -> Iterator[Row]:
    """`derive` on programs whose answers the tests hold."""
    sys.path.insert(0, str(HERE.parent.parent))
    from tests.formulas.textbook import PROGRAMS

    yield "Work", "Symbols", "Without a proof", "With", "Status"
    with TemporaryDirectory() as folder:
        for name in FORMULAS:
            known, path = PROGRAMS[name], Path(folder, f"{name}.py")
            path.write_text(known.source, encoding="utf-8")
            words = [word for symbol in known.symbols for word in ("--symbol", symbol)]
            command = (DICEPROOF, "derive", str(path), *words, "--json")
            plain, proved = measure(*command, "--no-proof"), measure(*command)
            status = proved.report["mean"]["status"]
            yield f"`{name}`", ", ".join(known.symbols), cells(plain)[0], cells(proved)[0], status


def table(rows: Iterable[Row]) -> str:
    head, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ("---",) * len(head), *body])


def machine() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    packages = ", ".join(
        f"{name} {version(name)}" for name in ("icepool", "stormpy", "python-flint")
    )
    return (
        f"Measured on {os.cpu_count()} cores of {named[1] if named else platform.machine()}, "
        f"{platform.system()}, Python {platform.python_version()}, {packages}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help=f"also put the tables in {PAGE.name}")
    write = parser.parse_args().write
    sys.set_int_max_str_digits(0)
    for package in ("symbolic", "proofs"):
        compileall.compile_dir(HERE.parent.parent / package, quiet=1)
    parts = {
        "Beside the peers": peers,
        "Without a peer": alone,
        "At ten times the states": growth,
        "What a proof adds": proofs,
        "Formulas": formulas,
    }
    sections = [f"### {title}\n\n{table(rows())}" for title, rows in parts.items()]
    results = "\n\n".join(["## Results", machine(), *sections]) + "\n"
    print(results, end="")
    if write:
        before, _, rest = PAGE.read_text(encoding="utf-8").partition("## Results")
        PAGE.write_text(before + results + rest[rest.index("\n## ") :], encoding="utf-8")


if __name__ == "__main__":
    main()
