PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
WORKFLOW := Snakefile rules
CHOSEN := not slow

.PHONY: all install test test-slurm test-all lint bench bench-all gpu-check lock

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

# The tests start hundreds of processes, which would each compile the package where Python may not
# write bytecode.
test: install
	$(BIN)/python -m compileall -q tempner
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --dist loadfile --no-loadscope-reorder \
	    -m "not slurm and $(CHOSEN)"

# Needs root, on Debian or Ubuntu.
test-slurm: install
	tests/cluster/slurm/with-cluster $(BIN)/python -m pytest -m "slurm and $(CHOSEN)" tests/cluster

# With the slow tests, which do not fit into CI's 20 minutes on an old CPU.
test-all:
	$(MAKE) test test-slurm CHOSEN="(slow or not slow)"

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
	$(BIN)/python -m benchmarks.encoder
	$(BIN)/python -m benchmarks.finish
	$(BIN)/python -m benchmarks.scale

# All that only a GPU can show, with no download. DEVICE=cpu rehearses it.
DEVICE ?= cuda
gpu-check: export TEMPNER_DEVICE = $(DEVICE)
gpu-check: install
	$(BIN)/python benchmarks/speed.py --device $(DEVICE) --synthetic
	$(BIN)/python -m benchmarks.encoder --device $(DEVICE) --random-weights --scored 20
	$(BIN)/python -m pytest -m gpu
	rm -rf build/gpu-check && mkdir -p build/gpu-check
	cd build/gpu-check && ../../$(BIN)/tempner run demo table5.csv -- --config seeds=1

# Pins the versions in .venv, after adding whatever pyproject.toml newly asks for.
lock:
	$(BIN)/python -m pip install --quiet --editable ".[dvc,serve,spacy,dev]"
	$(BIN)/python tools/lock.py
