# Run from the top of the checkout, as `make writer`. Run again, it resumes.
WRITER := runs/best/writer

$(WRITER).done: runs/best/pairs/train.tsv
	$(PYTHON) -m rbm_tf train --config=recipe/configs/writer.yaml --data=$(<D) --model_dir=$(WRITER)
	touch $@

runs/best/pairs/train.tsv:
	$(PYTHON) -m recipe.corpus.pairs $(@D)
