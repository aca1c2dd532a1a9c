PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INTEROP := .venv-interop

# Passed through the environment, unexpanded, so that quotes and $ in a query stay as typed.
override Q := $(value Q)
export Q

.DEFAULT_GOAL := help
.PHONY: help compile compare examples nightly status verify sql test test-interop lint format generate bench fuzz

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-13s %s\n", $$1, $$2 }' Makefile

compile: $(VENV)/.installed ## Build compiled/ and reports/ from raw/
	@$(BIN)/goldcase compile $(ARGS)

compare: $(VENV)/.installed ## Compile, then compare the example's scorers before and after
	@$(BIN)/goldcase compile > /dev/null
	@$(BIN)/goldcase compare before after $(ARGS)

examples: $(VENV)/.installed ## Run the workspaces in examples/
	$(BIN)/goldcase -C examples/regression compile --locked
	$(BIN)/goldcase -C examples/regression score rules
	$(BIN)/goldcase -C examples/archive compile --locked
	$(BIN)/goldcase -C examples/archive score title_only whole_task --repeat 3 --judge grounded
	$(BIN)/goldcase -C examples/replay compile --locked
	$(BIN)/goldcase -C examples/replay compare recall --param freshness=0.6
	$(BIN)/goldcase -C examples/events nightly
	$(BIN)/goldcase -C examples/events events
	$(BIN)/goldcase -C examples/events score corrections
	@# Labelling adds files to raw/, so this one runs in a copy.
	copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && cp -R examples/text_to_sql/. "$$copy" && \
	$(BIN)/goldcase -C "$$copy" label import filled/labeller-a.csv --model && \
	$(BIN)/goldcase -C "$$copy" label import filled/labeller-b.csv --model && \
	$(BIN)/goldcase -C "$$copy" approve q1 q2 q3 q4 q5 q6 q7 q8 --owner data-team --privacy && \
	$(BIN)/goldcase -C "$$copy" compare before after --fail-on-regression

nightly: $(VENV)/.installed ## Compile, verify, and fail if too many rows leaked
	@$(BIN)/goldcase nightly $(ARGS)

status: $(VENV)/.installed ## Show the published build's readiness
	@$(BIN)/goldcase status $(ARGS)

verify: $(VENV)/.installed ## Recompute the published build's hashes
	@$(BIN)/goldcase verify $(ARGS)

sql: $(VENV)/.installed ## Query the build: make sql Q="FROM lane_readiness"
	@$(BIN)/goldcase sql $(ARGS) -- "$$Q"

test: lint ## Lint, type-check and test
	$(BIN)/pytest -n auto --dist loadgroup $(ARGS)

test-interop: $(INTEROP)/.installed ## Run the exports through the real tools (needs Node.js)
	PATH="$(CURDIR)/$(INTEROP)/node_modules/.bin:$$PATH" $(INTEROP)/bin/pytest tests/interop $(ARGS)

lint: $(VENV)/.installed-dev ## Lint, type-check and check the layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: $(VENV)/.installed-dev ## Format the code
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

generate: $(VENV)/.installed-dev ## Rewrite schemas/json/ and the docs' references from the code
	$(BIN)/python -m tests.generated

bench: .venv-bench/.installed ## Time goldcase beside its peers, and hold it to its targets
	.venv-bench/bin/python -m tests.benchmarks.run $(ARGS)

fuzz: .venv-fuzz/.installed ## Fuzz the parsers, a minute each
	.venv-fuzz/bin/python -m tests.fuzz.run $(ARGS)

$(VENV)/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "goldcase needs Python 3.11 or later: make PYTHON=python3.11 ...")'
	@echo "Setting up $(VENV) ..." >&2
	@$(PYTHON) -m venv $(VENV)
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[math]' >&2
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]' >&2
	@touch $@

.venv-%/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@

$(INTEROP)/.installed: pyproject.toml
	$(PYTHON) -m venv $(INTEROP)
	$(INTEROP)/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[interop]'
	npm install --prefix $(INTEROP) --silent --ignore-scripts --no-audit promptfoo@0.121.20
	@touch $@
