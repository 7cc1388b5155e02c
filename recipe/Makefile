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

# The scores, on test data: make model-scores DATA=FILE BANKING=DIR PAWS=FILE

SETS = --quora=$(QUORA) --banking="$${BANKING:?name the folder of BANKING77}"
EVALUATORS = $(PYTHON) -m experiments.evaluators --data=$(QUORA) --paws="$${PAWS:?name dev.tsv of PAWS}"

model-scores: $(QUORA)/train.tsv
	$(PYTHON) -m recipe.measure overlap --split=test $(SETS) copy bundled
	$(PYTHON) -m recipe.measure overlap --split=test $(SETS) --every=12 copy peer bundled
	$(PYTHON) -m recipe.measure judged --split=test $(SETS) copy references shuffled peer bundled
	$(EVALUATORS) --split=test rbm_tf/bundled
	$(PYTHON) -m recipe.augmentation --split=test --banking="$$BANKING"

# Each switch, on validation data. Those that need training from nothing get short runs.

S := $(R)/switches
SHORT_GENERATORS := $(addprefix $(S)/,generator 5000-words no-synthetic)
SHORT_EVALUATORS := $(addprefix $(S)/,evaluator decomposable no-hard-negatives)
REWARDS := $(addprefix $(S)/,no-wanted-change no-anchor)
SHORT_GENERATOR = $(TRAIN) --config=$(CONFIGS)/broad.yaml --data=$(<D) \
	--set=pretrain.steps=200 --set=pretrain.final_rate_fraction=0.05 --set=pretrain.validation_examples=10
SHORT_EVALUATOR = $(TRAIN) --config=$(CONFIGS)/evaluator.yaml --data=$(<D) \
	--set=fit_evaluator.steps=600 --set=fit_evaluator.validation_examples=1000

$(S)/5000-words.done: CHANGE = --set=generator.vocabulary_size=5000
$(S)/decomposable.done: CHANGE = --set=evaluator.architecture=decomposable
$(S)/no-hard-negatives.done: CHANGE = --set=fit_evaluator.hard_negatives=0
$(S)/no-wanted-change.done: CHANGE = --set=reinforce.wanted_change=0
$(S)/no-anchor.done: CHANGE = --set=reinforce.anchor_weight=0

$(R)/data/no-synthetic/train.tsv: $(QUORA)/train.tsv
	$(MIX) generator --labelled=$< --nosynthetic

$(S)/no-synthetic.done: $(R)/data/no-synthetic/train.tsv
	$(SHORT_GENERATOR) && touch $@

$(S)/generator.done $(S)/5000-words.done: $(R)/data/broad/train.tsv
	$(SHORT_GENERATOR) $(CHANGE) && touch $@

$(SHORT_EVALUATORS:=.done): $(R)/data/evaluator/train.tsv
	$(SHORT_EVALUATOR) $(CHANGE) && touch $@

$(REWARDS:=.done): $(R)/joined.done
	$(REINFORCE) $(CHANGE) && touch $@

# The bundled model with one network taken from an earlier step, or from a changed one.
VARIANTS := $(addprefix $(S)/with-,broad faithful no-wanted-change no-anchor evaluator)
SETTINGS := $(addprefix bundled:decode.,novelty=0 novelty=0.4 evaluator_weight=0)
BUNDLE = $(PYTHON) -m recipe.bundle $(basename $^) $(QUORA) $(basename $@) && touch $@

$(S)/with-evaluator.done: $(R)/reinforced.done $(R)/evaluator.done
	$(BUNDLE)

$(S)/with-no-%.done: $(S)/no-%.done $(R)/corrected.done
	$(BUNDLE)

$(S)/with-%.done: $(R)/%.done $(R)/corrected.done
	$(BUNDLE)

.PHONY: variant-switches generator-switches evaluator-switches
model-switches: variant-switches generator-switches evaluator-switches

variant-switches: $(VARIANTS:=.done)
	$(PYTHON) -m recipe.measure judged --count=200 $(SETS) copy bundled $(SETTINGS) $(VARIANTS)
	$(PYTHON) -m recipe.measure overlap --every=4 $(SETS) $(addprefix $(R)/broad:decode.novelty=,0.3 0.5)

generator-switches: $(SHORT_GENERATORS:=.done)
	$(PYTHON) -m recipe.measure judged --count=200 $(SETS) $(SHORT_GENERATORS)

evaluator-switches: $(SHORT_EVALUATORS:=.done) $(R)/corrected.done
	$(EVALUATORS) $(SHORT_EVALUATORS) $(R)/evaluator $(R)/corrected
