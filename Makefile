PYTHON ?= python3
BIN := .venv/bin
SAVED := donkeys donkeys-antibiotic donkeys-tape donkeys-dosing cattle
UNCHECKED := zebu calves sheep goats pigs horses

.PHONY: cards open test enketo lint refresh benchmark calibration setup system

cards: setup
	$(BIN)/fieldcard build

open: setup
	$(BIN)/fieldcard open my-cards

test: setup
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

# Works the XLSForms in Enketo. Needs Node.js 20 or 22, npm and Chromium.
enketo: setup
	$(BIN)/pip install --quiet --editable '.[engines]'
	cd tests/exports/enketo && npm install --no-audit --no-fund && npm run build
	$(BIN)/pytest tests/exports/enketo/check_enketo.py

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# After a change to a rule or a page. Needs the data from `fieldcard download donkeys` and `fieldcard download cattle`.
refresh: setup
	$(BIN)/python scripts/save_ready_rules.py $(SAVED)
	$(BIN)/fieldcard build $(SAVED) $(UNCHECKED) example-programme
	$(BIN)/fieldcard build donkeys --lang all --only card
	$(BIN)/python scripts/gallery.py
	$(BIN)/python scripts/tutorial_pictures.py
	$(BIN)/pip install --quiet playwright
	$(BIN)/python scripts/browser_pictures.py

# JOBS chooses some of them, as in: make benchmark JOBS="packs peers --runs 1"
benchmark: setup
	$(BIN)/pip install --quiet playwright
	$(BIN)/python benchmarks/speed.py $(JOBS)

calibration: setup
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/calibration.py 100

setup: .venv/installed

system:
	@PYTHON=$(PYTHON) sh scripts/system-packages.sh

.venv/installed: pyproject.toml | system
	@echo "Installing fieldcard and its Python libraries into .venv"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	@$(BIN)/python -m compileall -q fieldcard  # as pip does for a wheel, in case Python may not do it later
	@touch $@
