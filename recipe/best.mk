# Run from the top of the checkout, as `make best`. Run again, it resumes. README.md has the reasons.
B := runs/best
CONFIGS := recipe/configs/best

.PHONY: best
.SECONDARY:
best: $(B)/model.done

# What each step learns from, in the words of lessons.py. A round of marks was drawn on batches
# that its generator had not learned.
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

LESSON_writer-1 := $(addprefix corpus:,$(FIRST))
LESSON_evaluator-1 := marks:round-1
LESSON_writer-2 := $(addprefix plain:,$(SECOND))
LESSON_evaluator-2 := minimal:words minimal:order
LESSON_evaluator-3 := marks:round-2
LESSON_writer-3 := $(addprefix plain:,$(THIRD))

$(B)/data/%/train.tsv:
	$(PYTHON) -m recipe.lessons $(@D) $(LESSON_$*)

# A step goes on from the one that it depends on.
$(B)/writer-2.done: $(B)/writer-1.done
$(B)/writer-3.done: $(B)/writer-2.done
$(B)/evaluator-2.done: $(B)/evaluator-1.done
$(B)/evaluator-3.done: $(B)/evaluator-2.done

$(B)/%.done: | $(B)/data/%/train.tsv
	$(PYTHON) -m rbm_tf train --model_dir=$(B)/$* --config=$(CONFIGS)/$*.yaml --data=$(B)/data/$* \
		$(addprefix --init_from=,$(basename $^))
	touch $@

$(B)/model.done: $(B)/writer-3.done $(B)/evaluator-3.done
	$(PYTHON) -m recipe.join $(basename $^) $(CONFIGS)/model.yaml $(B)/model
	touch $@
