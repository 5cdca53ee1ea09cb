"""Read cells as the levels of a category."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from math import inf, isnan

import numpy as np

from fieldcard.dataset.reading.numbers import Numbers, is_missing, read_numbers
from fieldcard.dataset.reading.table import Column, Table, tidy
from fieldcard.rule import Ints, Levels
from fieldcard.rule.digits import plain
from fieldcard.rule.levels import level_key, level_number, level_span, level_text

_MONTH = (
    "(?:jan|ene|fe[bv]|fév|m[aä]r|mrz|a[pbv]r|ma[yi]|ju[nli]|aug|ago|aoû|se[pt]|o[cku]t|nov|d[eéi][czs])"
    "[a-zé]{0,6}\\.?"
)
_DATE = re.compile(
    rf"(?:\d{{4}}-\d\d-\d\d|\d\d?([/.-])\d\d?\1(?:\d\d){{1,2}}|\d{{4}}/\d\d?/\d\d?)(?:[ t]\d\d?:.*)?"
    rf"|\d\d?[-./ ]+{_MONTH}(?:[-/ ]\d{{2,4}})?|{_MONTH}[-/]\d\d?",
    re.IGNORECASE,
)


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def read_levels(
    table: Table, column: Column, known: Iterable[str | float] = (), numbers: Numbers | None = None
) -> Levels:
    """Give all spellings one level. A known level keeps its given spelling, and is never missing."""
    given = {level_key(level): level_text(level) for level in known}
    words = {key for key in given if level_number(key) is None}  # a box may be named 2½
    numbers = numbers or read_numbers(table, column)
    values = np.full(len(column.cells), np.nan)
    values[column.codes] = numbers.values
    numeric = np.isfinite(numbers.values).any() and not numbers.unreadable.any()
    counts = np.bincount(column.codes, minlength=len(column.cells)).tolist()
    signs = "+" in column.cells  # beside "+", a dash is a test result
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    keys: list[str | None] = []
    for cell, value, count in zip(column.cells, values.tolist(), counts, strict=True):
        is_word = isnan(value) or (bool(given) and level_key(str(cell)) in words)
        text = tidy(str(cell)) if is_word else plain(value)
        key = level_key(text) if is_word else text
        real = key in given or (signs and key == "-") or not is_missing(cell, among_numbers=bool(numeric))
        keys.append(key if real and count else None)
        if real and count:
            spellings[key][text] += count
    order = {key: index for index, key in enumerate(sorted(spellings, key=_sort_key))}
    names = tuple(given.get(key) or _choose_spelling(spellings[key]) for key in order)
    codes = np.array([-1 if key is None else order[key] for key in keys], dtype=np.intp)
    return Levels(names, codes[column.codes])


def select_levels(levels: Levels, rows: Ints) -> Levels:
    """Keep only the given rows, and drop the levels that none of them has."""
    used, codes = np.unique(levels.codes[rows], return_inverse=True)
    return Levels(tuple(levels.names[code] for code in used), codes)


def _choose_spelling(spellings: Counter[str]) -> str:
    text = min(spellings, key=lambda spelling: (-spellings[spelling], spelling))
    # A band has one spelling, so that "2–5" and "2 - 5" give the same rule as "2-5".
    return level_key(text) if level_span(text) and not re.search("[a-zA-Z]", text) else text


def _sort_key(key: str) -> tuple[tuple[float, float], list[str]]:
    """Order numbers and bands by size, then words, with "pen 2" before "pen 10"."""
    if span := level_span(key):
        return span, [key]
    return (inf, inf), [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", key)]
