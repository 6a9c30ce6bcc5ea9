"""The frozen lowering: games, and a hash of the model of each, with and without a policy.

A certificate of version 1 stores no model, so it checks only while its game compiles as it did.
`python -m tests.release.lowering` adds new bundled games. It never changes a hash.
"""

import gzip
import hashlib
import json
import re
from pathlib import Path

from symbolic.kernel.games.sources import model_of

HASHES = Path(__file__).with_name("lowering.json")
SOURCES = Path(__file__).with_name("games.json.gz")
GAMES = json.loads(gzip.decompress(SOURCES.read_bytes()))
BUNDLED = {path.stem: path for path in Path(__file__).parents[2].glob("proofs/*/games/[!_]*.py")}


def digest(source):
    """The words of an error may change."""
    texts = model_of(source).text
    if '], "choice", ' in texts:
        texts += model_of(source, "uniform").text
    plain = re.sub(r'\], "fail", "(?:[^"\\]|\\.)*"', '], "fail"', texts)
    return hashlib.sha256(plain.encode()).hexdigest()[:16]


if __name__ == "__main__":
    games = {name: path.read_text(encoding="utf-8") for name, path in BUNDLED.items()} | GAMES
    hashes = {name: digest(games[name]) for name in games} | json.loads(HASHES.read_text())
    SOURCES.write_bytes(gzip.compress(json.dumps(games).encode(), mtime=0))
    HASHES.write_text(json.dumps(hashes, indent=0, sort_keys=True) + "\n")
