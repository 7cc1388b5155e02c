"""How commit d49040a wrote tests/fixtures/d49040a. What is there must not be made again.

To record the answer for a new test, copy this folder and that one into a checkout of the commit,
run `RBM_RECORD=1 pytest tests/compatibility` there, and bring back answers.json. The other files
came from `python -m tests.compatibility.record` in such a checkout, given settings.yaml.
"""

import csv
import dataclasses
import json
import re
import shutil
import tempfile
from pathlib import Path

from rbm_tf.serving.options import Options

import rbm_tf
from rbm_tf.augmenting.run import _READING_OPTIONS
from rbm_tf.cli.main import run
from rbm_tf.config import Config
from tests.compatibility import surface
from tests.compatibility.inputs import AWKWARD_PAIRS, DATA
from tests.compatibility.surface import RELEASE


def accepted_values(schema):
    """Each choice and each bound of a setting, or else one value of its type."""
    if "anyOf" in schema:
        return [value for option in schema["anyOf"] for value in accepted_values(option)]
    if "enum" in schema:
        return schema["enum"]
    if schema["type"] == "array":
        return [[value] for value in accepted_values(schema["items"])]
    if schema["type"] in ("integer", "number"):
        step = 1 if schema["type"] == "integer" else 1e-9
        low = schema.get("minimum", schema.get("exclusiveMinimum", 0) + step)
        return [low, schema.get("maximum", schema.get("exclusiveMaximum", 10**6 + step) - step)]
    return {"boolean": [False, True], "null": [None], "string": ["a/name"]}[schema["type"]]


def settings(section, definitions, prefix=""):
    for name, schema in section["properties"].items():
        if "$ref" in schema:
            inner = definitions[schema["$ref"].rpartition("/")[2]]
            yield from settings(inner, definitions, f"{prefix}{name}.")
        else:
            yield prefix + name, {"default": schema["default"], "values": accepted_values(schema)}


def write_surface():
    defaults, schema = surface.resolved({}), Config.model_json_schema()
    found = {
        "names": rbm_tf.__all__,
        "calls": surface.calls(),
        "augment_options": [*(x.name for x in dataclasses.fields(Options)), *_READING_OPTIONS],
        "binaries": sorted(path.name for path in (surface.CHECKOUT / "bin").iterdir()),
        "commands": surface.commands(),
        "settings": dict(settings(schema, schema["$defs"])),
        "presets": {
            name: {key: x for key, x in surface.resolved(name).items() if x != defaults[key]}
            for name in surface.presets.preset_files()
        },
    }
    # A line for each parameter, flag and setting.
    text = re.sub(r"\n {4,}|\n {3}(?=[]}])", " ", json.dumps(found, indent=1))
    text = re.sub(r'\n {3}(?="(default|values)")', " ", text)
    (RELEASE / "surface.json").write_text(text + "\n")


def rbm(*words):
    assert run([str(word) for word in words]) == 0


def write_data(scratch):
    with (scratch / "pairs.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([("source", "target", "label"), *AWKWARD_PAIRS])
    sizes = "--set=data.validation_size=1", "--set=data.test_size=2"
    rbm("prepare", f"--input={scratch / 'pairs.csv'}", f"--output_dir={RELEASE}/prepared", *sizes)
    (scratch / "mine.txt").write_text("One output\nAnother output\n")
    system = f"--hypotheses=mine={scratch / 'mine.txt'}"
    rbm(
        "sheets",
        f"--data={RELEASE}/prepared",
        system,
        f"--output_dir={RELEASE}/study",
        "--raters=2",
    )


def write_models():
    """Each stage runs out of time after one step."""
    first, second = RELEASE / "supervised", RELEASE / "irl"
    config, hurry = RELEASE / "settings.yaml", 1e-9
    overrides = {"pretrain.minutes": hurry, "fit_evaluator.minutes": hurry}
    rbm_tf.train(config, model_dir=first, data=DATA, overrides=overrides)
    overrides = {"stages": ["reinforce"], "reinforce.minutes": hurry}
    rbm_tf.train(config, model_dir=second, init_from=first, overrides=overrides)
    for directory in (first, second):
        shutil.rmtree(directory / "tensorboard")
        for path in directory.glob("checkpoints/*/step-000000000.npz"):
            path.unlink()


if __name__ == "__main__":
    write_surface()
    with tempfile.TemporaryDirectory() as folder:
        write_data(Path(folder))
    write_models()
