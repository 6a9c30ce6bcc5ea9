PYTHON ?= python3
BIN := .venv/bin

.PHONY: studies test lint benchmark

# Write the three articles into reports/, and print their headline results.
studies: .venv/installed
	$(BIN)/diceproof studies -o reports

test: .venv/installed-test
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-test .venv/installed-storm
	$(BIN)/python docs/benchmark/run.py

.venv/installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q symbolic proofs
	touch $@

# One of the extras of pyproject.toml.
.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
