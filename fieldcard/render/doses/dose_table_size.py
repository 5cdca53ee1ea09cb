"""Estimate the size of one table of the dose chart, in ems of its type, as styles/doses.css sets it."""

from typing import NamedTuple, Self

from markupsafe import Markup

from fieldcard.render.doses.drug_words import DrugText, split_amount
from fieldcard.render.parts.text_size import BOLD, count_lines, measure_ems, measure_longest_word

MARK = 2.6
LOWEST_ROW = 1.17
_PADDING = 0.6
_SQUEEZE = 0.3  # of the padding that each column can give up
_LINE = 1.15
_BODY = 1.11  # the size of the captions
_INSET = 1.1  # of an instruction, with its box
_MOST_LINES = 6  # a column wants to be so wide that its route and instructions fill no more than these


class DrugColumn(NamedTuple):
    """The widths of a drug's column include its padding."""

    drug: DrugText
    least: float  # at which no word is broken
    wanted: float  # at which each amount has one line, as has the chart's range, and the instructions few
    amounts: list[float]  # the width of each on one line

    @classmethod
    def of(cls, drug: DrugText) -> Self:
        amounts = [BOLD * measure_ems(amount) for amount in drug.amounts]
        bare = [part for each in drug.amounts for part in split_amount(each)]
        least = max(
            1.08 * measure_longest_word(drug.name, drug.strength),
            BOLD * max(map(measure_ems, bare)),
            measure_longest_word(drug.dose, drug.route, *drug.withdrawal),
            BOLD * measure_longest_word(*drug.instructions) + _INSET,
        )
        running = sum(measure_ems(text) for text in (drug.route, *drug.instructions))
        given = measure_ems(drug.given[drug.given.index("<span") :])
        wanted = max(least, given, *amounts, running / _MOST_LINES)
        return cls(drug, _PADDING + least, _PADDING + wanted, amounts)


class TableSize(NamedTuple):
    widths: list[float]  # of the band's mark, its weights, and each drug
    fits: bool  # a table of one drug always fits, since it cannot be divided
    frame: float  # the height of its head and foot
    rows: list[float]  # the least height of each

    def find_height(self, row: float) -> float:
        return self.frame + sum(max(row, each) for each in self.rows)


def measure_table(
    columns: list[DrugColumn], captions: list[Markup], stub: float, width: float, across: int
) -> TableSize:
    """Size a table of this width, in which `across` sets of these columns stand side by side."""
    room = width / across - MARK - stub
    least, wanted = sum(each.least for each in columns), sum(each.wanted for each in columns)
    if room - least < -_SQUEEZE * len(columns) and len(columns) > 1:
        return TableSize([], False, 0, [])
    if room >= wanted:
        stub += (more := min(2, (room - wanted) / (len(columns) + 1)))
        widths = [each.wanted + (room - wanted - more) / len(columns) for each in columns]
    elif room > least:
        widths = [
            each.least + (each.wanted - each.least) * (room - least) / (wanted - least) for each in columns
        ]
    else:
        widths = [each.least + (room - least) / len(columns) for each in columns]
    sized = list(zip(columns, widths, strict=True))
    heads = zip(*(_count_head_lines(column.drug, each) for column, each in sized), strict=True)
    foods = len(columns[0].drug.withdrawal)
    lines = sum(map(max, heads)) + _BODY * sum(count_lines(text, width / _BODY) for text in captions)
    frame = _LINE * lines + 2.4 + (1.5 * foods + 1.8) * bool(foods)
    rows = [
        LOWEST_ROW * max(1 + (c.amounts[band] > each) + c.drug.at_maximum[band] for c, each in sized)
        for band in range(len(columns[0].amounts))
    ]
    rows = [max(rows[start : start + across]) for start in range(0, len(rows), across)]
    return TableSize([MARK, stub, *widths], True, frame, rows)


def _count_head_lines(drug: DrugText, width: float) -> list[float]:
    """Count the lines of each row that stands above a drug's amounts."""
    inside, width = width - _INSET, width - _PADDING + _SQUEEZE
    return [
        count_lines(drug.name, width / BOLD),
        count_lines(drug.strength, width / BOLD),
        count_lines(drug.route, width),
        count_lines(drug.label, width) + count_lines(drug.given, width)
        if measure_ems(drug.dose) > width
        else 1,
        sum(count_lines(text, inside) + 0.4 for text in drug.instructions),
    ]
