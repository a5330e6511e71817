# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
NODE_CLIENT := tests/server/google_client

.PHONY: demo test lint wheel-check

demo: .venv/plain
	$(BIN)/umbrage scan examples/comments.csv

test: .venv/dev $(if $(shell command -v npm),$(NODE_CLIENT)/node_modules)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel-check: .venv/dev
	$(BIN)/python .ci/check_wheel.py

$(NODE_CLIENT)/node_modules: $(NODE_CLIENT)/package.json
	cd $(NODE_CLIENT) && npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/plain: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile torch==2.13.0
	$(BIN)/pip install --quiet --no-compile --editable '.[dev,moderate,ray,report,server,train]'
	touch $@
