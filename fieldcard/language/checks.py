"""What makes a translation unsafe to print."""

import re
import unicodedata
from decimal import Decimal

from fieldcard.language.plurals import Plurals, fill_unneeded
from fieldcard.language.po import PoEntry
from fieldcard.language.review import is_order_checked, order_mark
from fieldcard.rule.units import known_unit

_BRACES = re.compile(r"\{[^{}]*\}")
_NUMBER = re.compile(r"((?<![^\s(])[-−])?(\d{1,3}(?:[ \xa0\u202f]\d{3}(?!\d))+|\d+)((?:[.,٫٬]\d+)*)")
# Control characters, the two that reverse digits, and what a wrong encoding leaves in place of letters.
_DAMAGE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e\ufffd]|\?\?")


def find_translation_problem(entry: PoEntry, plurals: Plurals, source_mark: str, mark: str) -> str | None:
    """What is wrong, and its cure. The marks are the decimal marks of the source and the translation."""
    counts = ((),) if entry.plural is None else plurals.counts
    forms = fill_unneeded(entry, plurals).forms
    if len(forms) != len(counts) or not all(form.strip() for form in forms):
        return f"needs {len(counts)} plural forms, as the header's Plural-Forms says. Fill in each of them."
    source = entry.plural or entry.source
    for text, its_counts in zip(forms, counts, strict=True):
        wanted, found = set(_BRACES.findall(source)), set(_BRACES.findall(text))
        stated, given = read_numbers_in(source, source_mark), read_numbers_in(text, mark)
        if entry.plural and len(its_counts) < 2 and "{count}" not in found:
            # A form for a single count may spell it out: "one strip", or "1 strip".
            wanted.discard("{count}")
            given = [n for n in given if n in stated or n not in (its_counts or (0,))]
        if wanted != found:
            return (
                f"has a changed placeholder: {_listed(found)}, where the source has {_listed(wanted)}. "
                "Copy each one exactly, with its braces."
            )
        if sorted(stated) != sorted(given):
            return (
                f"has a number that differs: {_listed(given)}, where the source has {_listed(stated)}. "
                "Keep the source's numbers, in digits, and add none."
            )
        # The product's own "9 in 10" is turned round in many languages, and can be read only one way.
        own_share = "9 in 10" in source and stated == [9, 10]
        if stated != given and not (own_share or is_order_checked(entry)):
            return (
                f"has its numbers in another order: {_listed(given)}, where the source has "
                f"{_listed(stated)}. "
                "Put them in the source's order. Or check that each is with the right words, and then give "
                f'the entry the comment "{order_mark(entry)}", or write yes under "Order checked" in the '
                "spreadsheet."
            )
        if (damage := _DAMAGE.search(text)) and damage[0] not in source:
            return f"has a damaged or hidden character, {damage[0]!r}. Type the text again."
        if (unit := known_unit(source)) and (other := known_unit(text)) and other != unit:
            return f'is translated as another unit, "{text}". Keep the unit, or print with --units.'
    return None


def read_numbers_in(text: str, mark: str) -> list[Decimal]:
    """The text's values in order, in any script's digits, as a reader with this decimal mark takes them."""
    text = _BRACES.sub("_", text)
    found = [
        (place, Decimal(unicodedata.numeric(char)).quantize(Decimal("0.001")))
        for place, char in enumerate(text)
        if unicodedata.category(char) in ("No", "Nl")  # such as ½, ³ and Ethiopic ፲
    ]
    for match in _NUMBER.finditer(text):
        minus, whole, rest = match.groups()
        digits, further = "".join(whole.split()), []
        for separator, group in re.findall(r"(\D)(\d+)", rest):
            thousands = len(group) == 3 and separator not in (mark, "٫") and Decimal(digits) != 0
            if "." in digits:  # a list or a date, not one number
                further.append(group)
            else:
                digits += group if thousands else f".{group}"
        found += [(match.start(), Decimal(each)) for each in (f"-{digits}" if minus else digits, *further)]
    return [value for _, value in sorted(found, key=lambda pair: pair[0])]


def _listed(items: set[str] | list[Decimal]) -> str:
    texts = sorted(items) if isinstance(items, set) else [f"{value.normalize():f}" for value in items]
    return " and ".join(texts) or "none"
