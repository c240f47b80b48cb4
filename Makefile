# Thin wrappers: each target makes .venv from requirements.txt if need be, then runs one command.
BIN := .venv/bin
UV := .uv/bin/uv
PYTHON_VERSION := $(shell cat .python-version)
# The version is in the name, so a new version finds no marker and rebuilds .venv.
VENV := .venv/.python-$(PYTHON_VERSION)
ENV := .venv/.installed
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: book test test-integration test-site lab lint lock clean

book: $(ENV)
	$(BIN)/jupyter-book build .
	@echo "Open $(CURDIR)/_build/html/index.html"

# nbval executes every notebook, beside the unit tests.
test: $(ENV)
	$(BIN)/pytest

# The solver's gallery and generated models, the field guide, the course and the marker.
test-integration: $(ENV)
	$(BIN)/pytest tests/integration

# The `site` fixture builds the book if need be.
test-site: $(ENV)
	$(BIN)/pytest tests/site

.PHONY: course test-install
course: book
	cd book/_ext && "$(CURDIR)/$(BIN)/python" -m course

test-install: course
	$(BIN)/pytest -m slow tests/integration/test_install_anywhere.py

# Every assignment with the book's own solutions, and a class of sixty.
.PHONY: test-homework
test-homework: $(ENV)
	$(BIN)/pytest -m slow -n0 -s tests/integration/marker/test_homework.py

.PHONY: pdf
pdf: book
	cd book/_ext && "$(CURDIR)/$(BIN)/python" -m book_pdf

SEEDS := 1 2 3 4 5 6 7 8 9 10
.PHONY: seeds mistakes rates bench
seeds: $(ENV)
	failed=; for seed in $(SEEDS); do \
		HARD_EDGES_SEED=$$seed $(BIN)/pytest -q notebooks book/assessment tests/integration/solver/test_gallery.py \
			tests/integration/solver/test_properties.py || failed="$$failed $$seed"; \
	done; echo "Seeds that failed:$${failed:- none}"; test -z "$$failed"

mistakes: $(ENV)
	$(BIN)/pytest -m slow --dist load tests/integration/test_planted_mistakes.py tests/integration/solver/test_mistakes.py

rates: $(ENV)
	HARD_EDGES_QUIET=1 PYTHONPATH=notebooks:tests $(BIN)/python -m benchmarks.check_rates
	HARD_EDGES_QUIET=1 PYTHONPATH=notebooks:tests $(BIN)/python -m benchmarks.report_rates
	HARD_EDGES_QUIET=1 PYTHONPATH=notebooks:tests $(BIN)/python -m benchmarks.mode_rates

# A million stars, 10,000 path points and awkward units, through the notebooks for your own data.
.PHONY: test-large
test-large: $(ENV)
	$(BIN)/pytest -m slow --dist load tests/integration/test_your_notebooks.py

bench: $(ENV)
	HARD_EDGES_QUIET=1 PYTHONPATH=notebooks:tests $(BIN)/python -m benchmarks $(ROWS)

lab: $(ENV)
	$(BIN)/jupyter lab notebooks

lint: $(ENV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/ruff check --line-length 80 notebooks/*.ipynb book/assessment/*.ipynb
	$(BIN)/ruff format --check --line-length 80 notebooks/*.ipynb book/assessment/*.ipynb
	$(BIN)/mypy

# The only target that needs Node.js.
.PHONY: lint-js check-node
JS := .ci/js
NODE_VERSION = $(shell sed -n 's/.*"node": ">=\([0-9]*\)".*/\1/p' $(JS)/package.json)
lint-js: check-node $(JS)/node_modules/.package-lock.json
	$(JS)/node_modules/.bin/eslint --config $(JS)/eslint.config.js book/_static/explorers
	$(JS)/node_modules/.bin/tsc --project $(JS)
	$(JS)/node_modules/.bin/prettier --print-width 100 --check book/_static/explorers
	$(JS)/node_modules/.bin/eslint --config $(JS)/eslint.config.js book/_static/*.js book/_ext/book_pdf

$(JS)/node_modules/.package-lock.json: $(JS)/package-lock.json | check-node
	npm ci --prefix $(JS) --ignore-scripts

check-node:
	@node -e 'process.exit(+(parseInt(process.versions.node) < $(NODE_VERSION)))' 2>/dev/null || { \
		echo "Linting the JavaScript needs Node.js $(NODE_VERSION) or later with npm; found $$(node --version 2>/dev/null || echo none)."; \
		echo "Install it from https://nodejs.org or with a version manager."; exit 1; }

lock: $(UV)
	$(UV) pip compile --quiet --upgrade --universal --python-version $(PYTHON_VERSION) --all-extras \
		--custom-compile-command "make lock" pyproject.toml -o requirements.txt

clean:
	rm -rf _build

# The system's python3 may not suit PyMC, so it only installs uv, and uv finds or fetches the
# version in .python-version. Running from / keeps pyenv from refusing a .python-version that it lacks.
$(UV):
	@cd / && python3 -c "import ensurepip, venv" 2>/dev/null || { \
		echo "This needs python3 with its venv module. On Debian or Ubuntu, run:"; \
		echo "    sudo apt install python3-venv"; exit 1; }
	cd / && python3 -m venv "$(CURDIR)/.uv"
	.uv/bin/python -m pip install --quiet uv

$(VENV): | $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON_VERSION) .venv
	touch $@

$(ENV): requirements.txt $(VENV) | $(UV)
	$(UV) pip sync --quiet --compile-bytecode --python $(BIN)/python requirements.txt
	touch $@
