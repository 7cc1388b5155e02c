"""Which pretrained models there are networks for. Imports no TensorFlow."""

from rbm_tf.config.settings import Part
from rbm_tf.models.pretrained.base import Base

# By the `model_type` of config.json. DeBERTa-v3 has the type of v2.
MODEL_TYPES: dict[Part, tuple[str, ...]] = {
    "generator": ("bart", "t5"),
    "evaluator": ("bert", "roberta", "deberta-v2"),
}
_SAME_MEANING = ("entail", "paraphrase", "equivalent", "duplicate")


def class_names(base: Base) -> list[str]:
    """Those of its head for classifying pairs, if it has one."""
    if not any(
        x.endswith("ForSequenceClassification") for x in base.config.get("architectures") or []
    ):
        return []
    # Transformers leaves out two classes with no names.
    names = base.config.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}
    return [str(names[key]).lower() for key in sorted(names, key=int)]


def paraphrase_class(base: Base) -> int | None:
    """The class that stands for entailment or a paraphrase, if its head has one."""
    names = class_names(base)
    named = [index for index, name in enumerate(names) if name.startswith(_SAME_MEANING)]
    if not named and (len(names) == 1 or names == ["label_0", "label_1"]):
        return len(names) - 1
    return named[0] if named else None
