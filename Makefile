PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: $(BIN)/mdlzip
	PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/demo.sh

test: .venv/dev
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/mdlzip: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q mdlzip  # As a usual install does.
	touch $@

.venv/dev: $(BIN)/mdlzip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
