# Each target sets up what it needs in .venv, so Python 3.11 or newer and make are enough.
PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install --disable-pip-version-check
# Without its bytecode, each start of Guardian takes several times as long.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run demo test test-system lint frameworks bench accuracy fuzz clean

run: .venv/.has-run
	$(BIN)/guardian run

demo: .venv/.has-run
	$(BIN)/guardian demo

test: .venv/.has-test
	$(BIN)/python -m pytest -n auto -m "not system"

# Those that need Prometheus, Chromium, systemd, ntfy or a framework. Without it, each is skipped and says so.
test-system: .venv/.has-test
	$(BIN)/python -m pytest -n auto -m system

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Installs LangGraph, CrewAI and AutoGen, whose recorders `make test-system` then tests too.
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
	$(INSTALL) --quiet --editable ".$(if $(filter run,$*),,[$*])"
	@touch $@
