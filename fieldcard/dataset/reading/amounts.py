"""Read what is written beside a tape or a scale: fractions such as 23 1/2, and amounts such as 5 ft 3 in."""

import re
import unicodedata
from collections.abc import Sequence
from math import nan

from fieldcard.dataset.reading.table import Cell, tidy
from fieldcard.rule.units import convert, find_unit

_VULGAR = re.compile("[¼-¾⅐-⅞]")
_MARKS = str.maketrans({"⁄": "/", "’": "'", "′": "'", "″": '"', "”": '"'})
# A bare 3/4 may be a date, so it is a fraction only as one character, or before a unit.
_NUMBER = r"(?:\d+[ -])?\d\d?/\d\d?|\d+(?:[.,]\d+)?"
_UNIT = r"""[^\W\d_]+|''|['"]"""
_AMOUNT = re.compile(rf"(?:(\d+) ?({_UNIT})\.?[ ,-]*)?({_NUMBER}) ?({_UNIT})?\.?")
_FRACTION = re.compile(r"(?:(\d+)([ -]))?(\d+)/(\d+)")
_BARE = re.compile(r"\W*\d(?:[\d.,' ]*\d)?\s*")
_DENOMINATORS = (2, 3, 4, 8, 10, 16, 32)
# The units that are written together, and the one that a column of them is read in.
_PAIRS = {
    ("lb", "oz"): "lb",
    ("ft", "in"): "in",
    ("kg", "g"): "kg",
    ("m", "cm"): "cm",
    ("years", "months"): "years",
    ("weeks", "days"): "weeks",
    ("hours", "minutes"): "minutes",
    ("minutes", "seconds"): "minutes",
}
_EITHER_ALONE = ({"lb", "oz"}, {"ft", "in"})  # among pounds and ounces, "12 oz" is 0 lb 12 oz
_SAMPLE = 100  # different cells


def parse_amount(text: str, unit: str) -> float:
    """Return a cell's value in its column's unit, or NaN. A cell in some other unit is not converted."""
    if not (parts := _split_amount(text)) or any(re.search(r"[.,]\d{3}$", number) for number, _ in parts):
        return nan
    if not parts[0][1]:
        return _parse_fraction(parts[0][0]) if re.search("[ -]", parts[0][0]) else nan
    own, written = (found.symbol if (found := find_unit(unit)) else ""), {symbol for _, symbol in parts}
    if own not in written and {own, *written} not in _EITHER_ALONE:
        return nan
    first, *rest = (convert(_parse_fraction(number), symbol, own) for number, symbol in parts)
    if rest and not rest[0] < convert(1 - 1e-9, parts[0][1], own):  # such as 38 lb 20 oz
        return nan
    return round(first + sum(rest), 10)


def find_cell_unit(cells: Sequence[Cell]) -> str:
    """Return the unit that these cells state. Return nothing if they differ, or if any is a bare number."""
    written: set[str] = set()
    for index, cell in enumerate(cells):
        is_bare = not isinstance(cell, str) or _BARE.fullmatch(cell)
        symbols = [""] if is_bare else [symbol for _, symbol in _split_amount(str(cell))]
        if "" in symbols or (index > _SAMPLE and not written):
            return ""
        written.update(symbols)
    if written == {"ft"} and any(str(cell).rstrip().endswith(("'", "’")) for cell in cells):
        return ""  # a lone ' is often a slip for "
    return written.pop() if len(written) == 1 else next((u for p, u in _PAIRS.items() if {*p} == written), "")


def _split_amount(text: str) -> list[tuple[str, str]]:
    """List each number with its unit's symbol, which is empty for a bare number. Other text has none."""
    if len(text) > 60 or text[:1].isalpha():
        return []
    text = tidy(_VULGAR.sub(lambda char: " " + unicodedata.normalize("NFKC", char[0]), text))
    text = ("0 " + text if re.fullmatch(r"\d⁄\d+", text) else text).translate(_MARKS).removeprefix("'")
    if not (match := _AMOUNT.fullmatch(text)):
        return []
    if not match[4]:
        return [] if match[1] else [(match[3], "")]
    units = [find_unit("ft" if name == "'" else name) for name in (match[2], match[4]) if name]
    symbols = tuple(unit.symbol if unit else "" for unit in units)
    if not all(symbols) or (match[1] and symbols not in _PAIRS):
        return []
    return list(zip(filter(None, (match[1], match[3])), symbols, strict=True))


def _parse_fraction(text: str) -> float:
    if not (match := _FRACTION.fullmatch(text)):
        return float(text.replace(",", "."))
    whole, top, bottom = int(match[1] or 0), int(match[3]), int(match[4])
    is_span = match[2] == "-" and whole <= bottom  # such as a score of 2-3/4
    is_padded = match[3][0] == "0" or match[4][0] == "0"  # as a date is
    is_usual = top < bottom and bottom in _DENOMINATORS
    return whole + top / bottom if is_usual and not (is_span or is_padded) else nan
