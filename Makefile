PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Each core has a worker, so further threads for numpy would only compete.
# Many tests start Python, which may be told to keep no compiled files.
PYTEST := $(BIN)/python -m compileall -q scoring_program toolkit && \
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal
# The tracks of all.zip.
TRACKS := megc-str megc-vqa msp-conversation emotiontalk-recognition emotiontalk-caption
EXAMPLES := $(addprefix starting_kit/examples/,$(TRACKS))

.PHONY: all help bundle test test-slow neural pretrained test-neural lint benchmark demo-data clean

all: bundle ## Install, build the bundles and dry-run the example entries
	$(BIN)/affectbench pack $(EXAMPLES) --reference reference_data/development --output build/examples.zip
	$(BIN)/affectbench dry-run dist/all.zip build/examples.zip

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / {printf "make %-12s %s\n", $$1, $$2}' Makefile

bundle: $(VENV)/.core ## Build dist/*.zip; DATA=folder uses your labels
	$(BIN)/affectbench bundle $(if $(DATA),--data "$(DATA)")

test: $(VENV)/.test ## Run the quick tests
	$(PYTEST)

test-slow: $(VENV)/.dev ## Test damaged files, the stock image, the kit, the notebook, the guide and the browser
	$(PYTEST) -m "slow and not neural"

neural: $(VENV)/.neural ## Install the model-based metrics and their Chinese parser

pretrained: $(VENV)/.pretrained ## Install what the baselines need for pretrained models

test-neural: $(VENV)/.dev $(VENV)/.neural $(VENV)/.pretrained ## Test the model-based metrics and pretrained baselines (downloads models)
	$(BIN)/python -m pip install --quiet bert-score
	$(BIN)/pytest -q -m neural

lint: $(VENV)/.dev ## Run ruff, mypy and the check of import directions
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=starting_kit $(BIN)/lint-imports --no-cache

benchmark: $(VENV)/.dev ## Compare time and memory with unchecked scripts
	$(BIN)/python benchmarks/scoring.py

demo-data: $(VENV)/.core ## Regenerate the synthetic labels and example entries
	$(BIN)/affectbench demo --output .

clean: ## Remove the environment and the bundles
	rm -rf $(VENV) build dist

$(VENV)/.core: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.test: $(VENV)/.core
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	@touch $@

$(VENV)/.dev: $(VENV)/.core
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@ $(VENV)/.test

$(VENV)/.pretrained: $(VENV)/.core
	$(BIN)/python -m pip install --quiet --editable ".[pretrained]"
	@touch $@

# spaCy's Chinese pipeline is on conda-forge and GitHub. PyPI's package of that name is not theirs.
$(VENV)/.neural: $(VENV)/.core
	$(BIN)/python -m pip install --quiet --editable ".[neural]"
ifneq ($(shell command -v micromamba),)
	micromamba create --quiet --yes --no-deps --prefix "$(abspath $(VENV))/parser" \
		--override-channels -c conda-forge spacy-model-zh_core_web_sm=3.8.0
	find $(VENV)/parser -type d -name 'zh_core_web_sm*' -prune \
		-exec cp -R {} $(VENV)/lib/python3*/site-packages ';'
else
	$(BIN)/python -m spacy download zh_core_web_sm
endif
	@touch $@
