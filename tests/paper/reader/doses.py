"""Read an English dose chart as a person does: by its ruled cells, and the words that stand in each."""

import re
from itertools import pairwise
from typing import NamedTuple

from .counting import require

NUMBER = r"(?:0|[1-9]\d{0,3}|[1-9]\d{0,2}(?: \d{3})+)(?:\.\d*[1-9]|(?<=[1-9])\.\d{3}0)?"
TABLETS = r"(?=[\d¼½¾])([1-9]\d*)?([¼½¾]?) tablets?"
WEIGHTS = re.compile(r"([\d.]+)(?:–([\d.]+))?")
AMOUNT = re.compile(rf"(?:({NUMBER}) mL|{TABLETS})(?:, in (\d+) places)?( Maximum dose)?|No dose")
LABEL_LINE = re.compile(r"Label: (.+)\. This chart: (.+)")
QUARTERS = {"": 0, "¼": 0.25, "½": 0.5, "¾": 0.75}
FOODS = ("Meat", "Milk", "Eggs")
KG = {"kg": 1, "lb": 0.45359237}


class Row(NamedTuple):
    band: int
    first: float
    last: float
    amount: float | None  # None for "No dose"
    unit: str  # "mL" or "tablet", or empty for "No dose"
    sites: int
    at_maximum: bool


class Column(NamedTuple):
    """All that a chart says of one drug."""

    name: str
    strength: str
    route: str  # with its course
    label: str  # "7.5 mg/kg"
    given: str  # "8.3–11 mg/kg"
    exclusions: tuple[str, ...]
    instructions: str  # how to mix it, the most for one place, and its note
    withdrawal: dict[str, str]  # {"Meat": "28 days"}
    weight_unit: str
    rows: list[Row]


