"""Pictures of what the generator attends to, and of what each word it samples is worth."""

import io
import warnings
from collections.abc import Iterable, Sequence

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.patches import Rectangle

_DPI = 100
_ATTENTION_CELL = (0.3, 0.3)  # Width and height in inches.
_VALUE_CELL = (0.078, 0.42)
_MAX_LABEL_LENGTH = 16
# Words past this many are left out, because the picture grows with their square.
_MAX_WORDS = 64
# Words are never formulas, whatever they hold and whatever the user's matplotlibrc says.
_STYLE = {"text.parse_math": False}


@matplotlib.style.context(_STYLE, after_reset=True)
def attention_map(
    source_words: Sequence[str],
    output_words: Sequence[str],
    attention: np.ndarray,
    copy_probability: np.ndarray | None,
) -> np.ndarray:
    """Draws attention [T, S], and beside it any switch's probability of copying [T].

    There is a row for each of the T output words and a column for each of the S source words.
    Padding past those in the arrays is ignored. Returns a uint8 image [H, W, 3].
    """
    source_words, output_words = source_words[:_MAX_WORDS], output_words[:_MAX_WORDS]
    rows, columns = len(output_words), len(source_words)
    figure = Figure()

    weights = _grid(figure, 0, rows, columns, _ATTENTION_CELL)
    _fill(weights, np.asarray(attention)[:rows, :columns], "Blues")
    weights.set_xticks(
        range(columns), map(_label, source_words), rotation=55, ha="left", rotation_mode="anchor"
    )
    weights.set_yticks(range(rows), map(_label, output_words))
    weights.set(xlabel="attention on the source", ylabel="output")
    if copy_probability is None:
        return _render(figure)

    left = max(columns, 1) * _ATTENTION_CELL[0] + 0.3
    switch = _grid(figure, left, rows, 1, (0.55, _ATTENTION_CELL[1]))
    probabilities = np.asarray(copy_probability, float)[:rows]
    _fill(switch, probabilities[:, np.newaxis], "Oranges")
    switch.set_xticks([0], ["p(copy)"])
    for row, probability in enumerate(probabilities):
        _write(switch, row, 0, f"{probability:.2f}", _colour("Oranges", probability))
    return _render(figure)


@matplotlib.style.context(_STYLE, after_reset=True)
def value_map(sentences: Sequence[Sequence[str]], values: Iterable[Sequence[float]]) -> np.ndarray:
    """Draws a row for each sentence, with each word in a cell that shows its Q value.

    Colours span the values that are shown, since the words of a sentence differ by little and a
    user's reward has any scale. Values past a sentence's end are ignored. Returns a uint8 image
    [H, W, 3].
    """
    rows = [
        [(_label(word), float(row[t])) for t, word in enumerate(sentence[:_MAX_WORDS])]
        for sentence, row in zip(sentences, values, strict=True)
    ]
    finite = [value for row in rows for _, value in row if np.isfinite(value)]
    low, high = min(finite, default=0), max(finite, default=1)

    # A column is a character wide: cells that fit their words keep the picture narrow.
    texts = [[(word, f"{value:.3g}") for word, value in row] for row in rows]
    widths = [[max(map(len, lines)) + 1 for lines in row] for row in texts]
    figure = Figure()
    axes = _grid(figure, 0, len(rows), max(map(sum, widths), default=0), _VALUE_CELL)
    axes.set_frame_on(False)
    axes.set_title(f"Q value of each word, from {low:.3g} (red) to {high:.3g} (blue)", loc="left")
    for y, row in enumerate(rows):
        left = -0.5
        for (_, value), lines, width in zip(row, texts[y], widths[y], strict=True):
            colour = _colour("RdYlBu", (value - low) / (high - low) if low < high else 0.5)
            axes.add_artist(Rectangle((left, y - 0.5), width, 1, fc=colour, ec="white", lw=1.5))
            _write(axes, y, left + width / 2, "\n".join(lines), colour)
            left += width
    return _render(figure)


def _label(word: str) -> str:
    word = "".join(character if character.isprintable() else "\ufffd" for character in word)
    return word if len(word) <= _MAX_LABEL_LENGTH else word[: _MAX_LABEL_LENGTH - 1] + "…"


def _colour(scale: str, fraction: float) -> tuple[float, float, float, float]:
    return matplotlib.colormaps[scale](fraction) if np.isfinite(fraction) else (1, 1, 1, 1)


def _grid(figure: Figure, left: float, rows: int, columns: int, cell: tuple[float, float]) -> Axes:
    """Adds axes `left` inches in, with cells of a fixed size centred on (column, row)."""
    rows, columns = max(rows, 1), max(columns, 1)
    width, height = figure.get_size_inches()
    axes = figure.add_axes((left / width, 0, columns * cell[0] / width, rows * cell[1] / height))
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), xticks=[], yticks=[])
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    return axes


def _fill(axes: Axes, grid: np.ndarray, scale: str) -> None:
    if grid.size:
        x, y = (np.arange(count + 1) - 0.5 for count in reversed(grid.shape))
        axes.pcolormesh(x, y, grid, vmin=0, vmax=1, cmap=scale, edgecolors="white", lw=1)


def _write(axes: Axes, row: int, column: float, text: str, background: Sequence[float]) -> None:
    brightness = np.dot(background[:3], (0.3, 0.59, 0.11))
    colour = "black" if brightness > 0.5 else "white"
    axes.text(column, row, text, color=colour, ha="center", va="center", size=9, family="monospace")


def _render(figure: Figure) -> np.ndarray:
    """Returns the pixels of the axes and their labels, however far those reach."""
    png = io.BytesIO()
    with warnings.catch_warnings():
        # A character that the font lacks is drawn as a box; that is no reason to interrupt a run.
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        figure.savefig(png, format="png", dpi=_DPI, bbox_inches="tight")
    png.seek(0)
    return np.round(255 * imread(png)[..., :3]).astype(np.uint8)
