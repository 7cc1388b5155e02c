"""Typed settings. The networks default to the paper's sizes; docs/configuration.md has the rest."""

import math
import re
from typing import Annotated, ClassVar, Literal

import pydantic
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

StageName = Literal["pretrain", "fit_evaluator", "reinforce"]
Part = Literal["generator", "evaluator"]
PARTS: tuple[Part, ...] = ("generator", "evaluator")
TokenUnit = Literal["words", "characters"]
Strategy = Literal["auto", "single", "mirrored"]
Precision = Literal["float32", "mixed_bfloat16", "mixed_int8"]
Selection = Literal["loss", "bleu2", "rouge2", "ibleu", "last"]
Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(ge=0, lt=1)]
SentenceLength = Annotated[int, Field(ge=1, le=512)]
# Far above real use, so that a slip of the finger is refused before it fills the memory.
LayerSize = Annotated[int, Field(ge=1, le=8192)]
VocabularySize = Annotated[int, Field(ge=5, le=1_000_000)]
BatchSize = Annotated[int, Field(ge=1, le=65_536)]

MAX_CANDIDATES = 128
PRETRAINED = "pretrained"
INFERENCE_PRECISIONS = ("auto", "int8", "float32")


class Section(pydantic.BaseModel):
    """A frozen group of settings that refuses keys it does not know."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _yes_is_no_number(cls, value: object, field: pydantic.ValidationInfo) -> object:
        """YAML reads `yes` and `on` as true, which pydantic would take for 1."""
        name = field.field_name or ""
        if isinstance(value, bool) and cls.model_fields[name].annotation is not bool:
            raise ValueError(f"is not a switch, and cannot be {str(value).lower()}")
        return value


class DataConfig(Section):
    """How raw pairs are split. Sizes count paraphrase pairs; None picks one to suit the data."""

    split: Literal["pair", "group", "file"] = "group"
    train_size: PositiveInt | None = None
    validation_size: PositiveInt | None = None
    test_size: NonNegativeInt | None = None
    directed: bool = False


class NetworkConfig(Section):
    """What either network is: one of ours, a pretrained Transformer, or a plug-in."""

    built_in: ClassVar[tuple[str, ...]]

    architecture: str
    pretrained: Annotated[str, Field(min_length=1)] | None = None
    revision: str | None = None
    fine_tuning: Literal["adapter", "full"] = "adapter"
    adapter_rank: Annotated[int, Field(ge=1, le=1024)] = 16
    options: dict[str, pydantic.JsonValue] = {}
    dropout: Rate

    @pydantic.field_validator("architecture")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in (*cls.built_in, PRETRAINED) and not re.fullmatch(r"\w+(\.\w+)*:\w+", name):
            choices = ", ".join((*cls.built_in, PRETRAINED))
            raise ValueError(f"{name!r} is not one of {choices}, nor MODULE:CLASS")
        return name

    @pydantic.model_validator(mode="after")
    def _is_one_thing(self) -> "NetworkConfig":
        if (self.architecture == PRETRAINED) != (self.pretrained is not None):
            raise ValueError("pretrained names a model when architecture=pretrained, and only then")
        if self.revision and not self.pretrained:
            raise ValueError("revision needs a pretrained model")
        if self.options and not self.plugin:
            raise ValueError("options are for a plug-in, as in architecture=MODULE:CLASS")
        return self

    @property
    def plugin(self) -> str | None:
        """The module that a plug-in's class is in."""
        return self.architecture.rpartition(":")[0] or None


