"""What a rule's columns are called in its exports, so that they can be read back."""

import re
from unicodedata import normalize
from zlib import crc32

from fieldcard.dataset.reading.header_units import find_stated_units, split_unit
from fieldcard.dataset.reading.table import drop_accents
from fieldcard.rule.units import find_unit, same_unit


def name_in_own_unit(column: str, unit: str) -> str:
    """Return a column's name, but never one that gives another unit than the rule's."""
    stated = (each.text for each in find_stated_units(column) if find_unit(each.text))
    if not find_unit(unit) or all(same_unit(each, unit.replace("Δ", "")) for each in stated):
        return column
    return f"{split_unit(column)[0]} ({unit.replace('Δ', '')})"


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
