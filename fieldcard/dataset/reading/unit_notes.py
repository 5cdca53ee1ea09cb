"""Find the units that a file states away from its headers: in a title, a footnote or a sheet's name."""

import re
from collections.abc import Iterable, Iterator, Sequence

from fieldcard.dataset.reading.header_units import find_stated_units
from fieldcard.dataset.reading.header_words import AGE, SIZE, WEIGHT, split_words
from fieldcard.dataset.reading.table import UnitNote, clip_text
from fieldcard.rule.units import find_unit

_CLAUSE_END = re.compile(r"[,;]|\. | (?:and|et|und|y|&) ", re.I)
_AMOUNT = re.compile(r"(?<!nearest )(?<![\d.])\d{1,3}(?:\.\d+)?[ -]?[^\W\d]+", re.I)  # as in "over 20 kg"
_BEFORE_UNIT = r"(?:\b(?:in|en|em|w|в|kwa) |[:=/] ?)"


def find_units_in_lines(lines: Iterable[str], headers: Sequence[str]) -> Iterator[UnitNote]:
    """Find statements such as "All weights in lb". One that names no column may be about any."""
    quantities = [h for h in headers if any(kind.search(split_words(h)) for kind in (WEIGHT, SIZE, AGE))]
    for line in lines:
        subject: set[str] = set()  # it gathers "girth" and "length" in "Girth and length in mm"
        for clause in _CLAUSE_END.split(line[:500]):
            subject |= _list_stems(clause)
            if units := list(_find_units_in_clause(clause.strip(" ."))):
                named = tuple(header for header in quantities if subject & _list_stems(header))
                yield from (UnitNote(unit, f'the note "{clip_text(line)}"', named) for unit in units)
                subject = set()


def _find_units_in_clause(clause: str) -> Iterator[str]:
    for text, certain in find_stated_units(_AMOUNT.sub(" ", clause)):
        if unit := find_unit(text):
            # "Foot rot survey", "Pen G" and "Market days" state no unit.
            introduced = certain or re.search(_BEFORE_UNIT + re.escape(text), clause, re.I)
            stands_out = clause.endswith(text) or text.casefold().removesuffix("s") == unit.symbol
            if introduced or (stands_out and len(text) > 1 and unit.quantity != "time"):
                yield text


def _list_stems(text: str) -> set[str]:
    """List the words that can single out a column. "Weights" is about every weight, under any header."""
    words = {word.removesuffix("s") for word in split_words(text).split() if not WEIGHT.search(word)}
    return {word for word in words if len(word) > 2} - {"all", "the", "body", "live"}
