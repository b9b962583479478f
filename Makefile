PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
# Tests often wait for a server, so two cores keep four workers busy.
WORKERS ?= 4
BIN := .venv/bin
INSTALLED := .venv/installed
DEV_INSTALLED := .venv/dev-installed
NPM_INSTALLED := tools/frontend/node_modules/installed
NODE_BIN := node_modules/.bin
FRONTEND := pipeline_studio/frontend tests/frontend
QUICK_SOURCE_TESTS := tests/sources/test_{json_files,xml_files,tables,mapping,clean_values,job_shape,shape_version}.py
QUICK_TESTS := tests/engine $(QUICK_SOURCE_TESTS) tests/sync/test_changes.py tests/test_layout.py
API_TYPES := pipeline_studio/frontend/api/schema.d.ts
BIOME = $(NODE_BIN)/biome check --config-path tools/frontend --error-on-warnings
VITEST = $(NODE_BIN)/vitest run --config tools/frontend/vitest.config.ts
GENERATE_TYPES = $(BIN)/python -m pipeline_studio.web.api | $(NODE_BIN)/openapi-typescript --default-non-nullable=false

SHELL := bash
.SHELLFLAGS := -o pipefail -c
# Without cached bytecode, each process would take seconds to start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-quick test-frontend bench lint lint-python lint-frontend format api-types lock

run: $(INSTALLED)
	$(BIN)/pipeline-studio serve $(ARGS)

test: $(DEV_INSTALLED) $(NPM_INSTALLED)
	$(VITEST)
	$(BIN)/python -m tests.support.install
	$(BIN)/python -m pytest -n $(WORKERS) --dist loadgroup $(ARGS)

# Needs no server, browser or outside data.
test-quick: $(DEV_INSTALLED)
	$(BIN)/python -m pytest -n 2 -q $(QUICK_TESTS) -m "not needs_data and not hypothesis" -k "not postgresql" $(ARGS)

test-frontend: $(NPM_INSTALLED)
	$(VITEST) $(ARGS)

bench: $(DEV_INSTALLED)
	$(BIN)/python -m bench $(ARGS)

lint: lint-python lint-frontend

lint-python: $(DEV_INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-frontend: $(NPM_INSTALLED)
	$(NODE_BIN)/tsc --project tools/frontend
	$(BIOME) $(ARGS) $(FRONTEND)
	$(GENERATE_TYPES) | cmp -s - $(API_TYPES) || { echo "$(API_TYPES) is out of date. Run: make api-types"; exit 1; }

format: $(DEV_INSTALLED) $(NPM_INSTALLED)
	$(BIN)/ruff format
	$(BIOME) --write --linter-enabled=false $(FRONTEND)

api-types: $(NPM_INSTALLED)
	types=$$($(GENERATE_TYPES)) && printf '%s\n' "$$types" > $(API_TYPES)

# Pins what pyproject.toml and tools/frontend/package.json ask for. Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.14 --no-header --no-annotate pyproject.toml -o requirements.txt
	uv pip compile --quiet --universal --python-version 3.14 --no-header --no-annotate pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt
	cd tools/frontend && npm install --package-lock-only

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Python 3.14 or later is needed. Name one: make PYTHON=python3.14")'
	@# A .venv that an older Python made is replaced.
	$(BIN)/python -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile -r requirements.txt -e .
	$(BIN)/python -m tools.precompile
	touch $@

$(DEV_INSTALLED): $(INSTALLED) requirements-dev.txt
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	touch $@

# The link at the top lets the TSX and its tests find the packages.
$(NPM_INSTALLED): tools/frontend/package-lock.json | $(INSTALLED)
	cd tools/frontend && npm ci --no-audit --no-fund --loglevel error
	ln -sfn tools/frontend/node_modules node_modules
	touch $@
