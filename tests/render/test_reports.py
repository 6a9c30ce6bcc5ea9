"""Reports compile cleanly, say what was computed, and keep users' text as text."""

import re
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from symbolic import BadInput, Game, NoAnswer, load_game, report
from symbolic.api.libraries import bundled_games
from symbolic.api.report import studies
from symbolic.render import pdf
from symbolic.render.recurrence import recurrence
from symbolic.render.tex import PACKAGES
from tests.formulas.variants import rising
from tests.kernel.games_support import source
from tests.support import require, run

STUDIES = ("maximum_dice", "mlynar", "push_your_luck")
WITHOUT_VALUE = ("chow_robbins", "endless")
SMALLER = {"pig": {"target": 8}, "solitaire_pig": {"target": 20}, "birthday": {"n": 40}}
SMALLER |= {"yahtzee": {"rerolls": 1}, "red_black": {"each": 5}, "gambler": {"target": 20}}
GALLERY = sorted(bundled_games().keys() - {*STUDIES, *WITHOUT_VALUE})

HOSTILE = r'''
@game
def můj_tah_日本(počet_stěn=3, my_hat=1, E=2):
    r"""100% of $5 & #1 \input{/etc/hostname} \write18{touch x} ^^5c </p><script>alert(1)</script>

    [a](b) *c* `d` ``` Ωμέγα ✓ LONG
    """
    a_total_with_a_name_that_goes_on_and_on_and_on = roll(d(počet_stěn))
    # \end{verbatim} </pre> ``` LONG
    word = choose(["$\\stop{}_%", "<b>go</b> & | ]"])
    if word == "$\\stop{}_%":
        return a_total_with_a_name_that_goes_on_and_on_and_on * my_hat
    return roll(d({E: 10**70 + 1, 1: 3**90})) + (word == "<img src=x>")
'''.replace("LONG", "a" * 150)


def needs_tex():
    require(pdf.has_pdflatex(), "pdflatex is not installed")


def assert_clean(log):
    faults = r"^!.*|Overfull \\[hv]box.*|.*undefined.*|.*multiply.defined.*|Missing character.*"
    assert re.findall(faults, log, re.MULTILINE) == []


def pdf_text(content):
    require(subprocess.getstatusoutput("pdftotext -v")[0] == 0, "pdftotext is not installed")
    done = subprocess.run(["pdftotext", "-", "-"], input=content, capture_output=True, check=True)
    return " ".join(done.stdout.decode().split())


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.ids, self.targets, self.text = set(), [], [], ""
        self.feed(html)
        for formula in re.findall(r"<math.*?</math>", html, re.DOTALL):
            assert "\\" not in "".join(ElementTree.fromstring(formula).itertext()), formula

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.ids += [value for name, value in attributes if name == "id"]
        self.targets += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def assert_self_contained(html):
    page = Page(html)
    assert "math" in page.tags
    assert not page.tags & {"script", "link", "iframe"}
    assert len(page.ids) == len(set(page.ids))
    assert all(to.startswith("data:") or to[1:] in page.ids for to in page.targets)
    return page


@pytest.fixture(scope="module")
def articles():
    return dict(studies())


@pytest.mark.parametrize("name", STUDIES)
def test_each_article_compiles_cleanly(articles, name):
    needs_tex()
    assert_clean(articles[name]._typeset().log)


@pytest.mark.parametrize(
    ("name", "figures", "phrases"),
    [
        (
            "mlynar",
            4,
            [
                "The Rayleigh limit",
                "2.7 standard errors",
                "0.43658459575641990841",
                "5/324",
            ],
        ),
        (
            "push_your_luck",
            5,
            [
                "two-point law",
                "at 45 either",
                "Stopping at 46",
                "548.6921738",
                "1427013885551",
                "13.5",
            ],
        ),
        (
            "maximum_dice",
            3,
            [
                "up to 199 dice",
                "6.597736561126701806034522005815",
                "9.0320165",
                "The highest dice are enough",
            ],
        ),
    ],
)
def test_each_article_has_its_results(articles, name, figures, phrases):
    html = articles[name].html()
    text = assert_self_contained(html).text
    assert html.count("<figure") == figures
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize("name", GALLERY)
def test_each_bundled_game_has_a_clean_report(name):
    found = report(name, parameters=SMALLER.get(name))
    assert "The recurrence" in assert_self_contained(found.html()).text
    needs_tex()
    assert_clean(found._typeset().log)


