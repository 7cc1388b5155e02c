"""The content of `model.json`: the format version, and how far each stage has come."""

import math
from typing import Annotated, Literal

import pydantic

from rbm_tf.config.settings import PARTS, Config, Part, StageConfig, StageName

FORMAT = 2
INITIAL = "initial"

Outcome = Literal["completed", "stopped early", "out of time"]
# The weights of a stage, the INITIAL ones of `init_from`, or the PRETRAINED ones of a base as it
# came. They name a file, so no "/" or "..".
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

    def has_ended(self, settings: StageConfig) -> bool:
        """A stage that ran out of time goes on if its budget has since been raised."""
        if self.outcome == "out of time":
            return self.seconds >= 60 * (settings.minutes or math.inf)
        return self.outcome is not None


class Manifest(pydantic.BaseModel):
    format: int = FORMAT
    generator: WeightsName | None = None
    evaluator: WeightsName | None = None
    reward: str | None = None  # the name of the user's own function, once one has been given
    # For inference. A directory from before int8 has none, and keeps the answers that it gave.
    precision: Literal["int8", "float32"] = "float32"
    stages: dict[StageName, Progress] = {}

    @property
    def parts(self) -> dict[Part, str]:
        """The networks that the model has, each with the name of its current weights."""
        return {part: name for part in PARTS if (name := getattr(self, part))}

    def has_ended(self, stage: StageName, config: Config) -> bool:
        return stage in self.stages and self.stages[stage].has_ended(getattr(config, stage))
