PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test quick check

run: .venv/installed
	$(BIN)/ssud $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

quick: .venv/installed-dev
	$(BIN)/pytest -m "not slow" $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@
