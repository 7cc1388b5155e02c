import yaml
from hypothesis import given
from hypothesis import strategies as st

from rbm_tf.config.presets import load_config, own_settings, parse_overrides, to_yaml
from rbm_tf.config.yaml_limits import LimitedLoader
from tests.properties import EDITS, SWAPS, at_worst_refused, damaged, misshapen, seeded, texts

SOUND = """\
extends: [demo]
seed: 3  # A comment.
stages: [pretrain, reinforce]
generator:
  architecture: "mine:Network"
  options: {since: "2024-01-31", sizes: [1, 2]}
pretrain: &short {steps: 10, learning_rate: 1.0e-3}
reinforce:
  <<: *short
  advantage: leave_one_out
"""
# What YAML would take for something other than text.
TEXTS = texts(
    ["yes", "null", "1e3", "010", ": ", " #", "- ", "*", "'", '"', "\n", "\x85", "é", " "]
)


def load_or_refuse(path, content):
    path.write_bytes(content)
    with at_worst_refused():
        config = load_config(path)
        own_settings(path, None, bytes)
        path.write_text(to_yaml(config), "utf-8")
        assert load_config(path) == config


@seeded(15)
@given(TEXTS, TEXTS, st.integers(1, 99), st.integers(0, 30))
def test_a_saved_config_is_read_back(tmp_path, prefix, name, digits, exponent):
    generator = {"pretrained": name, "prefix": prefix}
    pretrain = {"learning_rate": digits / 10**exponent}
    config = load_config({"generator": generator, "pretrain": pretrain})
    (tmp_path / "saved.yaml").write_text(to_yaml(config), "utf-8")
    assert load_config(tmp_path / "saved.yaml") == config


@seeded(50)
@given(EDITS)
def test_a_damaged_config_is_read_or_refused(tmp_path, edits):
    load_or_refuse(tmp_path / "mine.yaml", damaged(SOUND.encode(), edits))


@seeded(30)
@given(SWAPS)
def test_a_config_of_a_wrong_shape_is_read_or_refused(tmp_path, swaps):
    settings = misshapen(yaml.safe_load(SOUND), swaps)
    load_or_refuse(tmp_path / "mine.yaml", yaml.safe_dump(settings).encode())


@seeded(30)
@given(st.sampled_from([*SOUND.splitlines()[1:3], "pretrain: {steps: 10}"]), EDITS)
def test_a_damaged_override_is_read_or_refused(line, edits):
    assignment = damaged(line.replace(": ", "=", 1).encode(), edits)
    with at_worst_refused():
        load_config({}, parse_overrides([assignment.decode(errors="surrogateescape")]))


@seeded(100)
@given(st.lists(st.sampled_from([*"[]{},\n?", ": ", "a", "- ", "b" * 600]), max_size=12))
def test_the_loader_finds_the_tokens_that_pyyaml_does(pieces):
    def scanned(loader):
        try:
            return repr(list(yaml.scan("".join(pieces), loader)))
        except yaml.YAMLError as error:
            return str(error)

    assert scanned(LimitedLoader) == scanned(yaml.SafeLoader)