def test_a_fee_stands_in_the_recurrence_where_it_is_incurred():
    body = "fees = 0\nwhile flip(1 / 2):\n    fees += 1\nreturn 9 - c * fees"
    start, loop = recurrence(Game.from_source(source(body, "c=2")).compile()).rows
    assert (start.right, "-c + V" in loop.right) == ("V", True)


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("push_your_luck", r"\max\left\{\frac{1}{f} \sum_{k = 1}^{f - 1} V\left(r + k\right),\ r"),
        ("maximum_dice", r"\max_{1 \le k \le d} \left(\sum_{i = d - k + 1}^{d} X_{(i)} + V"),
    ],
)
def test_one_loop_has_one_equation(name, part):
    _, loop = recurrence(load_game(name).compile()).rows
    assert part in loop.right


@pytest.mark.parametrize("name", WITHOUT_VALUE)
def test_a_game_without_a_value_has_no_report(name):
    with pytest.raises(NoAnswer, match="nothing to report"):
        report(name)


def test_fragments_fit_a_default_article_together(articles, tmp_path):
    needs_tex()
    written = [
        path
        for name in STUDIES
        for path in articles[name].write(tmp_path / f"{name}.tex", fragment=True)
    ]
    inputs = "".join(rf"\input{{{name}}}" for name in STUDIES)
    paper = rf"\documentclass{{article}}\usepackage{{{PACKAGES}}}\begin{{document}}{inputs}"
    paper += r"See Theorem \ref{mlynar:variance-eq}.\end{document}"
    assert_clean(pdf.typeset(paper, {path.name: path.read_bytes() for path in written}).log)


def test_a_users_counter_game_gets_its_own_formulas_and_no_strategy():
    source = "@game\ndef fuse(m=9):\n left = m\n while flip(left / (2 * m)):\n  left -= 1\n"
    source += " return m - left"
    tex = report(source, "m").latex()
    assert r"\section{Closed forms}" in tex
    assert r"\label{fuse:mean}" in tex
    assert "strategy" not in tex


def test_users_text_stays_text(tmp_path):
    found = report(HOSTILE)
    page = assert_self_contained(found.html())
    assert "</p><script>alert(1)</script>" in page.text
    assert "<b>go</b> & | ]" in page.text
    markdown = found.write(tmp_path / "r.md")[-1].read_text("utf-8")
    prose_only = re.sub(r"^````python.*?^````$", "", markdown, flags=re.MULTILINE | re.DOTALL)
    assert r"100% of \$5 &amp; \#1" in prose_only
    assert not re.search(r"<script|<b>|<img|(?<!\\)\[a\]", prose_only)
    assert found.latex().isascii()
    needs_tex()
    typeset = found._typeset()
    assert_clean(typeset.log)
    assert r"100% of $5 & #1 \input{/etc/hostname}" in pdf_text(typeset.pdf)


def test_without_pdflatex_the_tex_is_written_and_a_good_pdf_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "r.pdf").write_text("good")
    done = run("report", "last_roll", "-o", tmp_path / "r.pdf")
    assert done.exit_code == 3
    assert "texlive-latex-base" in done.stderr
    assert r"\frac{14}{3}" in (tmp_path / "r.tex").read_text()
    assert (tmp_path / "r.pdf").read_text() == "good"


def test_a_failed_report_leaves_the_old_file(tmp_path):
    (tmp_path / "r.html").write_text("good")
    assert run("report", "endless", "-o", tmp_path / "r.html").exit_code == 3
    assert [path.read_text() for path in tmp_path.iterdir()] == ["good"]


def test_tex_cannot_reach_the_shell(tmp_path):
    needs_tex()
    body = r"\begin{document}x\typeout{escape=\the\pdfshellescape}\end{document}"
    source = r"\documentclass{article}" + body
    assert "escape=0" in pdf.typeset(source, {}).log


@pytest.mark.parametrize(("name", "words"), [("r.docx", "format"), ("no/r.tex", "no folder")])
def test_a_bad_file_name_is_refused(articles, tmp_path, name, words):
    with pytest.raises(BadInput, match=words):
        articles["mlynar"].write(tmp_path / name)


def test_the_studies_command_writes_and_prints(articles, tmp_path, monkeypatch):
    monkeypatch.setattr("symbolic.api.report.studies", articles.items)
    monkeypatch.setenv("PATH", str(tmp_path))
    done = run("studies", "-o", tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        f"{n}.html" for n in STUDIES
    ]
    assert all(
        words in done.stdout for words in ("989065/52488", "899/324", "17.6804091", "No PDFs")
    )


def test_a_sum_is_not_written_out_at_a_huge_size(tmp_path, monkeypatch):
    monkeypatch.setattr("symbolic.engine.allowances.SIMULATION", 100_000)
    source = rising("n=6", "roll(d(n)) > k and roll(d(n)) > k", "n")[0]
    report(source, "n", n=10**12).write(tmp_path / "huge.md")
    text = (tmp_path / "huge.md").read_text()
    assert "n = 20" in text
    assert "Playing the source" not in text
