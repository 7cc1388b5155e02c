"""Typed settings. The networks default to the paper's sizes; docs/configuration.md has the rest."""

from typing import Annotated, Literal

import pydantic
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

StageName = Literal["pretrain", "fit_evaluator", "reinforce"]
Rate = Annotated[float, Field(ge=0, lt=1)]
SentenceLength = Annotated[int, Field(ge=1, le=512)]

MAX_CANDIDATES = 128


class Section(pydantic.BaseModel):
    """A frozen group of settings that refuses keys it does not know."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class DataConfig(Section):
    """How raw pairs are split. Sizes count paraphrase pairs; None picks one to suit the data."""

    split: Literal["pair", "group", "file"] = "group"
    train_size: PositiveInt | None = None
    validation_size: PositiveInt | None = None
    test_size: NonNegativeInt | None = None


class GeneratorConfig(Section):
    """The pointer-generator of section 2.2."""

    vocabulary_size: Annotated[int, Field(ge=5)] = 5000
    max_source_length: SentenceLength = 40
    max_target_length: SentenceLength = 40
    embedding_size: PositiveInt = 128
    hidden_size: PositiveInt = 256
    attention_size: PositiveInt = 512
    dropout: Rate = 0.15


class EvaluatorConfig(Section):
    """The decomposable-attention evaluator of section 2.3."""

    vocabulary_size: Annotated[int, Field(ge=5)] = 30000
    max_length: SentenceLength = 40
    vectors: Literal["learned", "file", "encoder"] = "learned"
    vectors_from: str | None = None
    vector_size: PositiveInt = 300
    unknown_buckets: PositiveInt = 100
    position_scale: NonNegativeFloat = 0.25
    hidden_size: PositiveInt = 200
    dropout: Rate = 0.2

    @pydantic.model_validator(mode="after")
    def _vectors_have_an_origin(self) -> "EvaluatorConfig":
        if self.vectors != "learned" and not self.vectors_from:
            raise ValueError(f"vectors={self.vectors} needs evaluator.vectors_from")
        if self.vectors == "learned" and self.vectors_from:
            raise ValueError("vectors_from needs evaluator.vectors=file or encoder")
        return self


class StageConfig(Section):
    """What every stage has: an optimiser, a length, and how often to validate and save."""

    optimizer: Literal["adam", "adagrad"] = "adam"
    learning_rate: PositiveFloat = 1e-3
    final_rate_fraction: Annotated[float, Field(ge=0, le=1)] = 0.03
    warmup_steps: NonNegativeInt = 100
    clip_norm: PositiveFloat | None = 2.0
    batch_size: PositiveInt = 128
    epochs: PositiveFloat = 5
    steps: PositiveInt | None = None
    minutes: PositiveFloat | None = None
    validate_every: PositiveInt = 500
    validation_examples: PositiveInt = 3000
    patience: PositiveInt | None = 5
    checkpoint_every: PositiveInt = 100


class PretrainConfig(StageConfig):
    """Equation 1."""

    learning_rate: PositiveFloat = 2e-3
    both_directions: bool = True


class FitEvaluatorConfig(StageConfig):
    """Equation 4."""

    epochs: PositiveFloat = 8
    both_directions: bool = True
    balance_classes: bool = True


class ReinforceConfig(StageConfig):
    """Algorithm 1."""

    learning_rate: PositiveFloat = 1e-4
    final_rate_fraction: Annotated[float, Field(ge=0, le=1)] = 1.0
    warmup_steps: NonNegativeInt = 0
    batch_size: PositiveInt = 80
    epochs: PositiveFloat = 1
    validate_every: PositiveInt = 100
    validation_examples: PositiveInt = 1000
    checkpoint_every: PositiveInt = 25
    both_directions: bool = True
    rollouts: NonNegativeInt = 4
    rescale: bool = True
    delta1: NonNegativeFloat = 12.0
    delta2: NonNegativeFloat = 1.0
    ground_truth_weight: NonNegativeFloat = 0.1
    sentences: str | None = None


class DecodeConfig(Section):
    """How a trained model answers, unless the caller says otherwise."""

    beam_size: Annotated[int, Field(ge=1, le=MAX_CANDIDATES)] = 4
    length_penalty: NonNegativeFloat = 1.0
    skip_copies: bool = True
    ban_unknown: bool = True


class Config(Section):
    """Everything that decides a run, apart from its data."""

    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    stages: tuple[StageName, ...] = ("pretrain", "fit_evaluator", "reinforce")
    backend: Literal["auto", "reference", "xla", "native"] = "auto"
    synthetic_pairs: PositiveInt | None = None
    data: DataConfig = DataConfig()
    generator: GeneratorConfig = GeneratorConfig()
    evaluator: EvaluatorConfig = EvaluatorConfig()
    pretrain: PretrainConfig = PretrainConfig()
    fit_evaluator: FitEvaluatorConfig = FitEvaluatorConfig()
    reinforce: ReinforceConfig = ReinforceConfig()
    decode: DecodeConfig = DecodeConfig()

    @pydantic.field_validator("stages")
    @classmethod
    def _stages_can_run(cls, stages: tuple[StageName, ...]) -> tuple[StageName, ...]:
        if not stages or len(set(stages)) < len(stages):
            raise ValueError("name at least one stage, and each at most once")
        if "reinforce" in stages[:-1]:
            raise ValueError("reinforce must come last")
        return stages
