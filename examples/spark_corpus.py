"""Paraphrases a corpus on Spark, from a text on each line to a JSON record on each line.

spark-submit examples/spark_corpus.py INPUT OUTPUT_DIR [MODEL_DIR]
"""

import argparse
import dataclasses
import functools
import itertools
import json
from collections.abc import Iterable, Iterator

from pyspark import SparkContext

from rbm_tf import Paraphraser

TEXTS_IN_MEMORY = 1024


def records(paraphraser: Paraphraser, partition: Iterable[str]) -> Iterator[str]:
    """Runs on a worker, whose copy of `paraphraser` loads the model once."""
    lines = iter(partition)
    while texts := list(itertools.islice(lines, TEXTS_IN_MEMORY)):
        for text, found in zip(texts, paraphraser.paraphrase(texts, n=3), strict=True):
            paraphrases = [dataclasses.asdict(item) for item in found]
            yield json.dumps({"text": text, "paraphrases": paraphrases, "reason": found.reason})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", help="a UTF-8 file, folder or pattern that Spark can read")
    parser.add_argument("output_dir", help="a new folder, which gets a file for each partition")
    parser.add_argument("model_dir", nargs="?", help="by default, the bundled model")
    arguments = parser.parse_args()

    paraphraser = Paraphraser.load(arguments.model_dir)
    with SparkContext(appName="paraphrase") as spark:
        corpus = spark.textFile(arguments.input, minPartitions=spark.defaultParallelism)
        answers = corpus.mapPartitions(functools.partial(records, paraphraser))
        answers.saveAsTextFile(arguments.output_dir)


if __name__ == "__main__":
    main()
