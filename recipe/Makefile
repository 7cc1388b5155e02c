# Run from the top of the checkout, as `make model DATA=FILE`. Run again, it resumes.
R := runs/recipe
QUORA := runs/data/quora1
TRAIN = $(PYTHON) -m rbm_tf train --model_dir=$(basename $@)
MIX = $(PYTHON) -m recipe.mixtures --quora=$(QUORA) --output=$(@D)
CONFIGS := recipe/configs

.PHONY: model model-scores model-switches
.SECONDARY:

model: $(R)/reinforced.done $(R)/corrected.done
	rm -rf rbm_tf/bundled
	$(PYTHON) -m recipe.bundle $(basename $^) $(QUORA) rbm_tf/bundled

$(QUORA)/train.tsv:
	$(PYTHON) -m rbm_tf prepare --config=quora1 --output_dir=$(QUORA) \
		--input="$${DATA:?name the file of Quora pairs}"

# The generator.

$(R)/data/broad/train.tsv: $(QUORA)/train.tsv
	$(MIX) generator --labelled=$<

$(R)/broad.done: $(R)/data/broad/train.tsv
	$(TRAIN) --config=$(CONFIGS)/broad.yaml --data=$(<D) && touch $@

$(R)/faithful.tsv: $(QUORA)/train.tsv
	$(PYTHON) -m recipe.teacher $< $@

$(R)/data/faithful/train.tsv: $(R)/faithful.tsv
	$(MIX) generator --labelled=$<

$(R)/faithful.done: $(R)/data/faithful/train.tsv $(R)/broad.done
	$(TRAIN) --config=$(CONFIGS)/faithful.yaml --data=$(<D) --init_from=$(R)/broad && touch $@

# The evaluator.

$(R)/data/evaluator/train.tsv: $(QUORA)/train.tsv
	$(MIX) evaluator

$(R)/evaluator.done: $(R)/data/evaluator/train.tsv
	$(TRAIN) --config=$(CONFIGS)/evaluator.yaml --data=$(<D) && touch $@

$(R)/attempts.tsv: $(R)/broad.done
	$(PYTHON) -m recipe.failures $(R)/broad $(QUORA) $@

$(R)/attempts-labelled.tsv: $(R)/attempts.tsv
	$(PYTHON) -m recipe.teacher $< $@

$(R)/data/corrected/train.tsv: $(R)/attempts-labelled.tsv
	$(MIX) evaluator --labelled=$<

$(R)/corrected.done: $(R)/data/corrected/train.tsv $(R)/evaluator.done
	$(TRAIN) --config=$(CONFIGS)/corrected.yaml --data=$(<D) --init_from=$(R)/evaluator && touch $@

# Both.

$(R)/joined.done: $(R)/faithful.done $(R)/corrected.done
	$(PYTHON) -m recipe.bundle $(basename $^) $(QUORA) $(R)/joined && touch $@

REINFORCE = $(TRAIN) --config=$(CONFIGS)/reinforced.yaml --data=$(R)/data/faithful --init_from=$(R)/joined

$(R)/reinforced.done: $(R)/joined.done
	$(REINFORCE) && touch $@