class Cell(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def read_chart(pages):
    """Return each drug's column by its name. Every side that has its amounts must say the same of it."""
    chart = {}
    for column in (column for page in pages for column in (*_read_columns(page), *_read_tape_rows(page))):
        earlier = chart.get(column.name, column._replace(rows=[]))
        require(earlier[:-1] == column[:-1], f"two sides differ about {column.name}: {earlier} and {column}")
        chart[column.name] = column._replace(rows=sorted(earlier.rows + column.rows))
    return chart


def read_rows(pages, name):
    return column.rows if (column := read_chart(pages).get(name)) else []


def read_dose(text):
    """Return a text's least and greatest dose for each kg, and "mg", "units", "mL" or "tablet"."""
    span = rf"({NUMBER})(?:–({NUMBER}))?"

    def read_span(first, last):
        return [float(each.replace(" ", "")) for each in (first, last or first)]

    if found := re.fullmatch(rf"{span} (mg|mcg|units)/kg", text):
        low, high = (each / (1000 if found[3] == "mcg" else 1) for each in read_span(found[1], found[2]))
        return low, high, found[3].replace("mcg", "mg")
    require(
        found := re.fullmatch(rf"(?:{span} mL|{TABLETS}) per {span} (kg|lb)", text), f'"{text}" is no dose'
    )
    least, most = read_span(found[1], found[2]) if found[1] else [int(found[3] or 0) + QUARTERS[found[4]]] * 2
    lightest, heaviest = (each * KG[found[7]] for each in read_span(found[5], found[6]))
    return least / heaviest, most / lightest, "mL" if found[1] else "tablet"


def _find_cells(page, edge):
    """Return the cells that have a rule along this edge. A rule is the gap between two frames."""
    side, outwards = Cell._fields.index(edge), -1 if edge == "left" else 1
    known = []

    def snap(place):
        """Give an edge that cells share the very same number in each."""
        known.append(next((each for each in known if abs(each - place) < 0.03), place))
        return known[-1]

    cells = {
        outer
        for inner, outer in pairwise(page.frames)
        if all(abs(a - b) < 0.4 for a, b in zip(inner, outer, strict=True))
        if outwards * (outer[side] - inner[side]) > 0.1
    }
    return sorted({Cell(*map(snap, cell)) for cell in sorted(cells)})


def _find_runs(page, cell):
    return [r for r in page.runs if cell.left < r.x < cell.right and cell.top < r.y < cell.bottom]


def _join(runs):
    text = runs[0].spaced if runs else ""
    for last, run in pairwise(runs):
        is_same_line = abs(run.baseline - last.baseline) < 1
        touches = -1 < run.left - last.right < 0.45 if is_same_line else bool(re.search(r"\w-$", last.spaced))
        text += ("" if touches else " ") + run.spaced
    return " ".join(text.split())


def _read_row(band, weights, amount):
    require(found := AMOUNT.fullmatch(amount), f'"{amount}" is not how an amount is written')
    require(span := WEIGHTS.fullmatch(weights), f'"{weights}" is not a band\'s weights')
    size = float(found[1]) if found[1] else int(found[2] or 0) + QUARTERS[found[3] or ""]
    unit = "mL" if found[1] else "tablet" if size else ""
    ends = float(span[1]), float(span[2] or span[1])
    return Row(int(band), *ends, size or None, unit, int(found[4] or 1), bool(found[5]))


def _read_instructions(runs, lead=""):
    """Exclusions are bold. On a tape, the drug's name leads them and a bar follows."""
    excluded = _join([run for run in runs if run.bold]).removeprefix(lead).strip().removeprefix("Not for: ")
    others = _join([run for run in runs if not run.bold]).removeprefix("|").strip()
    return tuple(filter(None, excluded.split("; "))), others


def _read_columns(page):
    cells = _find_cells(page, "left")
    texts = [_join(_find_runs(page, cell)) for cell in cells]
    starts = [index - 3 for index, text in enumerate(texts) if LABEL_LINE.fullmatch(text)]
    for start, end in pairwise([*starts, len(cells)]):
        head, instructions, rows, withdrawal = cells[start + 3], [], [], {}
        for cell, text in zip(cells[start + 4 : end], texts[start + 4 : end], strict=True):
            if (cell.left, cell.right) != (head.left, head.right):
                break
            before = _find_runs(page, cell._replace(left=0, right=cell.left))
            if marks := [run for run in before if run.drawn]:
                mark = max(marks, key=lambda run: run.x)
                weights = min((run for run in before if run.x > mark.x), key=lambda run: run.x)
                rows.append(_read_row(mark.text, weights.text, text))
            elif not rows:
                instructions = _find_runs(page, cell)
            elif food := next((run.text for run in before if run.text in FOODS), None):
                withdrawal[food] = text
        stub = cells[start]._replace(left=0, right=head.left, bottom=cells[start + 4].bottom)
        unit = re.findall(r"\((kg|lb)\)", _join(_find_runs(page, stub)))
        require(rows and unit, f"{texts[start]} has no bands, or their weights have no unit")
        label = LABEL_LINE.fullmatch(texts[start + 3]).groups()
        yield Column(
            *texts[start : start + 3], *label, *_read_instructions(instructions), withdrawal, unit[0], rows
        )


def _read_tape_rows(page):
    """On a tape a drug has a row, under its instructions, and the bands run across."""
    cells = _find_cells(page, "bottom")

    def read_across(first):
        row = [first]
        while after := [c for c in cells if c[1::2] == first[1::2] and abs(c.left - row[-1].right) < 0.05]:
            row.append(after[0])
        return row[1:]

    for above, cell in pairwise(cells):
        text = _join(_find_runs(page, cell))
        if not (found := re.fullmatch(rf"(.+?) \| (.+?) \| (.+) {LABEL_LINE.pattern}", text)):
            continue
        heads = (c for c in reversed(cells) if c.left == cell.left and c.top < cell.top)
        head = next(c for c in heads if re.search(r"\((kg|lb)\)$", _join(_find_runs(page, c))))
        across, rows, withdrawal = read_across(cell), [], {}
        for heading, entry in zip(read_across(head), across, strict=True):
            over, under = (_join(_find_runs(page, each)) for each in (heading, entry))
            if over in FOODS:
                withdrawal[over] = under
            else:
                (mark,) = _find_runs(page, heading._replace(top=heading.top - 4.6, bottom=heading.top))
                rows.append(_read_row(mark.text, over, under))
        between = _find_runs(page, Cell(cell.left, above.bottom, across[-1].right, cell.top))
        unit = _join(_find_runs(page, head))[-3:-1]
        yield Column(*found.groups(), *_read_instructions(between, found[1] + ":"), withdrawal, unit, rows)
