"""Writes the tables into docs/results.md: python -m experiments.document"""

from pathlib import Path

from experiments import paper
from experiments.records import RESULTS
from experiments.tables import setting_section

PAGE = Path(__file__).parents[1] / "docs" / "results.md"
MARKER = "<!-- From here on, `python -m experiments.document` writes this page. -->\n"


def current_text() -> str:
    """The page's own opening, and then the tables as the records now stand."""
    opening = PAGE.read_text("utf-8").partition(MARKER)[0]
    settings = dict.fromkeys([*paper.SETTINGS, *sorted(p.name for p in RESULTS.glob("*/"))])
    return opening + MARKER + "".join(f"\n{setting_section(RESULTS / x)}\n" for x in settings)


def rewrite() -> None:
    PAGE.write_text(current_text(), "utf-8")


if __name__ == "__main__":
    rewrite()
