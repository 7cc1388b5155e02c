"""What the program is given. The recorded answers depend on all of it."""

from pathlib import Path

from openpyxl import Workbook

from tests.compatibility.surface import FIXTURES

MODEL = FIXTURES / "format1" / "model"
DATA = MODEL / "data"

TEXTS = ["Who founded Zorblat?", "How far is Oslo from Lima?", "", "Who is it? " * 9]
EXAMPLES = [(TEXTS[0], "founder"), (TEXTS[1], "distance"), ('"Who" founded Café?', "founder")]
CITIES = "Oslo Lima Café Rome Bern Kyiv Baku Doha Riga Suva Apia Male"
PAIRS = [
    pair
    for name in CITIES.split()
    for pair in [
        (f'"Who" founded {name}?', f"By whom was {name} founded?", 1),
        (f"How far is {name}?", f"How old is {name}?", 0),
    ]
]
AWKWARD_PAIRS = [
    ("=1+1 is what?", "-2 is the answer", 1),
    ('She said "no"', "She refused,\ttwice", 1),
    ("Two\nlines", "Строки две 🙂", 1),
    ("@home or away?", "+44 is which code?", 1),
    ("Who won?", "Who lost?", 0),
    ("What is a café?", "What does café mean?", 1),
]

# Without these, neither file below is read as it is meant.
TEXT_FLAGS = "--encoding=cp437", "--delimiter=~", "--noheader", "--noquoting"
SHEET_FLAGS = "--sheet=second", "--header"
PAIR_FLAGS = "--columns=3,2,1", "--labels=b:a"


def backwards(pairs):
    return [("ab"[label], target, source) for source, target, label in pairs]


def write_text(path, rows):
    Path(path).write_text("".join("~".join(row) + "\n" for row in rows), "cp437")
    return path


def write_workbook(path, rows):
    workbook = Workbook()
    workbook.active.append(["source", "target"])
    workbook.active.append(["Not this", "sheet"])
    sheet = workbook.create_sheet("second")
    for row in [rows[-1][::-1], *rows]:
        sheet.append(row)
    workbook.save(path)
    return path


def pair_files():
    """`PAIRS` in two files, each with the flags that it needs."""
    rows = backwards(PAIRS)
    return [
        (write_text("pairs.txt", rows), *TEXT_FLAGS, *PAIR_FLAGS),
        (write_workbook("pairs.xlsx", rows), *SHEET_FLAGS, *PAIR_FLAGS),
    ]
