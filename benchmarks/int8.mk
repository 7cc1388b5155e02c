# The models that benchmarks/int8.py times. Run from the top of the checkout, by `make benchmark`.
R := runs/int8
TRAIN = $(PYTHON) -m rbm_tf train --model_dir=$(basename $@)

.PHONY: int8-models
int8-models: $(addprefix $(R)/,bart-base.done flan-t5-small.done pointer.done)

include recipe/best.mk
WRITER := $(B)/writer-1

runs/data/quora2/train.tsv:
	$(PYTHON) -m rbm_tf prepare --config=quora2 --output_dir=$(@D) \
		--input="$${DATA:?name the file of Quora pairs}"

# The recipe's first generator, with the preset's evaluator as it comes.
$(R)/bart-base.done: $(WRITER).done
	$(TRAIN) --init_from=$(WRITER) --set='stages=[]' --set=decode.evaluator_weight=0.5 && touch $@

$(R)/flan-t5-small.done: $(B)/data/writer-1/train.tsv
	$(TRAIN) --config=$(CONFIGS)/writer-1.yaml --data=$(<D) --set=pretrain.max_steps=120 \
		--set=generator.pretrained=google/flan-t5-small --set=generator.degrees=true \
		--set=pretrain.learning_rate=0.002 && touch $@

$(R)/pointer.done: runs/data/quora2/train.tsv
	$(TRAIN) --config=quora2 --data=$(<D) --set='stages=[pretrain]' --set=pretrain.steps=500 \
		--set=pretrain.validation_examples=200 && touch $@
