"""What the Python API returns."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Paraphrase:
    """One rewording. `score` runs from 0 to 1, and higher is better."""

    text: str
    score: float


class Paraphrases(list[Paraphrase]):
    """One input's paraphrases, best first.

    Attributes:
        reason: why there are none, or None.
        truncated: whether the input or a paraphrase passed the model's length limit.
    """

    reason: str | None = None
    truncated: bool = False
