"""Set a tape's words and doses in panels that are as high as the tape, and as long as they need."""

from math import ceil
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.language.words import Words
from fieldcard.render.doses.dose_text import DoseText
from fieldcard.render.doses.drug_words import split_amount
from fieldcard.render.parts.text_size import LEADING, POINT, measure_height, measure_line
from fieldcard.render.tape.wording import Paragraph, Topic

LONGEST = 232  # mm: what a strip holds on the smallest paper
MOST_BANDS = 20  # a longer chart is no use on a tape
MOST_DOSE_PANELS = 6
# As styles/tape.css sets them: a paragraph's type size in pt, and its indent and the space above it in mm.
_STYLES = {
    "title": (15, 0, 0),
    "heading": (9.5, 0, 0.8),
    "entry": (9, 3.5, 0),
    "step": (9, 6, 0.9),
    "example": (9.3, 2.4, 1.6),
    "small": (7, 0, 0),
    "": (9, 0, 0.6),
}
_FRAMES = {"warning": (4.8, 2.4)}  # mm across and down
_CELL_POINTS, _CELL_PADDING, _MARK_HEIGHT = 8.3, 2.4, 4.6  # its 8 pt type is partly bold


class TapePanel(NamedTuple):
    style: str
    width: float  # the least, in mm
    paragraphs: tuple[Paragraph, ...] = ()
    optional: bool = False
    drugs: tuple[int, ...] = ()  # for a part of the dose chart
    bands: tuple[int, ...] = ()
    shares: tuple[str, ...] = ()  # of its width, for each column


def fit_topic(topic: Topic, height: float, allowance: float) -> list[TapePanel]:
    """Set a topic in as few panels as will hold it. Text is taken to be `allowance` times its usual width."""
    across, down = _FRAMES.get(topic.style, (0, 0))

    def fits(paragraphs: list[Paragraph], width: float) -> bool:
        sizes = [(text, *_STYLES[style]) for style, text in paragraphs]
        heights = (
            measure_height(t, pt, (width - across - left) / allowance) + up for t, pt, left, up in sizes
        )
        return sum(heights) + down <= height

    runs: list[list[Paragraph]] = [[]]
    heading: list[Paragraph] = []
    for paragraph in topic.paragraphs:
        if runs[-1] and not fits([*runs[-1], paragraph], LONGEST):
            if runs[-1][-1].style == "heading":
                runs[-1].pop()
            # A list that runs on must say again what it is a list of.
            runs.append(heading * (paragraph.style != "heading"))
        heading = [paragraph] if paragraph.style == "heading" else heading
        runs[-1].append(paragraph)
    widths = [(run, next((w for w in range(56, LONGEST + 1, 4) if fits(run, w)), 0)) for run in runs if run]
    return [TapePanel(topic.style, width, tuple(run), topic.optional) for run, width in widths]


def fit_doses(
    doses: DoseText, words: Words, species: Markup, height: float, allowance: float
) -> list[TapePanel]:
    """Set the chart with a row for each drug, in as few panels as hold it, or in none if it is too big."""
    if len(doses.bands) > MOST_BANDS:
        return []

    def pack(parts: int) -> list[TapePanel]:
        """Divide the bands into so many parts, and give each set of panels as many drugs as it holds."""
        panels: list[TapePanel] = []
        first, count, bands = 0, len(doses.drugs), tuple(range(len(doses.bands)))
        size = ceil(len(bands) / parts)
        runs = [bands[start : start + size] for start in range(0, len(bands), size)]
        while first < count:
            fitted: list[TapePanel] = []
            for drugs in (tuple(range(first, last + 1)) for last in range(first, count)):
                tried = [_fit_table(doses, words, species, (drugs, run), height, allowance) for run in runs]
                if not all(panel.width for panel in tried):
                    break
                fitted = tried
            if not fitted:
                return []
            panels, first = panels + fitted, fitted[0].drugs[-1] + 1
        return panels

    ways = (pack(parts) for parts in range(1, 5))
    return min((way for way in ways if 0 < len(way) <= MOST_DOSE_PANELS), key=len, default=[])


def _fit_table(
    doses: DoseText,
    words: Words,
    species: Markup,
    part: tuple[tuple[int, ...], tuple[int, ...]],
    height: float,
    allowance: float,
) -> TapePanel:
    """Return the narrowest panel that holds these drugs and bands. Its width is 0 if none does."""
    drugs, bands = [doses.drugs[i] for i in part[0]], part[1]
    line = 8 * POINT * LEADING

    def measure(*texts: Markup) -> float:
        return _CELL_PADDING + allowance * max(measure_line(text, _CELL_POINTS) for text in texts)

    def wrap(text: Markup, width: float) -> float:
        return measure_height(text, 8, (width - _CELL_PADDING) / allowance)

    def measure_band(band: int) -> float:
        held = [words.say("dose_maximum") for drug in drugs if drug.at_maximum[band]]
        lines = [line for drug in drugs for line in split_amount(drug.amounts[band])]
        return max(13, measure(doses.bands[band].weights, *lines, *held))

    amounts = list(map(measure_band, bands))
    foods = [measure(food, *(d.withdrawal[i] for d in drugs)) for i, food in enumerate(doses.foods)]
    if foods:  # their heading takes one line
        spare = max(0, measure(words.say("withdrawal")) - sum(foods))
        foods = [width + spare / len(foods) for width in foods]
    facts = [(d.name + " | " + d.strength + " | " + d.route, d.dose) for d in drugs]
    instructions = [Markup(" ").join([d.name + ":", *d.instructions]) for d in drugs if d.instructions]
    heading = species + " " + words.say("dose_strength")
    most = LONGEST - sum(amounts) - sum(foods)
    least = max(measure(doses.weight), min(most, 65, measure(*(line for fact in facts for line in fact))))
    for first in range(int(least), int(most) + 1, 3):
        columns = [first, *amounts, *foods]
        head = wrap(heading, sum(columns)) + _MARK_HEIGHT + line + 1.2
        head += sum(wrap(text, sum(columns) / 1.08) + 0.6 for text in instructions)
        if head + sum(wrap(a, first) + wrap(b, first) + 0.6 for a, b in facts) <= height:
            shares = tuple(f"{100 * width / sum(columns):.2f}%" for width in columns)
            return TapePanel("chart", sum(columns), (Paragraph("", heading),), False, *part, shares)
    return TapePanel("chart", 0)
