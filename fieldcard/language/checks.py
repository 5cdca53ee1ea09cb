"""What makes a translation unsafe to print."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal

from fieldcard.language.plurals import Plurals
from fieldcard.language.po import Entry
from fieldcard.rule.units import known_unit

_BRACES = re.compile(r"\{[^{}]*\}")
_NUMBER = re.compile(r"((?<![^\s(])[-−])?(\d{1,3}(?:[ \xa0\u202f]\d{3}(?!\d))+|\d+)((?:[.,٫٬]\d+)*)")
# Control characters, the two that reverse digits, and what a wrong encoding leaves in place of letters.
_DAMAGE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e\ufffd]|\?\?")


def fault(entry: Entry, plurals: Plurals, source_mark: str, mark: str) -> str | None:
    """What is wrong, and its cure. The marks are the decimal marks of the source and the translation."""
    counts = ((),) if entry.plural is None else plurals.counts
    if len(entry.forms) != len(counts) or not all(form.strip() for form in entry.forms):
        return f"needs {len(counts)} plural forms, as the header's Plural-Forms says. Fill in each of them."
    source = entry.plural or entry.source
    for text, its_counts in zip(entry.forms, counts, strict=True):
        wanted, found = set(_BRACES.findall(source)), set(_BRACES.findall(text))
        stated, given = numbers(source, source_mark), numbers(text, mark)
        if entry.plural and len(its_counts) < 2 and "{count}" not in found:
            # A form for a single count may spell it out: "one strip", or "1 strip".
            wanted.discard("{count}")
            given -= Counter(map(Decimal, its_counts or (0,))) - stated
        if wanted != found:
            return (
                f"has a changed placeholder: {_listed(found)}, where the source has {_listed(wanted)}. "
                "Copy each one exactly, with its braces."
            )
        if stated != given:
            return (
                f"has a number that differs: {_listed(given)}, where the source has {_listed(stated)}. "
                "Keep the source's numbers, in digits, and add none."
            )
        if (damage := _DAMAGE.search(text)) and damage[0] not in source:
            return f"has a damaged or hidden character, {damage[0]!r}. Type the text again."
        if (unit := known_unit(source)) and (other := known_unit(text)) and other != unit:
            return f'is translated as another unit, "{text}". Keep the unit, or print with --units.'
    return None


def numbers(text: str, mark: str) -> Counter[Decimal]:
    """The values in the text, in any script's digits, as a reader with this decimal mark takes them."""
    text = _BRACES.sub("_", text)
    found = Counter(
        Decimal(unicodedata.numeric(char)).quantize(Decimal("0.001"))
        for char in text
        if unicodedata.category(char) in ("No", "Nl")  # such as ½, ³ and Ethiopic ፲
    )
    for minus, whole, rest in _NUMBER.findall(text):
        digits = "".join(whole.split())
        for separator, group in re.findall(r"(\D)(\d+)", rest):
            thousands = len(group) == 3 and separator not in (mark, "٫") and Decimal(digits) != 0
            if "." in digits:  # a list or a date, not one number
                found[Decimal(group)] += 1
            else:
                digits += group if thousands else f".{group}"
        found[Decimal(f"-{digits}" if minus else digits)] += 1
    return found


def _listed(items: set[str] | Counter[Decimal]) -> str:
    if isinstance(items, Counter):
        return " and ".join(f"{value.normalize():f}" for value in items.elements()) or "none"
    return " and ".join(sorted(items)) or "none"
