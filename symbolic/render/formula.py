"""The one formula printer: sympy to LaTeX."""

import sympy


def latex(expr: sympy.Basic) -> str:
    return str(sympy.latex(expr))


def text_latex(text: str) -> str:
    return rf"\text{{{text.replace('_', ' ')}}}"


def interval_latex(lower: str, upper: str) -> str:
    return rf"[{lower},\ {upper}]"