class GeneratorConfig(NetworkConfig):
    """By default the pointer-generator of section 2.2. Sizes are not for a pretrained one."""

    built_in = ("pointer", "attentive", "residual_lstm", "vae")

    architecture: str = "pointer"
    prefix: str = ""
    degrees: bool = False
    vocabulary_size: VocabularySize = 5000
    new_words: Annotated[int, Field(ge=0, le=1_000_000)] = 0
    max_source_length: SentenceLength = 40
    max_target_length: SentenceLength = 40
    embedding_size: LayerSize = 128
    tied_embedding: bool = False
    vectors_from: str | None = None
    hidden_size: LayerSize = 256
    attention_size: LayerSize = 512
    layers: Annotated[int, Field(ge=1, le=32)] = 4
    latent_size: LayerSize = 1100
    dropout: Rate = 0.15

    @pydantic.model_validator(mode="after")
    def _settings_fit(self) -> "GeneratorConfig":
        for name in ("prefix", "degrees"):
            if getattr(self, name) and not self.pretrained:
                raise ValueError(f"{name} needs a pretrained model")
        if self.tied_embedding and self.architecture in ("residual_lstm", "vae"):
            raise ValueError("tied_embedding needs the architecture pointer or attentive")
        if self.vectors_from and not self.tied_embedding:
            raise ValueError("vectors_from needs generator.tied_embedding=true")
        return self

    @property
    def output_size(self) -> int:
        """The width of what is projected to the vocabulary."""
        return self.embedding_size if self.tied_embedding else self.hidden_size


class EvaluatorConfig(NetworkConfig):
    """By default the evaluator of section 2.3. Sizes and vectors are not for a pretrained one."""

    built_in = ("decomposable", "contextual")

    architecture: str = "decomposable"
    vocabulary_size: VocabularySize = 30000
    max_length: SentenceLength = 40
    vectors: Literal["learned", "file", "encoder"] = "learned"
    vectors_from: str | None = None
    vector_size: LayerSize = 300
    unknown_buckets: Annotated[int, Field(ge=1, le=1_000_000)] = 100
    position_scale: NonNegativeFloat = 0.25
    hidden_size: LayerSize = 200
    dropout: Rate = 0.2

    @pydantic.model_validator(mode="after")
    def _vectors_have_an_origin(self) -> "EvaluatorConfig":
        if self.vectors != "learned" and not self.vectors_from:
            raise ValueError(f"vectors={self.vectors} needs evaluator.vectors_from")
        if self.vectors == "learned" and self.vectors_from:
            raise ValueError("vectors_from needs evaluator.vectors=file or encoder")
        return self


class OptimizerConfig(Section):
    """How one network is updated."""

    optimizer: Literal["adam", "adagrad"] = "adam"
    learning_rate: PositiveFloat = 1e-3
    final_rate_fraction: Share = 0.03
    warmup_steps: NonNegativeInt = 100
    clip_norm: PositiveFloat | None = 2.0
    batch_size: BatchSize = 128


