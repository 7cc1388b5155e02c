"""What Transformers computes. It runs in a child process, which keeps torch from TensorFlow."""

import json
import sys

import numpy as np
import torch
import transformers


def logits(folder, tokenizer, sources, targets):
    """[batch, width, vocabulary] before each id of the target, as it is trained."""
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
    labels = tokenizer(text_target=targets, padding=True, return_tensors="pt").input_ids
    found = model(**tokenizer(sources, padding=True, return_tensors="pt"), labels=labels).logits
    # BART's labels open with <s>, which is given and not chosen.
    return found[:, 1:] if model.config.model_type == "bart" else found


def greedy(folder, tokenizer, sources, max_length):
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
    is_bart = model.config.model_type == "bart"
    ids = model.generate(
        **tokenizer(sources, padding=True, return_tensors="pt"),
        max_new_tokens=max_length + is_bart,
        num_beams=1,
        min_length=0,
        no_repeat_ngram_size=0,
        forced_eos_token_id=None,
    )
    return tokenizer.batch_decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False)


def classes(folder, tokenizer, sources, targets):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    return model.float()(**tokenizer(sources, targets, padding=True, return_tensors="pt")).logits


def states(folder, tokenizer, sources, targets):
    """[words, size] without padding."""
    inputs = tokenizer(sources, targets, padding=True, return_tensors="pt")
    found = transformers.AutoModel.from_pretrained(folder)(**inputs).last_hidden_state
    return found[inputs.attention_mask.bool()]


if __name__ == "__main__":
    work, folder, output = sys.argv[1:]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    with torch.inference_mode():
        np.save(output, np.asarray(globals()[work](folder, tokenizer, *json.load(sys.stdin))))
