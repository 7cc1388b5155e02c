"""Copies a model's pretrained bases into its directory, so that it needs no network or cache.

rbm standalone --model_dir=DIR
"""

from absl import flags

from rbm_tf.errors import RbmError


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    usage = "A directory from rbm train."
    flags.DEFINE_string("model_dir", None, usage, required=True, flag_values=flag_values)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Copies each base, and says where it now is."""
    from rbm_tf.storage.model_directory import ModelDirectory, is_shipped

    if is_shipped(name := flag_values.model_dir):
        raise RbmError(
            f"{name} is part of the package; first copy it, with rbm train --init_from={name}"
            " --set='stages=[]' --model_dir=NEW"
        )
    directory = ModelDirectory(flag_values.model_dir)
    parts, config = directory.read_manifest().parts, directory.read_config()
    for part in parts:
        if getattr(config, part).pretrained:
            base = directory.open_base(part)
            base.copy_to(directory.own_base(part))
            print(f"{base.pin.name} is in {directory.own_base(part)}")
    print(f"{directory.path} stands alone")
