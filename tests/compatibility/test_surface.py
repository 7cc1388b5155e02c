"""All that the release offered is still offered, with its order, types and defaults."""

import json

import pytest

import rbm_tf
from tests.compatibility import surface

# What a setting needs beside it to be accepted.
COMPANIONS = {
    ("generator.vectors_from", "a/name"): {"generator.tied_embedding": True},
    ("evaluator.vectors_from", "a/name"): {"evaluator.vectors": "file"},
    ("evaluator.vectors", "file"): {"evaluator.vectors_from": "a/name"},
    ("evaluator.vectors", "encoder"): {"evaluator.vectors_from": "a/name"},
    ("reinforce.baseline_rate", "1"): {"reinforce.rescale": False},
    ("reinforce.sentences_only", "True"): {"reinforce.sentences": "a/name"},
}


def test_names(listed):
    assert {*listed["names"]} <= {*rbm_tf.__all__}
    assert all(isinstance(getattr(rbm_tf, name).__name__, str) for name in listed["names"])
    assert isinstance(rbm_tf.__version__, str)


def test_parameters_keep_their_places_and_defaults(listed):
    for call, before in listed["calls"].items():
        now = {name: (place, *rest) for place, (name, *rest) in enumerate(surface.calls()[call])}
        for place, (name, kind, *default) in enumerate(before):
            its_place, its_kind, *its_default = now.pop(name)
            assert not default or its_default == default, (call, name)
            if kind == "POSITIONAL_OR_KEYWORD":
                assert (its_place, its_kind) == (place, kind), (call, name)
        assert all(len(added) == 3 for added in now.values()), f"{call} needs a new argument"


def test_flags_keep_their_types_defaults_and_choices(listed):
    commands = surface.commands()
    for verb, flags in listed["commands"].items():
        for name, before in flags.items():
            now = commands[verb][name]
            assert (now["type"], now["default"]) == (before["type"], before["default"]), name
            assert {*before["choices"]} <= {*now["choices"]}, (verb, name)


def test_each_setting_takes_every_choice_and_both_its_bounds(listed):
    for key, setting in listed["settings"].items():
        for value in setting["values"]:
            overrides = surface.presets.parse_overrides([f"{key}={json.dumps(value)}"])
            overrides |= COMPANIONS.get((key, str(value)), {})
            assert surface.resolved({}, overrides)[key] == value, key


def test_defaults_and_presets_mean_what_they_did(listed):
    defaults = {key: setting["default"] for key, setting in listed["settings"].items()}
    assert surface.resolved({}).items() >= defaults.items()
    for name, changes in listed["presets"].items():
        now = surface.resolved(name)
        assert {key: now[key] for key in defaults} == defaults | changes, name


@pytest.mark.parametrize("config", ["quora2,rbm_irl", {"extends": ["seq2seq", "vae"], "seed": 2}])
def test_presets_combine_as_they_did(config, as_released):
    defaults = surface.resolved({})
    changes = {key: x for key, x in surface.resolved(config).items() if x != defaults[key]}
    as_released(f"presets {'listed' if isinstance(config, str) else 'extended'}", changes)
