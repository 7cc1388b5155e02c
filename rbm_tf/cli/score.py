"""Prints the evaluator's probability that the two sentences of each pair mean the same.

  rbm score [--model_dir=DIR] --input=PAIRS [--format=text|jsonl]

One line answers one pair, in order. As text it holds the score, the source and the target,
separated by tabs. A pair with an empty side scores 0.
"""

import itertools
import sys

from absl import flags

from rbm_tf.cli import common_flags, reader_flags
from rbm_tf.cli.printing import one_line, print_json
from rbm_tf.progress import in_chunks


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    common_flags.define_model_flags(flag_values, stage=False, backend=False)
    common_flags.define_precision_flag(flag_values)
    usage = "A file of pairs, or - for stdin."
    flags.DEFINE_string("input", None, usage, required=True, flag_values=flag_values)
    flags.DEFINE_enum("format", "text", ["text", "jsonl"], "The output.", flag_values=flag_values)
    reader_flags.define_flags(flag_values)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Prints the scores as they become ready."""
    from rbm_tf.data.pairs import iter_pairs
    from rbm_tf.data.split_files import encode_cell

    options = reader_flags.read_options(flag_values)
    common_flags.model_dir(flag_values)  # Before the wait for stdin.
    chunks = in_chunks(iter_pairs(flag_values.input, options, keep_all=True))
    first = next(chunks, [])  # An unreadable file is reported before the model loads.
    options.warn_of_unused()
    paraphraser = common_flags.load_paraphraser(flag_values)
    for pairs in itertools.chain([first], chunks):
        scores = paraphraser.score([pair.source for pair in pairs], [pair.target for pair in pairs])
        for (source, target, _), score in zip(pairs, scores, strict=True):
            if flag_values.format == "jsonl":
                print_json({"source": source, "target": target, "score": round(score, 4)})
            else:
                cells = (encode_cell(one_line(text)) for text in (source, target))
                print(f"{score:.4f}", *cells, sep="\t")
        sys.stdout.flush()
