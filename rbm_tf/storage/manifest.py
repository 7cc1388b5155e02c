"""The content of `model.json`: the format version, and how far each stage has come."""

from typing import Annotated, Literal

import pydantic

from rbm_tf.config import StageName

FORMAT = 1

Outcome = Literal["completed", "stopped early", "out of time"]
# The weights of a stage, or those that `init_from` brought. They name a file, so no "/" or "..".
WeightsName = Annotated[str, pydantic.Field(pattern=r"^\w+$")]


class Validation(pydantic.BaseModel):
    step: int
    scores: dict[str, float]


class Progress(pydantic.BaseModel):
    """One stage's record. A checkpoint holds a copy as of its own step."""

    inputs: str = ""  # what the stage reads besides the splits, to notice a change on resuming
    step: int = 0
    seconds: float = 0
    best_step: int = 0
    outcome: Outcome | None = None
    validations: list[Validation] = []


class Manifest(pydantic.BaseModel):
    format: int = FORMAT
    generator: WeightsName | None = None
    evaluator: WeightsName | None = None
    stages: dict[StageName, Progress] = {}