class StageConfig(OptimizerConfig):
    """What every stage has: an optimiser, a length, and how often to validate and save."""

    epochs: PositiveFloat = 5
    steps: PositiveInt | None = None
    max_steps: PositiveInt | None = None
    minutes: PositiveFloat | None = None
    validate_every: PositiveInt = 500
    validation_examples: PositiveInt = 3000
    patience: PositiveInt | None = 5
    checkpoint_every: PositiveInt = 100
    both_directions: bool = True

    @property
    def most_examples(self) -> int | None:
        """With `max_steps`, how many examples the stage can read."""
        return self.max_steps and (self.steps or self.max_steps) * self.batch_size

    def total_steps(self, examples: int) -> int:
        by_epochs = math.ceil(self.epochs * max(examples // self.batch_size, 1))
        return self.steps or min(by_epochs, self.max_steps or by_epochs)


class PretrainConfig(StageConfig):
    """Equation 1."""

    learning_rate: PositiveFloat = 2e-3
    select_by: Selection = "loss"
    kl_annealing: Share = 0.5


class FitEvaluatorConfig(StageConfig):
    """Equation 4."""

    epochs: PositiveFloat = 8
    balance_classes: bool = True
    hard_negatives: Annotated[float, Field(ge=0, le=20)] = 0.0


class IrlConfig(OptimizerConfig):
    """Algorithm 2: the evaluator's optimiser, its turns and its curriculum."""

    learning_rate: PositiveFloat = 3e-4
    final_rate_fraction: Share = 1.0
    warmup_steps: NonNegativeInt = 20
    batch_size: BatchSize = 80
    first_evaluator_steps: PositiveInt = 500
    evaluator_steps: PositiveInt = 25
    generator_steps: PositiveInt = 25
    logit_penalty: NonNegativeFloat = 0.01
    curriculum: bool = True
    delta3: NonNegativeFloat = 15.0
    final_delta3: NonNegativeFloat = 8.0
    final_delta1: NonNegativeFloat = 3.0


class ReinforceConfig(StageConfig):
    """Algorithm 1, and with `reward="irl"` Algorithm 2."""

    learning_rate: PositiveFloat = 1e-4
    final_rate_fraction: Share = 1.0
    warmup_steps: NonNegativeInt = 0
    batch_size: BatchSize = 80
    epochs: PositiveFloat = 1
    validate_every: PositiveInt = 100
    validation_examples: PositiveInt = 1000
    checkpoint_every: PositiveInt = 25
    select_by: Literal["auto", "reward"] | Selection = "auto"
    reward: Literal["auto", "evaluator", "irl", "rouge2", "constant"] = "auto"
    advantage: Literal["ranks", "leave_one_out"] = "ranks"
    samples: Annotated[int, Field(ge=2, le=256)] = 4
    near_copy: Rate = 0.1
    rollouts: Annotated[int, Field(ge=0, le=256)] = 4
    rescale: bool = True
    delta1: NonNegativeFloat = 12.0
    delta2: NonNegativeFloat = 1.0
    baseline_rate: Share = 0.0
    ground_truth_weight: NonNegativeFloat = 0.1
    wanted_change: Share = 0.0
    anchor_weight: NonNegativeFloat = 0.0
    sentences: str | None = None
    sentences_only: bool = False
    irl: IrlConfig = IrlConfig()

    @pydantic.model_validator(mode="after")
    def _settings_have_an_effect(self) -> "ReinforceConfig":
        if self.rescale and self.baseline_rate:
            raise ValueError("ranks ignore a baseline, so baseline_rate needs rescale=false")
        if self.sentences_only and not self.sentences:
            raise ValueError("sentences_only needs reinforce.sentences")
        if self.reward == "rouge2" and self.sentences:
            raise ValueError("reward=rouge2 needs references, and sentences have none")
        return self


class DecodeConfig(Section):
    """How a trained model answers, unless the caller says otherwise."""

    beam_size: Annotated[int, Field(ge=1, le=MAX_CANDIDATES)] = 4
    length_penalty: NonNegativeFloat = 1.0
    skip_copies: bool = True
    ban_unknown: bool = True
    checks: bool = False
    protect: bool = False
    english_only: bool = False
    by_sentence: bool = False
    evaluator_weight: Share = 0.0
    novelty: Share = 0.0
    novelty_spread: Share = 0.0
    change_weight: Share = 0.0
    min_score: Share = 0.0
    shortlist: bool = True


class Config(Section):
    """Everything that decides a run, apart from its data."""

    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    stages: tuple[StageName, ...] = ("pretrain", "fit_evaluator", "reinforce")
    backend: Literal["auto", "reference", "xla", "native"] = "auto"
    strategy: Strategy = "auto"
    precision: Precision = "float32"
    tokens: TokenUnit = "words"
    synthetic_pairs: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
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
        if len(set(stages)) < len(stages):
            raise ValueError("name each stage at most once")
        if "reinforce" in stages[:-1]:
            raise ValueError("reinforce must come last")
        return stages

    @pydantic.model_validator(mode="after")
    def _networks_fit(self) -> "Config":
        if not (self.stages or self.generator.pretrained or self.evaluator.pretrained):
            raise ValueError("stages: name at least one stage, or a pretrained network")
        if self.generator.pretrained and self.tokens != "words":
            raise ValueError("a pretrained generator has its own tokens; set tokens=words")
        return self
