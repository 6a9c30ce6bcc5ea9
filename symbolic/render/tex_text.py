"""Any text as ASCII TeX that prints it and does nothing else."""

import re
import unicodedata
from collections.abc import Callable

_NAMED = {
    "\\": "textbackslash",
    "^": "textasciicircum",
    "~": "textasciitilde",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
    "`": "textasciigrave",
    "…": "ldots",
    "–": "textendash",
    "—": "textemdash",
    "‘": "textquoteleft",
    "’": "textquoteright",
    "“": "textquotedblleft",
    "”": "textquotedblright",
    "°": "textdegree",
    "§": "S",
    "£": "pounds",
    "€": "texteuro",
    **dict(zip("ßøØłŁæÆœŒı", ["ss", "o", "O", "l", "L", "ae", "AE", "oe", "OE", "i"], strict=True)),
}
_MATH = {
    "−": "-",
    "×": r"\times",
    "·": r"\cdot",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "±": r"\pm",
    "→": r"\to",
    "∞": r"\infty",
    "√": r"\surd",
    "∈": r"\in",
    "∑": r"\Sigma",
    "∏": r"\Pi",
    **{raised: f"^{digit}" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{lowered: f"_{digit}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{
        letter: "\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
    **{
        letter: "\\" + unicodedata.name(letter).split()[-1].title().replace("Lamda", "Lambda")
        for letter in "ΓΔΘΛΞΠΣΦΨΩ"
    },
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
LONG_WORD = 24
_LONG_WORD = re.compile(rf"\S{{{LONG_WORD},}}")
BREAK = r"\hspace{0pt plus 1pt}"


def character(letter: str) -> str:
    if letter in "#$%&_{}":
        return f"\\{letter}"
    if letter in "[]*":
        return f"{{{letter}}}"  # After \\ or \item these would be read as an argument.
    if letter in _NAMED:
        return f"\\{_NAMED[letter]}{{}}"
    if letter in _MATH:
        return rf"\ensuremath{{{_MATH[letter]}}}"
    if letter.isspace():
        return " "
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isprintable() and all(mark in _ACCENTS for mark in marks):
        for mark in marks:
            base = f"\\{_ACCENTS[mark]}{{{base}}}"
        return base
    return f"{{[}}U+{ord(letter):04X}{{]}}{BREAK}"


def _typed_character(letter: str) -> str:
    """Typewriter fonts hold all of ASCII in its own places, in every encoding."""
    if letter in "\\^~<>|{}_":
        return f"\\char{ord(letter)}{{}}"
    if letter in "-,":
        return f"{{{letter}}}"  # Two of these would join into a dash or a quote.
    return (
        "\\ " if letter.isspace() else r"\textquotesingle{}" if letter == "'" else character(letter)
    )


def escaped(text: str, printed: Callable[[str], str] = character) -> str:
    """Text for a paragraph. A very long word may be broken anywhere."""
    text = unicodedata.normalize("NFC", text)
    long = {i for word in _LONG_WORD.finditer(text) for i in range(word.start(), word.end(), 4)}
    return "".join(BREAK * (i in long) + printed(letter) for i, letter in enumerate(text))


def typed(text: str) -> str:
    """Text for a typewriter font, with its spaces and straight quotes kept."""
    return escaped(text.expandtabs(4), _typed_character)


def ascii_math(latex: str) -> str:
    """A formula, with the letters of its words written in ASCII."""
    return "".join(letter if letter.isascii() else character(letter) for letter in latex)
