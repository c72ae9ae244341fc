PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
WORKFLOW := Snakefile rules

.PHONY: all install test test-slurm lint bench bench-all lock

all: install
	$(BIN)/tempner run $(STUDY)

install: $(INSTALLED)

$(INSTALLED): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
	    "error: tempner needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --progress-bar off -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

test: install
	$(BIN)/python -m pytest -n auto --dist loadfile -m "not slurm"

# Needs root, on Debian or Ubuntu.
test-slurm: install
	tests/cluster/slurm/with-cluster $(BIN)/python -m pytest -m slurm tests/cluster

# Parsing the workflow writes into results/, so its lint runs elsewhere.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check $(WORKFLOW)
	$(BIN)/snakemake --lint --directory build/lint

bench: install
	$(BIN)/python benchmarks/speed.py

bench-all: bench
	$(BIN)/python -m benchmarks.finish
	$(BIN)/python -m benchmarks.scale

# Pins the versions in .venv, after adding whatever pyproject.toml newly asks for.
lock:
	$(BIN)/python -m pip install --quiet --editable ".[dvc,spacy,dev]"
	$(BIN)/python tools/lock.py
