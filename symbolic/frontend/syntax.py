"""Text to syntax trees, with exact decimals and within the limits. Nothing here runs the text."""

import ast
import codecs
import difflib
import io
import re
import tokenize
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn, cast

from symbolic.core.errors import BadInput, DiceproofError
from symbolic.core.limits import exceeded, limits
from symbolic.core.numbers import parse_decimal


def read_source(path: Path) -> str:
    """The text of a Python file, or of one that was saved as UTF-16."""
    try:
        if path.exists() and not path.is_file() and not path.is_fifo():
            raise BadInput("this is not a file", "Name a game file.", file=str(path))
        with path.open("rb") as file:
            data = file.read(limits().file_bytes + 1)
        if len(data) > limits().file_bytes:
            raise exceeded("file_bytes", f"{path} is too large")
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return data.decode("utf-16")
        return data.decode(tokenize.detect_encoding(io.BytesIO(data).readline)[0])
    except OSError as error:
        raise BadInput(f"the file cannot be read: {error.strerror}", file=str(path)) from None
    except (SyntaxError, LookupError, UnicodeError):
        cause = "the file is not UTF-8 or UTF-16 text"
        raise BadInput(cause, "Save it as UTF-8.", file=str(path)) from None


def plain_text(text: str) -> str:
    """Without a byte-order mark, and with every line ended by a line feed."""
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def parse_module(text: str) -> ast.Module:
    return cast(ast.Module, _parse(text, "exec"))


def parse_expression(text: str, what: str) -> ast.expr:
    """One expression, such as a policy or a claim. Decimals become exact constants."""
    try:
        tree = _parse(plain_text(text).strip(), "eval")
    except BadInput as error:
        raise BadInput(f"the {what} cannot be read: {error.cause}", error.cure) from None
    return cast(ast.Expression, tree).body


def _parse(text: str, mode: str) -> ast.AST:
    if len(text) > limits().file_bytes:
        raise exceeded("file_bytes", "the text is too long")
    if "\0" in text:
        raise BadInput("the text holds a null byte", "Save it as UTF-8.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text, mode=mode)
        lines = text.encode().split(b"\n")
    except SyntaxError as error:
        raise BadInput(f"this is not valid Python: {error.msg}", line=error.lineno) from None
    except (RecursionError, MemoryError):
        raise exceeded("nesting", "the text is nested too deeply") from None
    except ValueError:
        raise BadInput("the text is not valid Unicode") from None
    pending: list[tuple[ast.AST, int]] = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > limits().nesting:
            raise at(node, exceeded("nesting", "the text is nested too deeply"))
        if isinstance(node, ast.Constant) and isinstance(node.value, float):
            _make_exact(node, lines[node.lineno - 1])
        pending += ((child, depth + 1) for child in ast.iter_child_nodes(node))
    return tree


def _make_exact(node: Any, line: bytes) -> None:
    try:
        node.value = parse_decimal(line[node.col_offset : node.end_col_offset].decode())
    except (DiceproofError, UnicodeError) as error:
        known = error if isinstance(error, DiceproofError) else BadInput("unreadable number")
        raise at(node, known) from None


def at(node: ast.AST, error: DiceproofError) -> DiceproofError:
    """`error`, placed on the line of `node` unless it has a line already."""
    error.line = error.line or getattr(node, "lineno", None)
    return error


def refuse(node: ast.AST, cause: str, cure: str = "") -> NoReturn:
    raise at(node, BadInput(cause, cure))


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing if none is near."""
    by_case = {name.lower(): name for name in known}
    near = difflib.get_close_matches(word.lower(), by_case, n=1)
    return f"Did you mean `{by_case[near[0]]}`?" if near else ""


def call(function: str, *args: ast.expr, **keywords: ast.expr) -> ast.Call:
    named = [ast.keyword(key, value) for key, value in keywords.items()]
    return ast.Call(ast.Name(function, ast.Load()), list(args), named)


def placed(node: Any, model: ast.AST) -> Any:
    """`node`, with all its parts moved to the place of `model`."""
    for part in ast.walk(node):
        ast.copy_location(part, model)
    return node
