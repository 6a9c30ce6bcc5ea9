"""The tutorial notebook runs in a real kernel, and its results display as mathematics."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient


def test_the_tutorial_runs_and_displays(tmp_path):
    notebook = nbformat.read(
        Path(__file__).parents[2] / "docs/tutorial/tutorial.ipynb", as_version=4
    )
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    shown = {
        cell.id: output.data
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if output.output_type == "execute_result"
    }
    assert "def greedy" in shown["game"]["text/html"]
    assert r"\frac{492303203}{60466176}" in shown["solve"]["text/latex"]
    assert shown["strategy-plot"]["image/png"].startswith("iVBOR")
    assert shown["law-plot"]["image/png"].startswith("iVBOR")
    assert r"\mathit{faces}" in shown["derive"]["text/latex"]
    assert "2 n" in shown["theorem"]["text/latex"]
    assert "<math" in shown["report"]["text/html"]
