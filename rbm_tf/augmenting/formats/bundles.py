"""A folder or a zip: a Rasa project's data, a Dialogflow agent, or splits of aligned files.

Files that hold no examples, or gain none, are copied byte for byte.
"""

import io
import itertools
import logging
import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from rbm_tf.augmenting.formats import aligned, detection
from rbm_tf.augmenting.formats.dataset import Augmented, Format, Item, Output, Writing
from rbm_tf.augmenting.formats.json_documents import JsonDocument, json_format
from rbm_tf.augmenting.formats.json_shapes import Group
from rbm_tf.augmenting.formats.output import text_stream
from rbm_tf.augmenting.formats.rasa import RasaYaml
from rbm_tf.augmenting.formats.rasa_markdown import RasaMarkdown
from rbm_tf.augmenting.formats.splits import is_held_out_path
from rbm_tf.data.reading.document import newline_of
from rbm_tf.data.reading.json_records import open_json
from rbm_tf.data.reading.lines import decode
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.errors import RbmError

_PHRASES = re.compile(r"(.*)_usersays_([\w-]+)\.json")
# The lists, if not empty, in which Rasa, LUIS, Snips and older agents keep examples.
_JSON_EXAMPLES = re.compile(r'"(?:common_examples|utterances|userSays)"\s*:\s*\[\s*\{')
_YAML_LIST = re.compile(r"^[^#\n]*\b(?:examples|utterances)\W?:", re.MULTILINE)

logger = logging.getLogger(__name__)


class _Member(NamedTuple):
    paths: list[str]
    format: Format


class Bundle:
    def __init__(
        self, name: str, paths: list[str], read: Callable[[str], bytes], options: ReadOptions
    ):
        """`paths` are those of all its files, from its top and with slashes."""
        self._name, self._paths, self._read, self._options = name, paths, read, options
        self._has = set(paths).__contains__
        visible = [path for path in paths if not re.search(r"(^|/)(\.|__MACOSX/)", path)]
        self._agent = next((x for x in visible if PurePosixPath(x).name == "agent.json"), None)
        self._language = str(self._object(self._agent).get("language") or "")
        self._other_languages: set[str] = set()
        self._members = list(filter(None, map(self._member, visible)))
        if others := ", ".join(sorted(self._other_languages)):
            logger.warning("%s: only the agent's own language gains phrases, not %s", name, others)
        self.formats = [member.format for member in self._members]

    def items(self) -> Iterator[Item]:
        """An item's record is the place of its member, and its record there."""
        for place, (paths, format) in enumerate(self._members):
            is_held_out = not self._agent and is_held_out_path(paths[0])
            if is_held_out:
                logger.warning(
                    "%s: took %s for held-out data, which gains nothing", self._name, paths[0]
                )
            for item in format.items():
                yield item._replace(
                    record=[place, item.record],
                    fault=item.fault and f"{item.fault} in {paths[0]}",
                    is_held_out=item.is_held_out or is_held_out,
                )

    def files(self, augmented: Augmented, writing: Writing) -> Iterator[tuple[str, bytes | None]]:
        """Each path of the output with its content, or with None if that is the input's.

        With `new_only`, an agent keeps the files without which it could not be imported.
        """
        written: set[str] = set()
        for place, group in itertools.groupby(augmented, lambda pair: pair[0].record[0]):
            paths, format = self._members[place]
            pairs = [(item._replace(record=item.record[1]), new) for item, new in group]
            if any(new for _, new in pairs) or (writing.new_only and self._agent):
                buffers = [io.BytesIO() for _ in paths]
                streams: Any = [text_stream(buffer, format.newline) for buffer in buffers]
                format.write(pairs, Output(streams, writing.new_only, writing.scores))
                yield from zip(paths, (x.detach().getvalue() for x in streams), strict=True)
                written.update(paths)
        if self._agent or not writing.new_only:
            yield from ((path, None) for path in self._paths if path not in written)

    def _member(self, path: str) -> _Member | None:
        paths = [path, *aligned.partners(path, self._has)]
        names, suffix = [f"{self._name}/{x}" for x in paths], PurePosixPath(path).suffix.lower()
        if len(paths) == 1 and suffix not in (*RasaYaml.suffixes, ".md", ".json"):
            return None
        content = self._text(path)
        format: Format | None = None
        if len(paths) > 1:
            format = aligned.AlignedFiles(names, [content, *map(self._text, paths[1:])])
        elif suffix == ".md":
            is_readme = PurePosixPath(path).stem.lower() == "readme"  # It may quote examples.
            if not is_readme and RasaMarkdown.fits(content.split("\n")):
                format = RasaMarkdown(content)
        elif suffix != ".json":
            if detection.YAML_EXAMPLES.search(content) and _YAML_LIST.search(content):
                format = detection.yaml_format(names[0], content)
        elif phrases := _PHRASES.fullmatch(path):
            format = self._phrases(path, *phrases.groups())
        elif _JSON_EXAMPLES.search(content):
            format = json_format(names[0], open_json(names[0], iter([content])), self._options, "")
        if format is None:
            return None
        format.newline = newline_of(detection.source_of(path, self._read(path)))
        return _Member(paths, format)

    def _phrases(self, path: str, stem: str, language: str) -> Format | None:
        """Dialogflow keeps an intent's phrases in a file for each language."""
        own = self._language or language
        if language.lower().split("-")[0] != own.lower().split("-")[0]:
            self._other_languages.add(language)
            return None
        name = f"{self._name}/{path}"
        phrases = [x for _, x in open_json(name, iter([self._text(path)])).records]
        label = str(self._object(f"{stem}.json").get("name") or PurePosixPath(stem).name)
        return JsonDocument(name, phrases, [Group(phrases, label)], self._options)

    def _object(self, path: str | None) -> dict[str, Any]:
        if path is None or not self._has(path):
            return {}
        file = open_json(f"{self._name}/{path}", iter([self._text(path)]), streamed=())
        found = file.document or next((record for _, record in file.records), None)
        if not isinstance(found, dict):
            raise RbmError(f"{self._name}/{path}: expected a JSON object")
        return found

    def _text(self, path: str) -> str:
        source = detection.source_of(f"{self._name}/{path}", self._read(path))
        return detection.whole_text(decode(source, self._options.encoding))
