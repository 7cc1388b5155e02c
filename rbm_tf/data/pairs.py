"""Reads files of sentence pairs."""

import csv
import dataclasses
import gzip
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_UNIFY = str.maketrans("‘’“”", "''\"\"", "\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff")


class Pair(NamedTuple):
    source: str
    target: str
    label: int | None

    @property
    def is_paraphrase(self) -> bool:
        return self.label != 0


def sentence_key(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_UNIFY)
    squeezed = "".join(text.casefold().split())
    return squeezed.rstrip(".?!,;:。、؟।") or squeezed


@dataclasses.dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None


def iter_pairs(
    path: str | Path, options: ReadOptions = ReadOptions(), keep_all: bool = False
) -> Iterator[Pair]:
    opener = gzip.open if str(path).endswith(".gz") else open
    with opener(path, "rt", encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            source = row.get("question1") or row.get("sentence1") or row.get("source") or ""
            target = row.get("question2") or row.get("sentence2") or row.get("target") or ""
            label = {"0": 0, "1": 1}.get(row.get("is_duplicate") or row.get("label") or "")
            if keep_all or (source.strip() and target.strip()):
                yield Pair(source.strip(), target.strip(), label)


def read_pairs(path: str | Path, options: ReadOptions = ReadOptions()) -> list[Pair]:
    return list(iter_pairs(path, options))
