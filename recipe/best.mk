# Run from the top of the checkout, as `make best`. Run again, it resumes. README.md has the reasons.
B := runs/best
CONFIGS := recipe/configs/best

.PHONY: best
.SECONDARY:
best: $(B)/model.done $(B)/unreinforced.done
	rm -rf rbm_tf/best
	cp -r $(B)/model rbm_tf/best

# What each step learns from, in the words of lessons.py. Rounds 1 and 2 of the marks were drawn on
# batches that their generator had not learned.
ROUND_1 := news-3 encyclopedia-3 prose-2 messages-2 support-2 questions-1 everyday-1
FIRST := business-0 business-1 commands-0 commands-1 complaints-1 encyclopedia-0 encyclopedia-1 \
	encyclopedia-2 everyday-0 guides-0 interface-1 messages-1 news-0 news-1 news-2 prose-1 \
	queries-1 questions-0 replies-1 sloppy-1 support-0 support-1
SECOND := $(sort $(ROUND_1) commands-1 complaints-1 encyclopedia-0 encyclopedia-1 encyclopedia-5 \
	interface-1 news-0 news-1 news-5 queries-1 questions-0 questions-2 questions-3 replies-1 \
	support-0 support-1 support-3)
ROUND_2 := encyclopedia-6 news-6 questions-4 support-4
THIRD := $(ROUND_2) business-0 commands-0 encyclopedia-2 everyday-0 guides-0 guides-1 messages-1 \
	news-2 sloppy-1
REWARDED := $(ROUND_2) business-1 prose-1 news-4 encyclopedia-4 \
	commands-0 everyday-0 sloppy-1 questions-3

LESSON_writer-1 := $(addprefix corpus:,$(FIRST))
LESSON_evaluator-1 := marks:round-1
LESSON_writer-2 := $(addprefix plain:,$(SECOND))
LESSON_evaluator-2 := minimal:words minimal:order
LESSON_evaluator-3 := marks:round-2
LESSON_writer-3 := $(addprefix plain:,$(THIRD))
LESSON_reinforced := $(addprefix plain:,$(REWARDED))
LESSON_evaluator-4 := marks:round-3 minimal:order
LESSON_evaluator-5 := marks:round-4 minimal:swaps

$(B)/data/%/train.tsv:
	$(PYTHON) -m recipe.lessons $(@D) $(LESSON_$*)

# A step goes on from the one that it depends on.
$(B)/writer-2.done: $(B)/writer-1.done
$(B)/writer-3.done: $(B)/writer-2.done
$(B)/evaluator-2.done: $(B)/evaluator-1.done
$(B)/evaluator-3.done: $(B)/evaluator-2.done
$(B)/reinforced.done: $(B)/joined.done
$(B)/evaluator-4.done: $(B)/evaluator-3.done
$(B)/evaluator-5.done: $(B)/evaluator-4.done

$(B)/%.done: | $(B)/data/%/train.tsv
	$(PYTHON) -m rbm_tf train --model_dir=$(B)/$* --config=$(CONFIGS)/$*.yaml --data=$(B)/data/$* \
		$(addprefix --init_from=,$(basename $^))
	touch $@

JOIN = $(PYTHON) -m recipe.join $(basename $^) $(CONFIGS)/$(1).yaml $(basename $@) && touch $@

$(B)/joined.done: $(B)/writer-3.done $(B)/evaluator-3.done
	$(call JOIN,joined)

$(B)/averaged.done: $(foreach step,3 4 5,$(B)/evaluator-$(step).done)
	$(PYTHON) -m recipe.average $(basename $@ $^) && touch $@

$(B)/model.done: $(B)/reinforced.done $(B)/averaged.done
	$(call JOIN,model)

# The model without reinforcement, for the card to compare with.
$(B)/unreinforced.done: $(B)/writer-3.done $(B)/averaged.done
	$(call JOIN,model)

# The tables of docs/model-card-best.md. A reader marks the sheets between these two targets.
READING := runs/best-reading
REAL = --split=test --data="$${DATA:?name the folder of real text}"
ALONE := :decode.evaluator_weight=0:decode.min_score=0:decode.novelty_spread=0:decode.change_weight=0

.PHONY: best-sheets best-scores
best-sheets: $(B)/unreinforced.done
	$(PYTHON) -m recipe.reading draw $(READING) $(REAL) bundled best \
		$(addprefix best:decode.,novelty=0.3 novelty=0.7 min_score=0) $(B)/unreinforced \
		$(addsuffix $(ALONE),best $(B)/unreinforced)

best-scores:
	$(PYTHON) -m recipe.reading score $(READING)
	$(PYTHON) -m recipe.evaluators --reading=$(READING) $(REAL) bundled best
	$(PYTHON) -m recipe.augmentation --split=test --banking="$$DATA/banking77" best
