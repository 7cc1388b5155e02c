"""Aligned tables that are also Markdown."""

from collections.abc import Iterable, Sequence


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int) -> str:
    """Lays out `rows` with the first `text_columns` to the left and the rest, figures, right."""
    cells = [[" ".join(str(c).replace("|", r"\|").split()) for c in row] for row in (header, *rows)]
    widths = [max(4, *map(len, column)) for column in zip(*cells, strict=True)]
    columns = [("<" if i < text_columns else ">", width) for i, width in enumerate(widths)]
    cells.insert(1, ["-" * (width - 1) + ("-" if side == "<" else ":") for side, width in columns])
    template = "| " + " | ".join(f"{{:{side}{width}}}" for side, width in columns) + " |"
    return "\n".join(template.format(*row) for row in cells)
