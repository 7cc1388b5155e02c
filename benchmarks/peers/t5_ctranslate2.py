"""Decodes with t5-small in int8 under CTranslate2."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks.timing import median_seconds, serve

MODEL = "google-t5/t5-small"


def decoding(
    folder: str, batches: list[list[str]], beam_size: int, length: int, batch_size: int
) -> dict[str, Any]:
    """From text to text. t5-small does not paraphrase, so its outputs are held to `length`."""
    if not Path(folder, "model.bin").exists():
        converter = Path(sys.executable).with_name("ct2-transformers-converter")
        options = ["--quantization=int8", "--force", "--copy_files", "tokenizer.json"]
        subprocess.run(
            [converter, f"--model={MODEL}", f"--output_dir={folder}", *options], check=True
        )
    # The converter's import of torch would count as the decoder's memory.
    sys.modules["torch"] = sys.modules["transformers"] = None  # type: ignore[assignment]
    import ctranslate2
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(Path(folder, "tokenizer.json")))
    cores = len(os.sched_getaffinity(0))
    # Its faster arrangement for each job: a batch on each core, or one sentence on all.
    threads = (cores, 1) if len(batches[0]) > 1 else (1, cores)
    translator = ctranslate2.Translator(folder, inter_threads=threads[0], intra_threads=threads[1])

    def decode(texts: list[str]) -> list[str]:
        results = translator.translate_batch(
            [encoding.tokens for encoding in tokenizer.encode_batch(texts)],
            max_batch_size=batch_size,
            beam_size=beam_size,
            min_decoding_length=length,
            max_decoding_length=length,
        )
        ids = [[*map(tokenizer.token_to_id, result.hypotheses[0])] for result in results]
        return tokenizer.decode_batch(ids)

    return {"seconds": median_seconds(decode, batches), "version": version("ctranslate2")}


if __name__ == "__main__":
    serve({"decoding": decoding})
