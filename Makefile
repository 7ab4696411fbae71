PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Compiled modules shadow their source, so an edit to either file of one must rebuild it.
DECLARATIONS := $(wildcard arena/*/*.pxd arena/*/*/*.pxd)
BUILD_INPUTS := pyproject.toml setup.py $(DECLARATIONS) $(wildcard $(DECLARATIONS:.pxd=.py))

# Many tests wait for a process, so one more than the cores keeps those busy.
WORKERS ?= $(shell $(PYTHON) -c 'import os; print(min(os.cpu_count() + 1, 9))')

# The games that the arena plays need none of the gigabytes that this package asks for.
KAGGLE := kaggle-environments>=1.33,<1.34

.PHONY: demo test test-slow lint bench

demo: $(VENV)/.installed
	rm -rf results/demo
	$(BIN)/arena run tournaments/demo.yaml --name "The house bots" --out results/demo

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n $(WORKERS) --dist worksteal $(ARGS)

test-slow: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto --dist worksteal -m slow $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

BENCHMARKS := speed starts reading fit field agents review search_speed env cluster server first_run

bench: $(VENV)/.installed-dev
	set -e; for name in $(BENCHMARKS); do $(BIN)/python benchmarks/$$name.py; done

# Where Python has a pip of its own, that fills the environment in half the time that venv's way takes.
$(BIN)/python:
	@echo "Installing into $(VENV) and compiling. This takes about a minute, the first time only."
	$(PYTHON) -m venv --without-pip $(VENV)
	@$(PYTHON) -m pip --python $@ install --quiet --no-compile pip uv 2>/dev/null || $(PYTHON) -m venv $(VENV)

$(VENV)/.installed: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python install.py --editable .
	$(BIN)/python -m compileall -q -j 0 arena
	touch $@

$(VENV)/.installed-dev: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python install.py --editable '.[dev]'
	$(BIN)/python install.py --no-deps '$(KAGGLE)'
	$(BIN)/python -m compileall -q -j 0 arena
	touch $@ $(VENV)/.installed
