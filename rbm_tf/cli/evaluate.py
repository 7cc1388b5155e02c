"""Scores a model, or another system's output, against references and beside copying the input.

  rbm evaluate [--model_dir=DIR | --hypotheses=FILE] --data=FILE|DIR [--format=text|json]

Where the data has pairs labelled 0, the model's evaluator is scored too.
"""

import logging

from absl import flags

from rbm_tf.cli import common_flags, held_out
from rbm_tf.data.references import with_references
from rbm_tf.errors import RbmError

logger = logging.getLogger(__name__)


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    common_flags.define_model_flags(flag_values, stage=True, backend=True)
    common_flags.define_precision_flag(flag_values)
    usage = "A system's output: one line for each paraphrase pair."
    flags.DEFINE_string("hypotheses", None, usage, flag_values=flag_values)
    usage = "Further references: one line, which may be blank, for each pair. Repeatable."
    flags.DEFINE_multi_string("references", [], usage, flag_values=flag_values)
    usage = "Score each distinct source once, against the references of all its pairs."
    flags.DEFINE_bool("merge_sources", False, usage, flag_values=flag_values)
    usage = "What to count in --hypotheses. A model is scored in its own tokens."
    flags.DEFINE_enum("tokens", "words", ["words", "characters"], usage, flag_values=flag_values)
    flags.DEFINE_bool("meteor", False, "Add METEOR 1.5, which needs Java.", flag_values=flag_values)
    flags.DEFINE_enum("format", "text", ["text", "json"], "The output.", flag_values=flag_values)
    held_out.define_flags(flag_values)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Prints the report."""
    from rbm_tf.evaluation.metrics.meteor import require_meteor

    path, meteor = flag_values.hypotheses, flag_values.meteor
    if path and (flag_values.model_dir or flag_values.stage):
        raise RbmError("--hypotheses takes the place of a model; give only one of them")
    if flag_values["tokens"].present and not path:
        raise RbmError("--tokens is for --hypotheses; a model is scored in its own tokens")
    for flag in ("backend", "precision", "plugin"):
        if path and flag_values[flag].present:
            logger.warning("--%s does nothing here: it is for a model, not --hypotheses", flag)
    model_dir = None if path else common_flags.model_dir(flag_values)
    if meteor:
        require_meteor()
    pairs, train, name, options = held_out.read(flag_values)
    paraphrases = [pair for pair in pairs if pair.is_paraphrase]
    further = [
        held_out.read_lines(options, file, len(paraphrases), "paraphrase pairs")
        for file in common_flags.split_paths(flag_values.references)
    ]
    rows = with_references(paraphrases, further, flag_values.merge_sources)

    if model_dir:
        options.warn_of_unused()
        from rbm_tf.evaluation.systems import evaluate_model

        stage, backend = flag_values.stage, flag_values.backend
        plugins, precision = common_flags.plugins(flag_values), flag_values.precision
        report = evaluate_model(
            model_dir, stage, backend, rows, pairs, train, meteor, plugins, precision
        )
    else:
        if not rows:
            raise RbmError(f"{name}: has no paraphrase pairs")
        of_what = "distinct sources" if flag_values.merge_sources else "paraphrase pairs"
        lines = held_out.read_lines(options, path, len(rows), of_what)
        options.warn_of_unused()
        from rbm_tf.evaluation.systems import evaluate_hypotheses

        report = evaluate_hypotheses(path, lines, rows, train, meteor, flag_values.tokens)
    print(report.to_text() if flag_values.format == "text" else report.to_json())
