"""Adapter training in PyTorch, with Transformers and PEFT."""

import os
import time
from typing import Any

import peft
import torch
import transformers

from benchmarks.timing import serve


def training(name: str, part: str, rank: int, batches: list[list[list[Any]]]) -> dict[str, Any]:
    """The time of a step on each batch of (source, target, label) after the first."""
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    tokenizer, writes = transformers.AutoTokenizer.from_pretrained(name), part == "generator"
    kind = "AutoModelForSeq2SeqLM" if writes else "AutoModelForSequenceClassification"
    model = getattr(transformers, kind).from_pretrained(name, dtype=torch.float32)
    task = "SEQ_2_SEQ_LM" if writes else "SEQ_CLS"
    adapters = peft.LoraConfig(
        r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type=task
    )
    # Evaluation mode only turns dropout off.
    model = peft.get_peft_model(model, adapters).eval()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.Adam(weights, 1e-4, fused=True)

    def step(batch: list[list[Any]]) -> None:
        sources, targets, labels = map(list, zip(*batch, strict=True))
        if writes:
            inputs = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
            inputs["labels"][inputs["labels"] == tokenizer.pad_token_id] = -100
            inputs["use_cache"] = False
        else:
            inputs = tokenizer(sources, targets, padding=True, return_tensors="pt")
            inputs["labels"] = torch.tensor(labels)
        model(**inputs).loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()

    step(batches[0])
    started = time.perf_counter()
    for batch in batches[1:]:
        step(batch)
    return {"seconds": time.perf_counter() - started, "trained": sum(x.numel() for x in weights)}


if __name__ == "__main__":
    serve({"training": training})
