"""Find the header among titles, notes and rows of units."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import chain, repeat, zip_longest
from string import digits

from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.reading.header_words import SIZE, WEIGHT, split_words
from fieldcard.dataset.reading.numbers import is_missing, is_number
from fieldcard.dataset.reading.table import Cell, cell_text, header_key
from fieldcard.rule.units import find_unit, known_unit

Rows = Sequence[Sequence[Cell]]
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£]|units?|years?|yrs?|months?|weeks?|days?|hours?|mins?|s|bpm|ml|l", re.I
)


def count_named(row: Sequence[Cell], wanted: Collection[str]) -> int:
    names = {header_key(split_unit(cell_text(cell))[0]) for cell in row} if wanted else set()
    return sum(header_key(split_unit(name)[0]) in names for name in wanted)


def find_header_row(rows: Rows, wanted: Collection[str]) -> int:
    """Find the first row that names the most wanted columns, or else has the most words over numbers."""
    filled = [_find_columns([row], cell_text) for row in rows]
    used = _find_columns([row for row in rows if any(map(is_number, row))], cell_text)

    def score(index: int) -> tuple[int, int, bool]:
        cells = [rows[index][i] for i in filled[index] if i in used or not used]
        words = sum(
            not (is_number(cell) or is_missing(cell) or cell_text(cell).endswith(":")) for cell in cells
        )
        return count_named(rows[index], wanted), words, any(filled[index + 1 : index + 2])

    # No header comes after a full row of data.
    data = (
        i for i, row in enumerate(rows) if len(used) > 2 and filled[i] >= used and any(map(is_number, row))
    )
    return max(range(next(data, len(rows) - 1) + 1), key=score)


def read_headers(rows: Rows, first: int, wanted: Collection[str]) -> tuple[list[str], int]:
    """Return one header for each column, even from stacked rows, and the index of the row after them."""
    headers, end = list(map(cell_text, rows[first])), first + 1
    numeric, filled = _find_columns(rows[end:], is_number), _find_columns(rows[end:], cell_text)
    for above in reversed(rows[max(first - 2, 0) : first]):
        stacked = _stack(above, headers, wanted)
        fills_gaps = len(_find_gaps(stacked, filled)) < len(_find_gaps(headers, filled))
        is_title = not any(map(cell_text, above[1:]))  # its one cell stands at the start of the row
        completes = fills_gaps and not is_title and not any(map(is_number, above))
        with_units = list(map(_inherit_unit, chain(_spread(above), repeat("")), headers))
        if completes or count_named(stacked, wanted) > count_named(headers, wanted):
            headers = stacked
        elif with_units == headers:
            break
        elif not is_title:
            headers = with_units
    while end < len(rows) and _continues_header(headers, rows[end], numeric, wanted):
        headers, end = _stack(headers, rows[end], wanted), end + 1
    return headers, end


def find_units(rows: Rows, first: int, end: int) -> tuple[dict[int, str], int]:
    """Return the units that stand over or under the header, by column, and the index of the next row."""
    units: dict[int, str] = {}
    for words in map(_list_words, rows[:first]):
        if not any(is_number(word) or word.endswith(":") for word in words.values()):
            known = {i: word for i, word in words.items() if find_unit(word)}
            # In a row that is mostly units, the other words are units too.
            units |= words if len(known) > max(1, len(words) / 2) else known
    below = next((i for i in range(end, len(rows)) if any(map(cell_text, rows[i]))), None)
    if below and not any(map(is_number, rows[below])):
        numeric = _find_columns(rows[below + 1 :], is_number)
        over_numbers = (cell for i, cell in enumerate(rows[below]) if i in numeric)
        if any(_is_unit(cell_text(cell)) for cell in over_numbers if not is_missing(cell)):
            return units | _list_words(rows[below]), below + 1
    return units, end


def _list_words(row: Sequence[Cell]) -> dict[int, str]:
    return {i: text for i, cell in enumerate(row) if (text := cell_text(cell).strip("()[] "))}


def _find_columns(rows: Rows, test: Callable[[Cell], object]) -> set[int]:
    return {i for row in rows for i, cell in enumerate(row) if test(cell)}


def _is_unit(word: str) -> bool:
    return bool(known_unit(word) or _UNIT.fullmatch(word))


def _find_gaps(headers: Sequence[str], columns: set[int]) -> set[int]:
    """Return those of the columns that have no header of their own."""
    counts = Counter(headers)
    return {i for i in columns if i >= len(headers) or not headers[i] or counts[headers[i]] > 1}


def _continues_header(
    headers: Sequence[str], row: Sequence[Cell], numeric: set[int], wanted: Collection[str]
) -> bool:
    """Tell whether the row names a column of numbers that has no name yet, or completes the names of all."""
    if any(map(is_number, row)):
        return False
    texts = {i: cell_text(cell) for i, cell in enumerate(row) if i in numeric and not is_missing(cell)}
    words = {i: text for i, text in texts.items() if text[0] not in digits}
    names = {word for word in words.values() if not _is_unit(word)}
    complete = bool(wanted) and count_named(headers, wanted) == len(wanted)
    return bool(_find_gaps(headers, set(words))) or (len(names) == len(numeric) > 1 and not complete)


def _spread(row: Sequence[Cell]) -> list[str]:
    """Carry each cell over the empty ones to its right, as it would be shown if it were merged."""
    texts: list[str] = []
    for cell in [*row, *[""] * 20]:
        texts.append(cell_text(cell) or (texts[-1] if texts else ""))
    return texts


def _stack(upper: Sequence[Cell], lower: Sequence[Cell], wanted: Collection[str]) -> list[str]:
    """Make one header of two. A heading over several columns is dropped, unless they need it."""
    pairs = [(cell_text(top), cell_text(own)) for top, own in zip_longest(upper, lower, fillvalue="")]
    groups = _spread([top for top, _ in pairs])
    group_sizes = Counter(group for group, (_, own) in zip(groups, pairs, strict=False) if own)
    counts = Counter(own for _, own in pairs)
    headers = []
    for group, (top, own) in zip(groups, pairs, strict=False):
        name, alone = split_unit(group)[0], group_sizes[group] == 1
        if not own or not group or own == top:
            headers.append(own or top)
        elif _is_unit(own) and not count_named([own], wanted):
            headers.append(f"{name} ({own.strip('()[] ')})")
        elif counts[own] == 1 and count_named([own], wanted):
            headers.append(_inherit_unit(group, own))
        elif alone and count_named([top], wanted):
            headers.append(top)
        elif alone or counts[own] > 1 or (_names_quantity(group) and not _names_quantity(own)):
            headers.append(_inherit_unit(group, f"{name} {own}"))
        else:
            headers.append(_inherit_unit(group, own))
    return headers


def _names_quantity(header: str) -> bool:
    return any(kind.search(split_words(header)) for kind in (WEIGHT, SIZE))


def _inherit_unit(group: str, header: str) -> str:
    """Pass the unit of a heading such as "Body measurements (cm)" to a size or weight under it."""
    unit = known_unit(split_unit(group)[1])
    kind = unit and {"length": SIZE, "mass": WEIGHT}.get(unit.quantity)
    fits = kind and kind.search(split_words(header)) and not split_unit(header)[1]
    return f"{header} ({split_unit(group)[1]})" if fits else header
