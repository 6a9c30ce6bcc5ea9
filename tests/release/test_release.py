"""What release 44f1b9a offered still works. The stored files were written by that release."""

import gzip
import json
from pathlib import Path

import pytest

from symbolic import check
from tests.release import surface

RELEASED = json.loads(Path(__file__).with_name("surface.json").read_text(encoding="utf-8"))
STATEMENTS = json.loads(Path(__file__).with_name("statements.json").read_text(encoding="utf-8"))
OPTIONAL = (".unproved", ".unknown")
"""These say why something is missing, so a better build may leave them out."""


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_released_certificate_proves_what_it_proved(name, tmp_path):
    path = surface.CERTIFICATES / name
    if path.suffix == ".gz":
        path = tmp_path / path.stem
        path.write_bytes(gzip.decompress((surface.CERTIFICATES / name).read_bytes()))
    assert check(path).statement == STATEMENTS[name]


def test_every_released_certificate_is_checked():
    assert {path.name for path in surface.CERTIFICATES.iterdir()} == set(STATEMENTS)


@pytest.mark.parametrize(
    ("kind", "now"), [("names", surface.public_names), ("flags", surface.flags)]
)
def test_released_names_parameters_and_flags_remain(kind, now):
    offered = now()
    assert RELEASED[kind].keys() <= offered.keys()
    lost = {name: set(parts) - set(offered[name]) for name, parts in RELEASED[kind].items()}
    assert {name: parts for name, parts in lost.items() if parts} == {}


@pytest.mark.parametrize("command", RELEASED["keys"])
def test_released_json_keys_remain(command):
    wanted = {key for key in RELEASED["keys"][command] if not key.startswith(OPTIONAL)}
    assert wanted - surface.json_keys(command) == set()
