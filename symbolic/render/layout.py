"""Break formulas into lines that fit the page, from an estimate of their width."""

import re
from collections.abc import Iterator, Sequence

from symbolic.render.document import Row

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|\S")
_OPERATORS = {"+", "-", r"\cdot", r"\times", r"\wedge", r"\vee", r"\bmod", r"\cup"}
_RELATIONS = {"=", "<", ">", r"\le", r"\ge", r"\leq", r"\geq", r"\ne", r"\neq", r"\in", r"\approx"}
_IMPLICATIONS = {r"\implies", r"\Rightarrow", r"\iff", r"\Longrightarrow", r"\quad"}
_SILENT = {r"\left", r"\right", r"\text", r"\textit", r"\mathit", r"\mathrm", r"\operatorname"}
_SILENT |= {r"\limits", r"\displaystyle", r"\mathbb", r"\mathbf", r"\mathtt", r"\substack", r"\!"}
_WORDS = {r"\max", r"\min", r"\exp", r"\log", r"\lim", r"\gcd"}
_BIG = {r"\sum": 3.5, r"\prod": 3.2, r"\int": 2.5, r"\sqrt": 2.2, r"\lim": 3.2, r"\,": 0.4}
_OPENS = ("{", r"\left", r"\begin")
_CLOSES = ("}", r"\right", r"\end")


def width(latex: str) -> float:
    """About how many digits wide a formula is."""
    return _run(iter(_TOKEN.findall(latex)))


def _run(tokens: Iterator[str]) -> float:
    """The width of the tokens up to the end of the current group."""
    columns, column, total = [0.0], 0, 0.0
    for token in tokens:
        if token == "}" or token.startswith(r"\end"):
            break
        if token in ("&", r"\\"):
            columns[column] = max(columns[column], total)
            column, total = column + 1 if token == "&" else 0, 0.0
            columns += [0.0] * (column + 1 - len(columns))
        else:
            total += _item(token, tokens)
    columns[column] = max(columns[column], total)
    return sum(columns) + 2 * (len(columns) - 1)


def _item(token: str, tokens: Iterator[str]) -> float:
    if token == "{":
        return _run(tokens)
    if token.startswith(r"\begin"):
        return 2 + _run(tokens)
    if token in (r"\frac", r"\binom"):
        top, bottom = (_item(next(tokens, ""), tokens) for _ in range(2))
        return max(top, bottom) + (0.6 if token == r"\frac" else 3)
    if token in ("^", "_"):
        return 0.65 * _item(next(tokens, ""), tokens)
    if token in _IMPLICATIONS:
        return 5
    if token in _OPERATORS or token in _RELATIONS:
        return 2.6
    if token in _SILENT:
        return 0.3
    return _BIG.get(token, 4 if token in _WORDS else 1.4 if token.isupper() else 1.05)


def pieces(latex: str, before: set[str]) -> list[str]:
    """A formula, cut before each of these tokens that stands outside all brackets."""
    cuts, depth = [0], 0
    for found in _TOKEN.finditer(latex):
        token = found[0]
        if token in before and depth == 0 and latex[cuts[-1] : found.start()].strip():
            cuts.append(found.start())
        word = token.partition("{")[0] or token
        depth += (word in _OPENS) - (word in _CLOSES)
        depth += (token in ("(", "[")) - (token in (")", "]"))
    return [latex[a:b].strip() for a, b in zip(cuts, [*cuts[1:], len(latex)], strict=True)]


def wrapped(latex: str, room: float) -> list[str]:
    """Lines of at most `room`, where the formula can be broken: at its loosest joints first."""
    parts = [latex]
    for joints in (_IMPLICATIONS, _RELATIONS, {"+", "-"}):
        parts = [
            p for part in parts for p in (pieces(part, joints) if width(part) > room else [part])
        ]
    lines = [parts[0]]
    for part in parts[1:]:
        if width(lines[-1]) + width(part) > room:
            lines.append(part)
        else:
            lines[-1] += f" {part}"
    return lines


def fitted(rows: Sequence[Row], room: float) -> list[Row]:
    """Rows of one display, with long left sides on lines of their own and long sums broken."""
    left = max(width(row.left) for row in rows)
    right = max(width(row.right) for row in rows)
    stacked = left + right + 3 > room and left > room / 4
    room -= 6 if stacked else left + 6
    lines = []
    for row in rows:
        whole = f"{row.left} {row.relation} {row.right}"
        if stacked and row.left and width(whole) <= room:
            lines.append(Row("", "", whole, row.reason))
            continue
        if stacked and row.left:
            lines += [Row("", "", part) for part in wrapped(row.left, room)]
        indent = r"\quad " * stacked
        first, *rest = wrapped(row.right, room)
        lines.append(Row("" if stacked else row.left, indent + row.relation, first))
        lines += [Row("", indent + r"\qquad{}", part) for part in rest]
        lines[-1] = Row(lines[-1].left, lines[-1].relation, lines[-1].right, row.reason)
    return lines
