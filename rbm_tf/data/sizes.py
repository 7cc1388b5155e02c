"""How many paraphrase pairs each split gets."""

from typing import NamedTuple

from rbm_tf.config.settings import DataConfig
from rbm_tf.errors import RbmError

# Past these, more held-out pairs cost time and tell little more.
_MAX_DEFAULT_VALIDATION = 3_000
_MAX_DEFAULT_TEST = 10_000


class HeldOut(NamedTuple):
    """Numbers of paraphrase pairs."""

    validation: int
    test: int


def held_out_sizes(total: int, data: DataConfig) -> HeldOut:
    """The sizes out of `total` paraphrase pairs: as set, else a tenth each."""
    tenth = max(1, total // 10)
    validation = data.validation_size or min(tenth, _MAX_DEFAULT_VALIDATION)
    test = data.test_size
    if test is None and data.train_size is None:
        test = min(tenth, _MAX_DEFAULT_TEST)
    elif test is None:
        rest = total - (data.train_size or 0)
        validation = data.validation_size or max(1, min(validation, rest // 2))
        test = max(1, rest - validation)
    require(total, "the input", data, train=data.train_size or 1, validation=validation, test=test)
    return HeldOut(validation, test)


def held_out_file_sizes(total: int, data: DataConfig) -> HeldOut:
    """The sizes out of a held-out file's `total`: as set, else a third and the rest."""
    if data.test_size is None:
        validation = data.validation_size or min(max(1, total // 3), _MAX_DEFAULT_VALIDATION)
        test = max(1, total - validation)
    else:
        validation, test = data.validation_size or max(1, total - data.test_size), data.test_size
    require(total, "the last input", data, validation=validation, test=test)
    return HeldOut(validation, test)


def require(total: int, holder: str, data: DataConfig, **sizes: int) -> None:
    """Refuses sizes that add up to more than `total`."""
    if sum(sizes.values()) <= total:
        return
    wanted = " + ".join(f"{size:,} {name}" for name, size in sizes.items())
    settings = [f"data.{name}_size" for name in sizes if getattr(data, f"{name}_size")]
    advice = f"; add pairs, or lower {' or '.join(settings)} with --set" if settings else ""
    raise RbmError(
        f"too little data: {holder} has {total:,} distinct paraphrase pairs, "
        f"and the split needs at least {wanted}{advice}"
    )
