ifeq ($(OS),Windows_NT)
PYTHON ?= py
BIN = .venv/Scripts
else
PYTHON ?= python3
BIN = .venv/bin
endif

.PHONY: run test quick check

run: .venv/installed
	$(BIN)/ssud $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

quick: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist worksteal -m "not slow" $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) scripts/install.py
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(PYTHON) scripts/install.py --dev
	touch $@
