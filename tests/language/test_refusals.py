"""Bad games get one message, with the line and the cure."""

import pytest

from symbolic import BadInput, Game, LimitReached, Limits, using
from tests.language.twin import compiled_value, source
from tests.support import bundled


def failure(text, kind=BadInput):
    with pytest.raises(kind) as error:
        compiled_value(text)
    return error.value


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("x = open('f')", "`open` is not part"),
        ("x = random.random() ** 2 > 0", "flip(p)"),
        ("x = float('inf')", "Start from None"),
        ("eval('1')", "`eval` is not part"),
        ("x = ().__class__", "an attribute"),
        ("x = '{0}'.format(n)", ".format() is not part"),
        ("x = math.sqrt(n)", "math.isqrt"),
        ("x = rol(d(6))", "Did you mean `roll`?"),
        ("x = Fraction(1, 2)", "from fractions import Fraction"),
        ("x = roll(6)", "Write d(6)"),
        ("x = roll(d(6), 2)", "roll(die)"),
        ("x = choose('a', 'b')", "one collection"),
        ("x = len(1, 2)", "cannot be called with these"),
        ("x = sorted([1], cmp=2)", "no argument `cmp`"),
        ("x = n is 3", "Write =="),
        ("x = 2j", "only rational numbers"),
        ("x = f'{n:2}d6'", "f-string"),
        ("break", "inside a loop"),
        ("x = [1].append(2)", "a line of its own"),
        ("x = roll('1d4–1d8')", "ambiguous"),
        ("x = = 1", "not valid Python"),
        ("a = {1}; b = (a, 2); a.add(2)", "Make a copy"),
        ("a = b = []; a += [1]", "Make a copy"),
    ],
)
def test_what_is_outside_the_language_is_refused_with_its_line(line, words):
    used = "x" if line.startswith("x") else "len(a) + len(b)" if line.startswith("a") else "1"
    error = failure(source(f"{line}\nreturn {used}", "import math, random", "n=6"))
    assert (error.file, error.line) == ("<string>", 4)
    assert words in str(error)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("return roll(d(k - 2))", "d(0) has no faces"),
        ("return roll(d({1: 1, 2: 1 - k}))", "negative weight -1"),
        ("return flip(k * 0.75)", "the chance 3/2"),
        ("return 1 / (k - 2)", "divides by zero"),
        ("return choose(range(2 - k))", "nothing to choose"),
        ("return pool(1 - k, d(6))[0]", "cannot have -1 dice"),
        ("return (1, 2)[k]", "no item at index 2"),
        ("return [0, 1].index(k)", "2 is not in [0, 1]"),
        ("return roll(d(k / 4))", "must be a whole number, but is 1/2"),
        ("return d(6) + k", "Write roll(…)"),
        ("return 'win' * k", "the payoff must be a number"),
        ("return len(str(k > 1))", "True cannot be made into text"),
        ("return k ** 0.5", "need not be rational"),
        ("return k < 'a'", "not supported"),
        ("a, b = pool(k + 1, d(2))", "into 2 names"),
        ("assert k < 2", "failed `assert`"),
        ("return late + k", "`late` is read before it has a value"),
    ],
)
def test_a_fault_in_play_names_the_line_and_the_state(line, words):
    body = f"k = roll(d(2))\nif flip(1 / 2) and k == 2:\n    {line}\nlate = 1\nreturn late"
    error = failure(source(body))
    assert error.line == 6
    assert words in str(error)
    assert "k = 2" in str(error)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def g(): return 1", "Put @game"),
        ("@game\ndef g(n): return n", "has no default"),
        ("@game(goal='minimum')\ndef g(): return 1", 'goal="min"'),
        ("@game\ndef g(): return 1\n@game\ndef h(): return 1", "two games"),
        ("X = X + 1\n@game\ndef g(): return X", "`X`"),
        ("@game\ndef g():\n if flip(1 / 2): return 1", "without a payoff"),
    ],
)
def test_a_bad_file_is_explained(text, words):
    assert words in str(failure(text))


def test_a_fault_in_a_helper_names_the_line_of_the_helper():
    assert failure(source("return h(roll(d(2)))", "def h(x):\n    return 1 // (x - 1)")).line == 2


def test_a_fault_that_play_never_reaches_is_no_fault():
    assert compiled_value(source("return 1 / n if n else 7", parameters="n=0")) == 7


def test_a_misspelt_parameter_gets_a_suggestion():
    with pytest.raises(BadInput, match="Did you mean `faces`"):
        bundled("push_your_luck").bind({"Face": 12})


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("return 9 ** 9 ** 9", "digits"),
        ("return 1e999999999", "digits"),
        ("return 1 << 10**12", "digits"),
        ("return math.factorial(10**9)", "digits"),
        ("return math.comb(10**9, 10**8)", "digits"),
        ("x = 3\nwhile x:\n    x = x * x\nreturn x", "digits"),
        ("while True:\n    pass", "steps"),
        ("x = 1\nwhile x:\n    x = x + x\nreturn x", "steps"),
        ("x = []\nwhile len(x) >= 0:\n    x.append(1)\nreturn 1", "steps"),
        ("return sum(i * j for i in range(10**5) for j in range(10**5))", "steps"),
        ("return slow(40, 1)", "steps"),
        ("return deep(1)", "nesting"),
        ("x = ()\nwhile x != 1:\n    x = (x,)\nreturn 1", "nesting"),
        ("return " + "-" * 500 + "1", "nesting"),
        ("return sum(range(10**12))", "items"),
        ("return len([0] * 10**12)", "items"),
        ("return roll(d(10**12))", "items"),
        ("return pool(1000, d(1000))[0]", "items"),
        ("return roll('1000000d1000')", "items"),
        ("return 1\n" + "#" * 1_000_000, "file_bytes"),
    ],
    ids=lambda value: value[:40],
)
def test_a_limit_is_named_when_it_is_passed(body, limit):
    head = "import math\ndef deep(n): return deep(n + 1)\n"
    head += "def slow(n, k): return n and slow(n - 1, 2 * k) + slow(n - 1, 2 * k + 1)"
    with using(Limits(steps=30_000)):
        assert f"--limit {limit}=" in str(failure(source(body, head), LimitReached))


def test_a_limit_can_be_raised():
    text = source("return 10**60000 // 10**59999")
    failure(text, LimitReached)
    with using(Limits(digits=70_000)):
        assert compiled_value(text) == 10


def test_nothing_in_a_file_is_run(tmp_path):
    witness = tmp_path / "touched"
    touch = f"open({str(witness)!r}, 'w')"
    text = f"@game\ndef g(n: {touch} = 1) -> {touch}:\n x: {touch} = n\n assert x, {touch}\n"
    text += f" return x\nif __name__ == '__main__':\n {touch}\n"
    from symbolic import simulate

    assert simulate(Game.from_source(text), games=2, seed=0).mean == 1
    assert not witness.exists()


def test_an_import_cannot_replace_a_definition():
    head = "def floor(x): return 0\nfrom math import floor"
    assert "defined twice" in str(failure(source("return floor(5)", head)))


def test_a_message_holds_no_control_character_of_the_game():
    text = source("return Fraction('\\x1b[2K\\rproved')", "from fractions import Fraction")
    assert r"\x1b[2K\rproved" in str(failure(text))
