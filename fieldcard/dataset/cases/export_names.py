"""What a rule's columns are called in its exports, so that they can be read back."""

import re

from fieldcard.dataset.reading.header_units import find_stated_units, split_unit
from fieldcard.rule.units import find_unit, same_unit

_NOT_IN_XML_NAMES = re.compile(r"[^-.\w\u0300-\u036f\u0900-\u0dff]|[\xaa-\xd6]")


def name_in_own_unit(column: str, unit: str) -> str:
    """Return a column's name, but never one that gives another unit than the rule's."""
    stated = (each.text for each in find_stated_units(column) if find_unit(each.text))
    if not find_unit(unit) or all(same_unit(each, unit.replace("Δ", "")) for each in stated):
        return column
    return f"{split_unit(column)[0]} ({unit.replace('Δ', '')})"


def name_question(column: str, unit: str) -> str:
    """Return the name of a column's question in an XLSForm, which must be a name in XML."""
    # XML allows the capitals from À to Ö, but pyxform does not.
    header = re.sub("[À-Ö]", lambda capital: capital[0].lower(), name_in_own_unit(column, unit))
    name = "_".join(_NOT_IN_XML_NAMES.sub(" ", header).split())
    return name if name[:1].isalpha() or name[:1] == "_" else f"_{name}"
