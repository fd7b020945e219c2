PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo airflow test test-real test-slow benchmark lint contracts constraints

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit((not (3, 11) <= sys.version_info < (3, 15) or sys.version_info[:3] == (3, 14, 1)) and "finsig needs Python 3.11 to 3.14, but not 3.14.1: set PYTHON")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: $(INSTALLED)
	$(BIN)/finsig demo

airflow: $(INSTALLED)
	exec $(BIN)/finsig airflow

# The tests spend much time waiting for servers, so three processes suit two cores.
test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 3 --dist loadfile

test-real: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadscope -m 'real and not slow'

# ARGS=tests/orchestration runs only some of them.
test-slow: $(INSTALLED)
	$(BIN)/pytest -m slow $(ARGS)

# ARGS="rouge --companies 4" runs fewer or smaller ones.
benchmark: $(INSTALLED)
	$(BIN)/pip install --quiet --no-deps --upgrade --target .venv/rivals edgar-itemize==1.0.0
	PYTHONPATH=.venv/rivals $(BIN)/python -m benchmarks $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Generate schemas/, jobs/, the DAGs' list of steps, docs/tables.md and docs/settings.md from their declarations.
contracts: $(INSTALLED)
	$(BIN)/python -m finsig.contracts

# Pin what is installed, by name and version only. Which CUDA libraries torch needs depends on its build.
constraints:
	$(BIN)/pip list --format freeze --exclude finsig --exclude pip --exclude setuptools \
		| grep -Eiv '^(nvidia|cuda|triton)' | sed 's/+.*//' > constraints.txt
