"""Reports mean relevance and fluency, Cohen's kappa and paired t-tests from filled sheets.

  rbm ratings --sheets_dir=DIR [--format=text|json]

DIR is the --output_dir of rbm sheets. Put the filled sheets in DIR/for_raters, as xlsx or CSV,
under any names. Blank cells are left out and counted.
"""

import logging
from pathlib import Path

from absl import flags

logger = logging.getLogger(__name__)


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    usage = "A directory from rbm sheets."
    flags.DEFINE_string("sheets_dir", None, usage, required=True, flag_values=flag_values)
    usage = "The encoding of the sheets that are text, where it cannot be told, as in cp1251."
    flags.DEFINE_string("encoding", None, usage, flag_values=flag_values)
    flags.DEFINE_enum("format", "text", ["text", "json"], "The output.", flag_values=flag_values)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Prints the report."""
    from rbm_tf.evaluation.ratings.key import read_key
    from rbm_tf.evaluation.ratings.reading import read_ratings

    directory = Path(flag_values.sheets_dir)
    key = read_key(directory)
    ratings = read_ratings(key, directory, flag_values.encoding)

    # Imported here so that a bad cell does not wait for SciPy and scikit-learn.
    from rbm_tf.evaluation.ratings.report import Report

    report = Report.measure(key, ratings)
    if blank := sum(rater.blank for rater in report.raters):
        logger.warning("%d of %d rating cells are blank", blank, blank + len(ratings))
    print(report.to_text() if flag_values.format == "text" else report.to_json())
