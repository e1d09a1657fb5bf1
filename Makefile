# `make demo` and `make test` need only make, a C compiler and the Python of .python-version.
PYTHON_VERSION := $(shell cat .python-version)
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
KGEMBED := $(BIN)/kgembed
INSTALL := $(BIN)/python -m pip install -q --no-compile $(PIP_OPTIONS) -e
NATIVE := $(wildcard $(foreach kind,pyx pxd h,kgembed/*.$(kind) kgembed/*/*.$(kind) kgembed/*/*/*.$(kind)))

.PHONY: demo explore test lint test-bounds test-firefox test-install test-minimum-versions install-benchmarks

demo: demo.h5
	$(KGEMBED) translate demo.h5 de:Hund --to en -n 3
	$(KGEMBED) translate demo.h5 en:money --to de -n 3
	$(KGEMBED) translate demo.h5 ja:ネコ --to fr -n 3
	$(KGEMBED) similarity demo.h5 de:Tragfläche en:airplane
	$(KGEMBED) similarity demo.h5 de:Tragfläche en:cheese
	$(KGEMBED) similar demo.h5 fr:Aix-la-Chapelle --lang de --kind entity -n 3
	$(KGEMBED) link demo.h5 --lang de "Köln liegt am Rhein."
	@echo "Next: make explore, or 'source $(BIN)/activate' and 'kgembed --help'"

explore: demo.h5 $(VENV)/.explore
	$(KGEMBED) explore demo.h5 --open

demo.h5: $(VENV)/.core $(wildcard resources/sample/*-sample*)
	$(KGEMBED) expand --init resources/sample/english-sample.bin \
		--init de=resources/sample/german-sample.bin \
		--dump resources/sample/dewiki-sample.xml -o demo.h5 --force

test: $(VENV)/.test
	$(BIN)/pytest -q -n auto --dist loadfile

lint: $(VENV)/.test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The kernels and parsers once more, from a copy that is compiled with bounds checks.
test-bounds: $(VENV)/.test
	KGEMBED_BOUNDS_CHECKS=1 $(BIN)/python setup.py -q build \
		--build-base build/checked --build-lib build/checked/lib
	PYTHONPATH=$(CURDIR)/build/checked/lib $(BIN)/pytest -q -n auto --dist loadfile \
		-W error::pytest.PytestUnraisableExceptionWarning \
		tests/training tests/store tests/corpus tests/core/test_strings.py tests/language/test_tokenizers.py \
		tests/sources/wikipedia tests/sources/test_names.py tests/sources/test_vectors.py \
		tests/retrofitting/test_retrofit.py tests/search/test_neighbours.py tests/pipeline/test_texts.py

# The explorer's main flows in Firefox. firefox and geckodriver must be on the PATH.
test-firefox: $(VENV)/.test
	$(BIN)/python -m pip install -q selenium
	$(BIN)/pytest -q tests/explorer/firefox_flows.py

# The README's commands, from a wheel, an sdist and the last commit. Too slow for .ci/run.
# pip caches the wheel of a URL that names a commit, so that source is compiled only once.
test-install: demo.h5
	$(BIN)/python -m pip install -q build
	rm -rf dist
	$(BIN)/python -m build
	$(BIN)/python scripts/check_install.py demo.h5 dist/*.whl dist/*.tar.gz \
		git+file://$(CURDIR)@$$(git rev-parse HEAD)

# The tests in a second environment, with each library pinned to its lower bound.
test-minimum-versions:
	mkdir -p build
	grep -oE '"[A-Za-z0-9_-]+>=[0-9.]+' pyproject.toml | sed 's/"//; s/>=/==/' >build/minimum.txt
	$(MAKE) test VENV=build/minimum PIP_OPTIONS="--constraint build/minimum.txt"

install-benchmarks: $(VENV)/.test
	$(INSTALL) ".[explore,benchmarks]"
	$(BIN)/python scripts/install_gensim.py

# An environment that has another Python version, or cannot run pip, is out of date.
ifeq ($(findstring (python $(PYTHON_VERSION)),$(shell $(BIN)/python -m pip --version 2>/dev/null)),)
.PHONY: $(VENV)/pyvenv.cfg
endif

$(VENV)/pyvenv.cfg:
	@python=$$(sh scripts/find_python.sh $(PYTHON_VERSION) "$(PYTHON)") && \
		echo "Creating $(VENV) with $$python" && \
		"$$python" -m venv $(if $(wildcard $@),--clear) $(VENV)

$(VENV)/.core: pyproject.toml $(NATIVE) $(VENV)/pyvenv.cfg
	@echo "Installing and compiling, which takes a minute or two."
	$(INSTALL) .
	@touch $@

$(VENV)/.explore: $(VENV)/.core
	$(INSTALL) ".[explore]"
	@touch $@

$(VENV)/.test: pyproject.toml $(NATIVE) $(VENV)/pyvenv.cfg
	$(INSTALL) ".[test,lint]"
	@touch $@ $(VENV)/.core $(VENV)/.explore
