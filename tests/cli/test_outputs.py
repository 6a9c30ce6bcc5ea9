"""Where output goes: never over an input, and with one message if it cannot be written."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import flint
import pytest

import symbolic
from symbolic import BadInput, solve
from symbolic.algebra.balls import precision
from symbolic.cli.main import COMMANDS
from symbolic.cli.streams import spelt
from symbolic.methods.hazard.solution import CounterSolved
from symbolic.proving import Theorem
from tests.support import bundled, run

COMMAND = [sys.executable, "-m", "symbolic"]
SOURCE = "@game\ndef g(n=6):\n    return roll(d(n))\n"
NAMES = {"itself": None, "symbolic": os.symlink, "hard": os.link}


def call(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*COMMAND, *map(str, arguments)], **options)


@pytest.fixture(params=NAMES)
def files(request, tmp_path):
    """A game, and a name for it as an output."""
    game, other, link = tmp_path / "g.md", tmp_path / "other.md", NAMES[request.param]
    game.write_text(SOURCE)
    if link:
        link(game, other)
    yield game, other if link else tmp_path / ".." / tmp_path.name / "g.md"
    assert game.read_text() == SOURCE


@pytest.mark.parametrize(
    "words",
    ["solve --certificate", "derive --symbol n --certificate", "export --to prism -o", "report -o"],
)
def test_no_command_replaces_its_game(files, words):
    (command, *flags), (game, output) = words.split(), files
    done = run(command, game, *flags, output)
    assert done.exit_code == 2 and "would replace the input" in done.stderr


def test_no_theorem_replaces_its_game(files):
    game, output = files
    with pytest.raises(BadInput, match="would replace the game"):
        Theorem.of(symbolic.solve(game).theorem).save(output)


def test_no_output_replaces_the_script_that_made_it(tmp_path):
    text = (
        "from symbolic import *\nfrom symbolic.proving import arith, term, theorem\n"
        f"{SOURCE}@theorem\ndef small():\n    return arith(term(1) < 2)\n"
        "for write in (small.save, (small & small).save, lambda p: solve(g, certificate=p)):\n"
        "    try: write(__file__)\n    except BadInput: print('refused')\n"
    )
    (script := tmp_path / "script.py").write_text(text)
    assert subprocess.check_output([sys.executable, script]).split() == [b"refused"] * 3
    assert script.read_text() == text


def test_no_file_beside_the_output_replaces_the_game(tmp_path, monkeypatch):
    monkeypatch.setattr("symbolic.render.pdf.has_pdflatex", lambda: False)
    symbolic.to_coq(SOURCE, tmp_path / "coq")
    for name, words in {
        "g.tex": "report -o g.pdf",
        "coq/Makefile": "export --to coq -o coq",
    }.items():
        (game := tmp_path / name).write_text(SOURCE)
        command, *flags, output = words.split()
        assert run(command, game, *flags, tmp_path / output).exit_code == 2
        assert game.read_text() == SOURCE


def test_an_earlier_output_is_replaced(tmp_path):
    for size in (2, 3):
        Theorem.of(symbolic.solve(SOURCE, n=size).theorem).save(tmp_path / "proof.json")
    assert "n=3" in str(symbolic.check(tmp_path / "proof.json").statement)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no full device")
@pytest.mark.parametrize("words", ["dice d6", "dice 60d20 --json", "--help", "dice x --json"])
def test_a_full_disk_is_one_message(words):
    with open("/dev/full", "w") as full:
        done = call(*words.split(), stdout=full)
        assert call(*words.split(), stdout=full, stderr=full).returncode == 2
    assert done.returncode == 2 and b"Traceback" not in done.stderr
    assert done.stderr.endswith(b"cannot write the output (No space left on device)\n")


def test_closed_streams():
    done = call("dice", "d6", preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    done = call("dice", "d6", preexec_fn=lambda: os.close(2))
    assert done.returncode == 0 and b"7/2" in done.stdout
    ours, theirs = os.pipe()
    os.close(ours)
    for words in (["dice", "d6"], ["dice", "60d20"], ["--help"]):
        done = call(*words, stdout=theirs)
        assert (done.returncode, done.stderr) == (141, b"")
    os.close(theirs)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_narrow_terminal_gets_signs_spelt_out(encoding):
    done = call("derive", "mlynar", env={**os.environ, "PYTHONIOENCODING": encoding})
    assert b"P(payoff <= x)" in done.stdout and b"2.77469135802 ~" in done.stdout
    assert b"\\u" not in done.stdout


def test_signs_are_spelt_in_ascii():
    assert " ".join(map(spelt, "ř²≠πΔ…⌊₁中")) == r"r ^2 != pi Delta ... floor( 1 \u4e2d"


def test_a_timeout_ends_a_command_with_status_3():
    done = call("simulate", "craps", "--games", 10**8, "--timeout", 0.5, "--json")
    assert done.returncode == 3 and b"timeout of 0.5 s" in done.stderr
    assert "timeout" in json.loads(done.stdout)["error"]["cause"]


def test_a_timeout_changes_nothing_else():
    done = call("solve", "/dev/stdin", "--timeout", 3000, input=bundled("craps").source.encode())
    assert (done.returncode, done.stdout.decode()) == (0, run("solve", "craps").stdout)
    assert call("solve", "nowhere.py", "--timeout", 3000).returncode == 2
    assert [run("list", "--timeout", bad).exit_code for bad in ("0", "-1", "nan", "x")] == [2] * 4
    assert all("--timeout" in run(command, "--help").stdout for command in COMMANDS)


def test_threads_leave_flints_precision_as_it_was():
    before, inside, seen = flint.ctx.prec, threading.Event(), []

    def later():
        inside.wait()
        with precision(500):
            first.join(0.2)
            seen.append(flint.ctx.prec)

    def earlier():
        with precision(300):
            inside.set()
            second.join(0.1)
            seen.append(flint.ctx.prec)

    first, second = threading.Thread(target=earlier), threading.Thread(target=later)
    second.start(), first.start(), first.join(), second.join()
    assert (seen, flint.ctx.prec) == ([300, 500], before)


def test_a_thread_that_waits_for_the_precision_holds_up_no_other():
    played = solve("mlynar", n=10**6).solved
    waiting = threading.Thread(target=lambda: CounterSolved(played.play, 20).value, daemon=True)

    def ask():
        with precision(100):
            waiting.start()
            waiting.join(0.2)
            seen.append(CounterSolved(played.play, 30).value)

    seen, asking = [], threading.Thread(target=ask, daemon=True)
    asking.start(), asking.join(60)
    assert len(seen) == 1
