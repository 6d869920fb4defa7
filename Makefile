# Each target sets up what it needs in .venv, so Python 3.11 or newer and make are enough.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run demo test lint frameworks bench accuracy fuzz clean

run: .venv/.has-run
	$(BIN)/guardian run

demo: .venv/.has-run
	$(BIN)/guardian demo

test: .venv/.has-test
	$(BIN)/python -m pytest

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Installs LangGraph, CrewAI and AutoGen, whose recorders `make test` then tests too.
frameworks: .venv/.has-frameworks

# CORPUS is a home folder with Claude Code transcripts; without it, one is made up.
bench: .venv/.has-test
	$(BIN)/python -m benchmarks $(if $(CORPUS),--corpus $(CORPUS))

# DATA holds graded runs, real sessions and their labels; docs/figures.md says how.
accuracy: .venv/.has-run
	$(BIN)/python -m benchmarks.accuracy $(DATA)

fuzz: .venv/.has-fuzz
	$(BIN)/python -m tests.fuzz -max_total_time=$(or $(SECONDS),60)

clean:
	rm -rf .venv

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".$(if $(filter run,$*),,[$*])"
	@touch $@
