"""The examples in the README and in docs/ run, and print what they show."""

import doctest
import re
import shlex
import sys
from pathlib import Path

import pytest

from tests.project import coverage_page
from tests.support import run

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SAVED = re.compile(r"(?:#|\(\*|%) file: (\S+)")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_python(code, namespace, number):
    if ">>>" not in code:
        script = Path(f"block_{number}.py").resolve()  # A decorated game needs its source.
        script.write_text(code, encoding="utf-8")
        exec(compile(code, str(script), "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(code, {}, f"block {number}", None, 0)
    test.globs, failures = namespace, []
    doctest.DocTestRunner(optionflags=FLAGS).run(test, out=failures.append, clear_globs=False)
    assert not failures, "".join(failures)


def run_console(session):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        program, *arguments = shlex.split(command, comments=True)
        assert program == "diceproof", f"put `{command}` in an sh block"
        done = run(*arguments)
        printed = done.stdout + done.stderr
        if shown.strip():
            assert doctest.OutputChecker().check_output(shown, printed, FLAGS), (
                f"{command}\n{printed}"
            )
        else:
            assert done.exit_code == 0, f"{command}\n{printed}"


def has_examples(page):
    return any(kind in ("python", "console") for kind, _ in BLOCK.findall(page.read_text("utf-8")))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    namespace = {"__name__": "example"}
    for number, (kind, text) in enumerate(BLOCK.findall(page.read_text("utf-8"))):
        if saved := SAVED.match(text):
            Path(saved[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(saved[1]).write_text(text, encoding="utf-8")
        elif kind == "python":
            run_python(text, namespace, number)
        elif kind == "console":
            run_console(text)


def links(page):
    return re.findall(
        r"\]\((?!http|#)([^)#\s]+)",
        re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text("utf-8"))),
    )


def test_every_link_leads_somewhere():
    assert [
        (page.name, to) for page in PAGES for to in links(page) if not (page.parent / to).exists()
    ] == []


def test_the_readme_lists_every_page():
    assert {page.relative_to(ROOT).as_posix() for page in PAGES[1:]} <= set(links(PAGES[0]))


def test_the_table_of_results_is_what_its_cases_give():
    page = coverage_page.PAGE.read_text("utf-8")
    assert page == coverage_page.current(), "Run `python -m tests.project.coverage_page`."


def test_every_link_to_a_heading_finds_it():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}

    found = [
        (page, *link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#\s]*)#([^)]+)\)", page.read_text("utf-8"))
    ]
    assert len(found) > 10
    assert [
        (page.name, to, anchor)
        for page, to, anchor in found
        if anchor not in anchors(page.parent / (to or page.name))
    ] == []
