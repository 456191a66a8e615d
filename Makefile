# Each target sets up what it needs in $(VENV). Only Python 3.11 or later is assumed.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
BUILD_BOOK = $(BIN)/python -m plainscore.publish.site
LOWEST = $(VENV)/lowest
# A file's tests stay with one worker, so that its fixtures are made once.
LIBRARY_TESTS = -m pytest -n 2 --dist loadfile --no-loadscope-reorder --ignore tests/book
# Three workers keep two cores busy while tests wait for a browser or a kernel.
PAGE_TESTS = -m pytest -n 3 --dist loadgroup tests/book
ONE_THREAD = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

.PHONY: book numbers lab test test-pages test-lowest test-released lint clean

book: $(VENV)/book-installed
	$(BUILD_BOOK)

# Build the book, and record the numbers in its prose for the student notebooks.
numbers: $(VENV)/book-installed
	$(BUILD_BOOK) --record

lab: $(VENV)/book-installed
	$(BIN)/plainscore notebooks notebooks
	$(BIN)/jupyter lab notebooks

test: $(VENV)/dev-installed
	$(ONE_THREAD) $(BIN)/python $(LIBRARY_TESTS)

# The tests of the pages must not judge an old book.
test-pages: $(VENV)/dev-installed
	$(BUILD_BOOK)
	$(ONE_THREAD) $(BIN)/python $(PAGE_TESTS)

test-lowest: $(LOWEST)/installed
	$(ONE_THREAD) $(LOWEST)/bin/python $(LIBRARY_TESTS)

# Too long for .ci/run. To run a part: make test-released ARGS="--commit 17afa71 2 3"
test-released: $(VENV)/dev-installed
	$(BIN)/python tests/released/run_notebooks.py $(ARGS)

lint: $(VENV)/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Leaves ./notebooks, which may hold your work, and the environment.
clean:
	rm -rf _build dist .hypothesis .pytest_cache .ruff_cache .mypy_cache .import_linter_cache

$(BIN)/pip:
	$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "plainscore needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/book-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --editable ".[book]"
	touch $@

$(VENV)/dev-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --editable ".[book,dev]"
	touch $@ $(VENV)/book-installed

# The library's dependencies are held at their lower bounds. The tools that test it may be new.
$(LOWEST)/installed: $(VENV)/dev-installed
	$(BIN)/uv venv --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct --no-deps \
		--output-file $(LOWEST)/bounds.txt pyproject.toml
	$(BIN)/uv pip install --python $(LOWEST) \
		--constraints $(LOWEST)/bounds.txt --editable ".[book,dev]"
	touch $@
