"""What the readers' property tests share.

Texts are put together from listed pieces, and numbers stay below 100. Into anything wider
Hypothesis mixes constants from the modules that happen to be imported, so runs would differ.
"""

import contextlib
import copy
import io
import re
import zipfile

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from rbm_tf.errors import RbmError

FRAGMENTS = [
    *(bytes([x]) for x in b"\n\r\t ,;|\"'\\[]{}():#-&*!?>=\0\xff\xc3"),
    *(
        x.encode()
        for x in ["", "\n\n", "😀", "²", "İ", "\x85", "\u2028", "\ufeff", "\\n", "\\ud83d"]
    ),
    *(b"null", b"true", b"-1", b"0", b"1e999", b"NaN", b"9" * 400, b"9" * 5000, b"[]", b"{}"),
    *(b'""', b"O", b"B-x", b"I-x", b"\n---\n", b"&a ", b"*a", b"!!bool ", b"!!int ", b"<<: "),
]
ODD_VALUES = [None, True, 0, -1, 99, 1.5, 10**400, "", " ", "a\nb", "\ud83d", [], {}, [[]], [None]]
ODD_VALUES += [[{}], [1, 2], ["a"], {"a": 1}, {"text": "a"}, [{"text": 1}]]
HOW = ("cut", "insert", "replace word", "drop word", "drop line", "repeat line")

_PLACES = st.tuples(st.integers(0, 99), st.integers(0, 99)).map(lambda x: 100 * x[1] + x[0])
EDITS = st.lists(
    st.tuples(st.sampled_from(HOW), _PLACES, st.sampled_from(FRAGMENTS)), min_size=1, max_size=3
)
SWAPS = st.lists(st.tuples(_PLACES, st.sampled_from(ODD_VALUES)), min_size=1, max_size=2)


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
    )


def texts(pieces, joint=""):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=5).map(joint.join)


def damaged(content, edits):
    for how, place, fragment in edits:
        if how in ("cut", "insert"):
            at = place % (len(content) + 1)
            content = content[:at] if how == "cut" else content[:at] + fragment + content[at:]
        elif parts := list(re.finditer(rb".*\n" if "line" in how else rb"[\w.-]+", content)):
            part = parts[place % len(parts)]
            new = {"replace word": fragment, "repeat line": part[0] * 2}.get(how, b"")
            content = content[: part.start()] + new + content[part.end() :]
    return content


def misshapen(document, swaps):
    """With values of other types in it. Damage to the text mostly stops at the parser."""
    top = [copy.deepcopy(document)]
    for place, value in swaps:
        slots = list(_slots(top))
        holder, key = slots[place % len(slots)]
        holder[key] = copy.deepcopy(value)
    return top[0]


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unzipped(content):
    """Without the part in which a workbook has the time."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {x: archive.read(x) for x in archive.namelist() if x != "docProps/core.xml"}


@contextlib.contextmanager
def at_worst_refused():
    try:
        yield
    except RbmError as error:
        assert len(str(error).splitlines()) == 1, str(error)
        str(error).encode()


def _slots(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _slots(value)
