PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: demo encoder test test-postgres lint bench

demo: .venv/installed
	$(BIN)/tagsift serve --demo $(ARGS)

encoder: .venv/installed
	@echo "Installing torch and transformers; this can be several gigabytes."
	$(BIN)/pip install --quiet --editable '.[encoder]'

test: .venv/installed-dev
	$(PYTEST) $(ARGS)

test-postgres: .venv/installed-dev
	$(BIN)/python -m tests.with_postgres $(PYTEST) -m database $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	DATABASE_URL=sqlite://:memory: $(BIN)/tagsift makemigrations --check --dry-run

bench: .venv/installed-bench
	@test -f "tests/benchmarks/$(NAME).py" || { echo "Use NAME=taggers, workbench, quality, papers, starting or scale" >&2; exit 2; }
	OMP_NUM_THREADS=1 $(BIN)/python -m tests.benchmarks.$(NAME) $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Tagsift needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Tagsift into .venv; this takes about a minute."
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

.venv/installed-bench: .venv/installed-dev
	$(BIN)/pip install --quiet --editable '.[bench,encoder]'
	touch $@
