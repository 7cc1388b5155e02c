"""A text as a list of segments, some of which are entities, as Snips and Dialogflow keep it."""

from typing import Any

from rbm_tf.augmenting.entities import Annotated

_TYPE_KEYS = ("entity", "meta", "entityType", "slot_name", "alias", "parameterId")
# What Dialogflow calls words from which a user removed its annotation.
_IGNORED = "@sys.ignore"


def are_segments(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(x, dict) and isinstance(x.get("text"), str) for x in value
    )


def joined(segments: list[dict[str, Any]]) -> Annotated:
    text, entities = "", []
    for segment in segments:
        words = segment["text"]
        kind = next((str(segment[key]) for key in _TYPE_KEYS if segment.get(key)), _IGNORED)
        if kind != _IGNORED and words.strip():
            start = len(text + words) - len(words.lstrip())
            rest = {**segment, "text": "", **({"range": None} if "range" in segment else {})}
            end = start + len(words.strip())
            entities.append({"start": start, "end": end, "entity": kind, "segment": rest})
        text += words
    return Annotated(text, entities or None)


def cut(new: Annotated, source: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The segments of a new wording, whose entities came from `joined(source)`."""
    plain = {"userDefined": False} if "userDefined" in source[0] else {}
    segments, done = [], 0
    for entity in sorted(new.entities or [], key=lambda x: x["start"]):
        start, end = entity["start"], entity["end"]
        segments.append({"text": new.text[done:start], **plain})
        segments.append({**entity["segment"], "text": new.text[start:end]})
        if "range" in entity["segment"]:
            segments[-1]["range"] = {"start": start, "end": end}
        done = end
    segments.append({"text": new.text[done:], **plain})
    return [segment for segment in segments if segment["text"]]
