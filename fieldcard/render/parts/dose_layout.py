"""Fit the dose chart to a page: its tables, its columns, the size of its type and the height of its rows."""

from itertools import combinations, pairwise
from math import ceil
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.render.parts.drug_words import DrugText
from fieldcard.render.parts.text_width import measure_longest_word

POINT = 25.4 / 72  # mm
# In ems of the chart's type, as styles/doses.css sets them.
_PADDING = 0.6
_SQUEEZE = 0.4  # of the padding that each column gives up, before the drugs take another table
_MARK = 2.6
_LOWEST_ROW = 1.17
_HIGHEST_ROW = 3.3
_EASY_ROW = 1.6  # where the chart takes several sides anyway
_SHORT_TABLE = 14  # a table with fewer rows than this fits on any side
_FULL_TABLE = 22  # one with more fits on no pocket card's side
_MOST_LINES = 6  # a column is widened until its route and instructions would fill no more than these


class ChartBlock(NamedTuple):
    """One table of the chart: some of its drugs, and rows of the bands that stand side by side."""

    drugs: list[DrugText]
    rows: list[list[int]]
    widths: list[str]  # of the band's mark, its weights, and each drug
    columns: int
    together: bool  # it stays on one side


class ChartRow(NamedTuple):
    style: str
    mark_size: tuple[float, float]


class ChartLayout(NamedTuple):
    blocks: list[ChartBlock]
    em: float  # mm
    facts_size: float  # pt, of a sheet's strengths and routes; at most one em, so they fit their columns
    flowing_height: float  # mm, of all its rows together, where they cannot stretch

    @property
    def room(self) -> tuple[float, float]:
        """The least and greatest height of all its rows together, in mm."""
        rows = sum(len(block.rows) for block in self.blocks)
        return rows * _LOWEST_ROW * self.em, rows * _HIGHEST_ROW * self.em

    def row(self, height: float) -> ChartRow:
        """Size one row, so that all of them take as near this height in mm as they can."""
        least, most = self.room
        ems = _LOWEST_ROW * min(max(height, least), most) / least
        mark_size = (_MARK - 0.2) * self.em, (ems - 0.07 - 0.25 * (ems - _LOWEST_ROW)) * self.em
        sizes = (
            f"font-size:{self.em / POINT:.2f}pt;--facts:{self.facts_size:.2f}pt;--row:{ems * self.em:.2f}mm"
        )
        return ChartRow(sizes, mark_size)


def arrange_chart(
    drugs: list[DrugText], weights: list[Markup], width: float, height: float, least: float, most: float
) -> ChartLayout:
    """Set the chart in this width in mm, in type from `least` to `most` pt, with rows that suit `height`.

    Drugs that do not fit side by side get another table. Long charts of narrow rows go in several columns.
    """
    stub = _PADDING + max(measure_longest_word(*weights), 3.6)
    room = width / (least * POINT)  # in ems, at the least size
    needs = [_measure_column(drug, room - _MARK - stub) for drug in drugs]
    groups = _group_columns(needs, room - _MARK - stub)
    widest = _MARK + stub + max(sum(needs[group]) for group in groups)
    lowest = len(groups) * _LOWEST_ROW * least * POINT
    across = max(1, min(int(room / widest), ceil(len(weights) * lowest / max(height, lowest))))
    down = ceil(len(weights) / across)
    across = ceil(len(weights) / down)
    em = max(least * POINT, min(most * POINT, width / across / widest, height / len(groups) / down / 1.5))
    # Bands that run down the columns must stay on one side, or each side has a gap in its weights,
    # and a weight in the gap would get the lighter band's dose. So a long table runs along its rows.
    together = down < _SHORT_TABLE or (across > 1 and down * _LOWEST_ROW * em <= height)
    bands, blocks = list(range(len(weights))), []
    rows = [bands[row::down] if together else bands[row * across :][:across] for row in range(down)]
    for group in groups:
        wanted = [stub, *needs[group]]
        spare = (width / em / across - _MARK - sum(wanted)) / len(wanted)
        # A word that is too long for any column is broken, and takes no room from the weights.
        ems = (
            [need + spare for need in wanted]
            if spare > -_SQUEEZE
            else [stub, *wanted[1:-1], wanted[-1] + spare * len(wanted)]
        )
        widths = [f"{each * em:.2f}mm" for each in (_MARK, *ems)]
        stays = together or (bool(blocks) and across == 1 and down <= _FULL_TABLE)
        blocks.append(ChartBlock(drugs[group], rows, widths, across * len(widths), stays))
    flowing_height = len(groups) * min(down * _EASY_ROW * em, 0.7 * height)
    return ChartLayout(blocks, em, min(em / POINT, 1.22 * least), flowing_height)


def _measure_column(drug: DrugText, room: float) -> float:
    """Return the width in ems that keeps a drug's words whole, and its instructions to a few lines."""
    sentences = [drug.route, *drug.instructions]
    running = sum(measure_longest_word(_join_words(text)) for text in sentences)
    return _PADDING + max(
        1.08 * measure_longest_word(drug.name, *map(_join_words, drug.amounts)),
        1.05 * measure_longest_word(drug.strength),
        measure_longest_word(drug.dose, drug.route, *drug.withdrawal),
        1.2 * measure_longest_word(*drug.instructions) + 0.9,
        min(1.1 * running / _MOST_LINES, room - _PADDING),
    )


def _join_words(text: Markup) -> Markup:
    return Markup.escape(text.striptags().replace(" ", "\xa0"))


def _group_columns(needs: list[float], room: float) -> list[slice]:
    """Share the columns, in order, among as few tables as hold them, and as evenly as can be."""

    def measure(groups: list[slice]) -> list[float]:
        """Return the widths, widest first. A lone column cannot be divided, so it always fits."""
        widths = (sum(needs[g]) - _SQUEEZE * len(needs[g]) for g in groups if len(needs[g]) > 1)
        return sorted(widths, reverse=True) or [0]

    for count in range(len(needs)):
        ways = (
            [slice(*ends) for ends in pairwise((0, *cuts, len(needs)))]
            for cuts in combinations(range(1, len(needs)), count)
        )
        if measure(groups := min(ways, key=measure))[0] <= room:
            break
    return groups
