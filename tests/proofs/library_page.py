"""The manual's page of theorems. `python -m tests.proofs.library_page` rewrites them."""

import re
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/reference/library.md"
LISTING = re.compile(r"(<!-- theorems of (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def listing(module):
    library = import_module(module)
    theorems = (getattr(library, name) for name in library.THEOREMS)
    entries = "".join(f"{each.name}: {each.doc}\n    {each}\n" for each in theorems)
    return f"```text\n{entries}```\n"


def current():
    return LISTING.sub(lambda m: m[1] + listing(m[2]) + m[3], PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(current(), encoding="utf-8")
