"""Name a rule's columns and levels in its exports, so that they can be read back."""

import re
from collections import Counter
from collections.abc import Iterable
from unicodedata import normalize
from zlib import crc32

from fieldcard.dataset.reading.header_units import find_stated_units, split_unit
from fieldcard.dataset.reading.header_words import drop_accents
from fieldcard.dataset.reading.numbers import is_missing
from fieldcard.dataset.reading.table import Table, cell_text
from fieldcard.rule import Adjustment, Group
from fieldcard.rule.digits import plain
from fieldcard.rule.levels import level_key, level_span
from fieldcard.rule.units import find_unit, same_unit

LEVEL_ROW = "level_{}"  # a form's record keeps here the level that its nth choice stands for
VERSION_ROW = "version"  # a record keeps here the code of the card that it was made with
SPECIES_ROW = "species_name"  # a programme's record keeps here a name that is the same in every language
_PLAIN_NAME = re.compile(r"[-.\w]+", re.ASCII)
_SIGN_WORDS = {"<=": "up_to", ">=": "from", "<": "under", ">": "over", "+": "plus", "%": "percent"}


def name_in_own_unit(column: str, unit: str) -> str:
    """Return a column's name, but never one that gives another unit than the rule's."""
    stated = (each.text for each in find_stated_units(column) if find_unit(each.text))
    if not find_unit(unit) or all(same_unit(each, unit.replace("Δ", "")) for each in stated):
        return column
    return f"{split_unit(column)[0]} ({unit.replace('Δ', '')})"


def name_with_unit(column: str, unit: str) -> str:
    """Return a header that states the column's unit, for a file that may hold several cards' records."""
    name = name_in_own_unit(column, unit)
    is_stated = any(each.certain or find_unit(each.text) for each in find_stated_units(name))
    return name if is_stated or not find_unit(unit) else f"{name} ({unit.replace('Δ', '')})"


def name_box(row: Adjustment, group: Group) -> str:
    """Name a tick box in no language, as "1.5 / 2" or "3–9"."""
    low, high = group.low or 0, group.high or 0
    if group.levels or (row.whole and high - low == 1):
        return " / ".join(group.levels) or plain(low)
    return f"{plain(low)}–{plain(high - 1) if row.whole else '<' + plain(high)}"


def name_question(column: str, unit: str) -> str:
    """Return the name of a column's question in an XLSForm.

    JavaRosa cannot read a name in Arabic or Hindi, so a word that is not in ASCII becomes a code.
    """
    header = name_in_own_unit(column, unit)
    bare, stated = split_unit(header)
    header = bare if "/" in stated else header  # "mg_dL" would be read back as two units
    words = re.findall(r"[-.\w\u0900-\u0dff]+", drop_accents(normalize("NFKC", header)))
    name = "_".join(word if word.isascii() else f"x{crc32(word.encode()) % 0x10000:04x}" for word in words)
    return name if name[:1].isalpha() or name[:1] == "_" else f"_{name}"


def name_species_prefix(species: str) -> str:
    """Return what the names of a species' rows start with, in a programme's XLSForm."""
    return name_question(species, "") + "_"


def name_choices(levels: Iterable[str]) -> dict[str, str]:
    """Give each level a name of its own for an XLSForm, in ASCII letters, digits, "_", "-" and ".".

    A level that is such a name keeps it. No other's name may pass for another level, a number or a blank.
    """
    names = {level: _simplify(level) for level in levels}
    uses = Counter(key for level, name in names.items() for key in {level_key(level), level_key(name)})

    def is_clear(level: str, name: str) -> bool:
        is_misread = uses[level_key(name)] > 1 or level_span(name) or is_missing(name)
        return level_key(name) == level_key(level) or not is_misread

    return {level: name if is_clear(level, name) else _add_code(level) for level, name in names.items()}


def find_choice_levels(table: Table, header: str, levels: Iterable[str] = ()) -> dict[str, str]:
    """Return the level that each choice's name in a form's download stands for, where the two differ.

    The download's own record of its levels is used, and so are any `levels` that are known from a card.
    """
    column = table.require(header)
    names = name_choices(levels)
    for other in table.columns:
        if re.fullmatch(LEVEL_ROW.format(r"\d+_*"), other.header):
            pairs = set(zip(other.codes.tolist(), column.codes.tolist(), strict=True))
            seen = {(cell_text(other.cells[a]), cell_text(column.cells[b])) for a, b in pairs}
            named = (pair for pair in seen if all(pair))
            names |= {level: name for level, name in named if name in (_simplify(level), _add_code(level))}
    texts, own = set(map(cell_text, column.cells)), set(map(level_key, names))
    return {
        name: level for level, name in sorted(names.items()) if name in texts and level_key(name) not in own
    }


def _add_code(level: str) -> str:
    return f"{_simplify(level)}_x{crc32(level_key(level).encode()):08x}".lstrip("_")


def _simplify(level: str) -> str:
    if _PLAIN_NAME.fullmatch(level):
        return level
    text = level_key(level) if level_span(level) else drop_accents(normalize("NFKC", level))
    text = re.sub(r"[<>]=?(?= ?-?\d)|[+%]", lambda sign: f" {_SIGN_WORDS[sign[0]]} ", text)
    return "_".join(_PLAIN_NAME.findall(text))
