"""Paraphrases sentences, by beam search or by sampling.

  rbm decode [--model_dir=DIR] [SENTENCE ...] [--input=FILE|-] [--n=3] [--keep=PHRASE ...]
             [--format=text|jsonl|document]

Text is for people: each input, then its paraphrases with their scores. In jsonl, one line answers
one input. As a document, a Markdown or plain-text file comes back with its prose reworded.
Put -- before a sentence that starts with a dash.
"""

import dataclasses
import functools
import itertools
import logging
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from absl import flags

from rbm_tf.cli import common_flags, decoding_flags
from rbm_tf.cli.printing import one_line, print_json
from rbm_tf.errors import RbmError
from rbm_tf.progress import in_chunks

if TYPE_CHECKING:
    from rbm_tf.inference.paraphraser import Paraphrases

TAKES_ARGUMENTS = True

logger = logging.getLogger(__name__)


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    common_flags.define_model_flags(flag_values, stage=True, backend=True)
    common_flags.define_precision_flag(flag_values)
    string = functools.partial(flags.DEFINE_string, flag_values=flag_values)
    string("input", None, "A file with a sentence on each line, or - for stdin.")
    string("encoding", None, "The input's encoding, where it cannot be told, as in cp1251.")
    decoding_flags.define_flags(flag_values)
    decoding_flags.define_keep_flags(flag_values)
    formats = ["text", "jsonl", "document"]
    flags.DEFINE_enum("format", "text", formats, "The output.", flag_values=flag_values)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Prints the answers in the order of the input, as they become ready."""
    from rbm_tf.data.pairs import ReadOptions, iter_lines

    if bool(arguments) == (flag_values.input is not None):
        raise RbmError("give either sentences or --input=FILE (- for stdin)")
    options = dataclasses.asdict(decoding_flags.options(flag_values))
    options["keep"] = decoding_flags.phrases_to_keep(flag_values)
    common_flags.model_dir(flag_values)  # Before the wait for stdin.
    if flag_values.format == "document":
        _print_document(flag_values, arguments, options)
        return
    lines: Iterable[str] = arguments
    if not arguments:
        lines = iter_lines(flag_values.input, ReadOptions(encoding=flag_values.encoding))
    is_typed = flag_values.input == "-" and sys.stdin.isatty()
    chunks = in_chunks(lines, 1) if is_typed else in_chunks(lines)
    first = next(chunks, [])  # An unreadable file is reported before the model loads.
    paraphraser = common_flags.load_paraphraser(flag_values)
    show = _print_text if flag_values.format == "text" else _print_jsonl
    for texts in itertools.chain([first], chunks):
        for text, found in zip(texts, paraphraser.paraphrase(texts, **options), strict=True):
            show(text, found)
        sys.stdout.flush()


def _print_document(
    flag_values: flags.FlagValues, arguments: list[str], options: dict[str, Any]
) -> None:
    from rbm_tf.data.reading.document import read_document
    from rbm_tf.inference.documents import rewrite

    if arguments:
        document = "\n\n".join(arguments) + "\n"
    else:
        document = read_document(flag_values.input, flag_values.encoding)
    if flag_values["n"].present:
        logger.warning("--n has no effect on a document, which takes the best paraphrase")
    options["n"] = 1
    paraphraser = common_flags.load_paraphraser(flag_values)

    def best(texts: list[str]) -> list[str]:
        answers = paraphraser.paraphrase(texts, **options)
        if left := sum(not found for found in answers):
            logger.warning("%d of %d passages have no paraphrase, and stay", left, len(texts))
        return [
            found[0].text if found else text for text, found in zip(texts, answers, strict=True)
        ]

    sys.stdout.write(rewrite(document, best))


def _print_text(text: str, found: "Paraphrases") -> None:
    print(one_line(text))
    for paraphrase in found:
        print(f"  {paraphrase.score:.2f}  {paraphrase.text}")
    if not found:
        print(f"  (none: {found.reason})")


def _print_jsonl(text: str, found: "Paraphrases") -> None:
    paraphrases = [{"text": item.text, "score": round(item.score, 4)} for item in found]
    reason = {} if found else {"reason": found.reason}
    truncated = {"truncated": True} if found.truncated else {}
    print_json({"text": text, "paraphrases": paraphrases, **reason, **truncated})
