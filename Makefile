PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# More than the cores, since many tests wait for a server.
WORKERS ?= 3
FUZZ_SECONDS ?= 60
SYSTEMS := airflow-2 airflow-3 dbt spark spring
# The tests start Curator hundreds of times, and an installed copy has its bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo quick test test-systems lint bench fuzz docs wheels

demo: $(VENV)/installed
	@echo "To have the curator command in a shell: . $(BIN)/activate"
	@echo
	@$(BIN)/curator demo

quick: lint
	$(BIN)/pytest --numprocesses auto --dist worksteal -m "not slow"

test: lint
	$(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal

test-systems: $(VENV)/installed-dev $(SYSTEMS:%=$(VENV)/%) $(VENV)/collector/bin/collector \
  $(VENV)/accumulo/lib
	$(BIN)/pytest tests/systems --override-ini faulthandler_timeout=1800

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed-dev $(VENV)/ml-metadata $(VENV)/accumulo/lib
	$(BIN)/python -m benchmarks --write $(PARTS)

fuzz: $(VENV)/installed-dev
	$(BIN)/uv pip install --quiet --python $(VENV) --constraint constraints.txt atheris schemathesis
	for target in line layouts forward syslog http openlineage otlp rules settings document; do \
	  $(BIN)/python -m tests.fuzz $$target -max_total_time=$(FUZZ_SECONDS) || exit; done
	$(BIN)/python -m tests.fuzz.api $(FUZZ_SECONDS)

docs: $(VENV)/installed-dev
	$(BIN)/python docs/cli_reference.py > docs/cli.md
	$(BIN)/python docs/screenshot.py docs/explorer.png

wheels: $(VENV)/installed-dev
	$(BIN)/python -m build --outdir dist .
	$(BIN)/python -m build --outdir dist plugins/python

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	touch $@

# uv is several times faster. `make demo` keeps to pip, which follows a user's own settings.
$(VENV)/installed-dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) uv
	$(BIN)/uv pip install --quiet --python $(VENV) --compile-bytecode --constraint constraints.txt \
	  --editable '.[dev]'
	touch $(VENV)/installed $@

# Other people's programs each get an environment, since their requirements conflict.
vpath %.txt benchmarks/peers tests/systems
$(addprefix $(VENV)/,ml-metadata $(SYSTEMS)): $(VENV)/%: %.txt | $(VENV)/installed-dev
	$(PYTHON) -m venv --clear --without-pip $@
	$(BIN)/uv pip install --quiet --python $@ --compile-bytecode --requirement $<
	touch $@

$(VENV)/collector/bin/collector: $(wildcard tests/systems/collector/*)
	mkdir -p $(@D)
	cp $^ $(VENV)/collector
	cd $(VENV)/collector && go build -mod=mod -o bin/collector .

$(VENV)/accumulo/lib: tests/systems/accumulo/pom.xml
	rm -rf $(@D) && mkdir -p $(@D) && cp $< $(@D)
	mvn --quiet --batch-mode --file $(@D)
