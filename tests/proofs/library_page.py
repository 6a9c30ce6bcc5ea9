"""The theorems of docs/library.md. `python -m tests.proofs.library_page` rewrites them."""

import re
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "library.md"
LISTING = re.compile(r"(<!-- theorems of (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def listing(module):
    library = import_module(module)
    theorems = (getattr(library, name) for name in library.THEOREMS)
    entries = (f"`{each.name}`: {each.doc}\n\n```text\n{wrapped(each)}\n```\n" for each in theorems)
    return "\n".join(["", *entries, ""])


def wrapped(theorem):
    """The printed statement, with its hypotheses on a line of their own."""
    return str(theorem).replace("  (if ", "\n    (if ")


def current():
    return LISTING.sub(lambda m: m[1] + listing(m[2]) + m[3], PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(current(), encoding="utf-8")
