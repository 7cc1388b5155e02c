# Each target makes what it needs, so a fresh clone needs only Python 3.11, make and a compiler.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: demo test test-slow test-real-models lint install table table-pretrained benchmark
.PHONY: benchmark-adapters benchmark-int8 best best-sheets best-scores
.PHONY: model model-scores model-switches

demo: $(INSTALLED)
	$(BIN)/rbm train --config=demo --model_dir=runs/demo
	@echo "Paraphrases of synthetic sentences that the model did not train on:"
	@awk -F '\t' '$$3 == 1 && ++shown <= 6 { print $$1 }' runs/demo/data/test.tsv \
		| $(BIN)/rbm decode --model_dir=runs/demo --input=-

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses=2 --dist=loadscope -m "not slow and not real_models"

# Real signals, several devices and workers, large inputs, and whole runs of every architecture.
test-slow: $(INSTALLED)
	$(BIN)/pytest --numprocesses=2 --dist=loadscope -m slow

# Against Transformers, on published weights. It downloads 4 GB, and lists what it has to skip.
test-real-models: $(VENV)/installed-extras
	$(BIN)/pytest --numprocesses=2 --dist=loadfile -rs -m real_models tests/real_models

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

install: $(INSTALLED)

$(INSTALLED): pyproject.toml setup.py $(wildcard kernels/*.* kernels/*/*.*)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@

$(VENV)/installed-extras: $(INSTALLED)
	$(BIN)/python -m pip install --editable ".[encoder,meteor]"
	touch $@

# A table of docs/results.md: make table SETTING=quora1 DATA=FILE[,FILE] [ROWS=a,b] [SEEDS=1,2,3]
# It also takes PRECISION=mixed_bfloat16. With RATES=1e-5,1e-4 it searches for a learning rate.
table: $(VENV)/installed-extras
	$(BIN)/rbm prepare --config="$${SETTING:?name quora1, quora2 or twitter}" \
		--input="$${DATA:?name the files of pairs}" --output_dir="runs/data/$$SETTING"
	$(BIN)/python -m experiments.run --setting="$$SETTING" --data="runs/data/$$SETTING" \
		--rows="$$ROWS" --seeds="$${SEEDS:-1}" --rates="$$RATES" \
		$${PRECISION:+--precision="$$PRECISION"}

# The pretrained networks' rows of docs/results.md: make table-pretrained DATA=FILE
table-pretrained: $(VENV)/installed-extras
	for setting in quora1 quora2; do $(BIN)/rbm prepare --config=$$setting \
		--input="$${DATA:?name the file of Quora pairs}" --output_dir=runs/data/$$setting || exit; done
	$(BIN)/python -m experiments.pretrained --quora1=runs/data/quora1 --quora2=runs/data/quora2

# The tables of docs/speed.md, on an idle machine: make benchmark DATA=FILE
benchmark: $(VENV)/installed-extras runs/peers/installed
	$(BIN)/rbm train --config=quora1 --data="$${DATA:?name the file of Quora pairs}" \
		--model_dir=runs/benchmark --set='stages=[pretrain, fit_evaluator]' \
		--set=pretrain.epochs=1 --set=fit_evaluator.epochs=1
	$(BIN)/python -m benchmarks.speed --model_dir=runs/benchmark --peers=runs/peers/bin/python
	$(MAKE) benchmark-int8

# Only the tables of int8 inference. It needs GNU time.
benchmark-int8: $(VENV)/installed-extras runs/peers/installed
	$(MAKE) --file=benchmarks/int8.mk PYTHON=$(BIN)/python
	$(BIN)/python -m benchmarks.int8 --peers=runs/peers/bin/python

# Adapter training against PEFT, on an idle machine: make benchmark-adapters DATA=FILE
benchmark-adapters: $(INSTALLED)
	$(BIN)/python -m pip install --editable ".[benchmark]"
	$(BIN)/rbm prepare --config=quora2 --input="$${DATA:?name the file of Quora pairs}" \
		--output_dir=runs/data/quora2
	$(BIN)/python -m benchmarks.adapters --data=runs/data/quora2

# The bundled model and the tables of docs/model-card.md. recipe/Makefile has the steps.
model model-scores model-switches: $(VENV)/installed-extras
	$(MAKE) --file=recipe/Makefile PYTHON=$(BIN)/python $@

# The model named best, on synthetic data alone. recipe/README.md has the steps.
best best-sheets best-scores: $(INSTALLED)
	$(MAKE) --file=recipe/best.mk PYTHON=$(BIN)/python $@

# The versions of TensorFlow that TF Serving links, to load an export in.
runs/server/installed:
	$(PYTHON) -m venv runs/server
	runs/server/bin/python -m pip install tensorflow-cpu==2.20.0
	runs/server/bin/python -m pip install --no-deps tensorflow-text==2.20.1 tensorflow-serving-api==2.21.0
	touch $@

# OpenNMT-py pins an old torch, and runs well on a new one.
runs/peers/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv runs/peers
	runs/peers/bin/python -m pip install --requirement $<
	runs/peers/bin/python -m pip install --no-deps OpenNMT-py==3.5.1
	touch $@
