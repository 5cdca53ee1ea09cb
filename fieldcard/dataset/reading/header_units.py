"""Find the unit that a header states, and tell it from a remark such as "(1-5)" or "(live)"."""

import re
from typing import NamedTuple

from fieldcard.rule.units import find_unit, known_unit

_BRACKETS = re.compile(r"[(\[（]\s*([^()\[\]（）]*?)\s*[)\]）]")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_WORD = re.compile(r"°?[^\W\d_]+[23]?(?![^\W_])|°?[^\W\d_]+|\d+|[/%]")
_DURATION = re.compile(r"(?<![a-z])([aâ]ge|edad|idade|umri|time|duration|interval|period)(?![a-z])", re.I)
_TEMPERATURE = re.compile("temp|rise", re.I)
# Outside brackets these are more often words than units: "Birth year", "girth_min", "Site S".
_ALSO_WORDS = re.compile(
    r"year|month|week|day|hour|minute|min|second|ans?|année|años?|anos?|mois|jour|d[ií]a|hr|mi|st|hh|ha|dm|"
    r"cc|um|ms|oc|of|gr|yard|stone|metro|gal|pond|chili|[a-z]",
    re.I,
)
_PER_UNIT = re.compile(r"(price|prix|precio|preis|cost|value|dos(e|is|age)|rate)s?[ _]?/", re.I)
_FIGURES = re.compile(
    r"(?:to )?(?:the )?nearest [\d.,/]*|±\s*[\d.,]+|\d+(?:[.,]\d+)?\s*(?:[-–—]|to|à|\.\.)\s*\d+(?:[.,]\d+)?"
    r"|\b(?:19|20)\d\d\b(?! ?[a-z])|\b(?:day|week|month|visit|out of) ?\d+|^#?\d$|\bn ?= ?\d+"
    r"|\bat \d+ ?[a-z]+|^\d+ ?(?:days?|d|weeks?|months?|years?)$",
    re.I,
)
_REMARKS = re.compile(
    r"in|en|em|at|on|of|by|the|from|to|units?|live|alive|vif|vivo|body|heart|chest|withers|shoulder|hip|"
    r"rump|neck|tail|nose|left|right|front|rear|side|total|net|gross|dry|wet|fresh|actual|true|real|"
    r"measured|observed|recorded|estimated?|est|approx|approximate|mean|average|avg|median|max|maximum|"
    r"minimum|initial|final|first|last|before|after|start|end|birth|weaning|adult|scales?|tape|weighbridge|"
    r"stick|score|index|count|numbers?|numeric|text|optional|required|raw|corrected|adjusted|standing|"
    r"fasted|empty|morning|evening|am|pm|old|new|weight|girth|length|height|age|bw|lw|lwt|hg|bl|dbh|bcs|"
    r"n/?a|none|[-–—?*]+",
    re.I,
)
_FACTORS = re.compile(
    r"per|par|por|x|k|sq|square|cu|cubic|log|ln|(ten|tenth|hundred|thousand|million)s?", re.I
)


class StatedUnit(NamedTuple):
    text: str
    certain: bool  # False for a word of the name, such as the "kg" of "price_kg"


def split_unit(header: str) -> tuple[str, str]:
    """Return the name and the unit of a header such as "Heart girth (cm)", "girth_cm" or "AgeMonths"."""
    if match := re.fullmatch(r"([^(\[（]+?) ?[(\[（] ?([^()\[\]]{1,20}?) ?[)\]）]", header[:200]):
        return match[1], match[2]
    match = re.fullmatch(
        r"(.+?)(?: in | en |_in_|[,:] | [-/] |/ |[ _./-]|(?<=[a-z]{2})(?=[A-Z][a-z]))(°?[^\W_]+)\.?",
        header[:200],
    )
    if match and (known_unit(match[2]) or (_is_unit_word(match[2], match[1]) and not match[1][-1].isdigit())):
        return match[1], match[2]
    return header, ""


def find_stated_units(header: str, unit_row: str = "") -> list[StatedUnit]:
    """List all that may be a unit: in brackets, in a row of units, or else among the header's words."""
    name = _BRACKETS.sub(" ", header[:200]).strip()
    notes = [*_BRACKETS.findall(header[:200]), unit_row[:200]]
    found = [StatedUnit(unit, True) for note in notes if (unit := _unit_in_note(note, name))]
    if any(find_unit(unit.text) for unit in found):
        return found
    words = _WORD.findall(_CAMEL.sub(" ", name))
    for index, (before, word, after) in enumerate(zip(["", *words], words, [*words[1:], ""], strict=False)):
        last = not after or after.isdigit()
        if not (_is_unit_word(word, name, last=last) or (before and last and known_unit(word))):
            continue
        is_occasion = before.isdigit() and not known_unit(word)  # as in "weight at 6 months"
        # "Weight/lb" is in pounds, but "kg/ha" and "Price/kg" are rates.
        is_rate = before == "/" and (find_unit(words[index - 2]) or _PER_UNIT.search(name))
        if not (is_occasion or is_rate or before.casefold() == "per"):
            found.append(StatedUnit(word, False))
    return found


def may_be_word(unit: str) -> bool:
    """Tell whether this word of a name is only guessed to be a unit, as the "t" of "wt.t" is."""
    return bool(_ALSO_WORDS.fullmatch(unit)) or unit.casefold() == "in"


def _is_unit_word(word: str, name: str, *, last: bool = True) -> bool:
    unit = find_unit(word)
    if not unit or word.casefold() == "in":
        return False
    if not _ALSO_WORDS.fullmatch(word):
        return True
    if unit.quantity == "time":
        return last and bool(_DURATION.search(_CAMEL.sub(" ", name)))
    if unit.quantity == "temperature":
        return last and bool(_TEMPERATURE.search(name))
    return last and word in ("t", "st", "hh", "ha", "gr", "stone", "gal") and word != name


def _unit_in_note(note: str, name: str) -> str:
    """Return the unit in a bracket, or all of it if it is not understood, or nothing if it is a remark."""
    initials = "".join(word[0] for word in name.split()).upper()
    if note == initials:
        return ""
    if find_unit(note):
        return note
    words = re.sub("[,;:]", " ", _FIGURES.sub(" ", note)).split()
    rest = [word for word in words if not _REMARKS.fullmatch(word.rstrip("."))]
    if not rest:
        return "in" if "in" in re.split(r"\s*[,;]\s*", note) or words[-1:] == ["in"] else ""
    units = [word for word in rest if find_unit(word)]
    if len(units) == 1 and all(w in units or (w.isalpha() and not _FACTORS.fullmatch(w)) for w in rest):
        return units[0]
    return " ".join(rest)
