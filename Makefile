# Each target makes what it needs, so a fresh clone needs only Python 3.11, make and a compiler.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: demo test lint install quora1 benchmark

demo: $(INSTALLED)
	$(BIN)/rbm train --config=demo --model_dir=runs/demo
	@echo "Paraphrases of synthetic sentences that the model did not train on:"
	@awk -F '\t' '$$3 == 1 && ++shown <= 6 { print $$1 }' runs/demo/data/test.tsv \
		| $(BIN)/rbm decode --model_dir=runs/demo --input=-

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses=2 --dist=loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(INSTALLED)

$(INSTALLED): pyproject.toml setup.py $(wildcard kernels/*.* kernels/*/*.*)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@

$(VENV)/installed-extras: $(INSTALLED)
	$(BIN)/python -m pip install --editable ".[encoder,meteor]"
	touch $@

# The run of docs/results.md: make quora1 QUORA=path/to/quora_duplicate_questions.tsv
quora1: $(VENV)/installed-extras
	$(BIN)/rbm prepare --config=quora1 --output_dir=runs/data/quora1 \
		--input="$${QUORA:?name the Quora file, as in make quora1 QUORA=FILE}"
	$(BIN)/rbm train --config=quora1 --data=runs/data/quora1 --model_dir=runs/quora1
	for stage in pretrain reinforce; do \
		$(BIN)/rbm evaluate --model_dir=runs/quora1 --stage=$$stage --data=runs/data/quora1 \
			--meteor || exit; \
	done

# The tables of docs/speed.md. Needs `make quora1` first, and an idle machine.
benchmark: $(INSTALLED) runs/peers/installed
	$(BIN)/python -m benchmarks.speed --model_dir=runs/quora1 --peers=runs/peers/bin/python

# OpenNMT-py pins an old torch, and runs well on a new one.
runs/peers/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv runs/peers
	runs/peers/bin/python -m pip install --requirement $<
	runs/peers/bin/python -m pip install --no-deps OpenNMT-py==3.5.1
	touch $@
