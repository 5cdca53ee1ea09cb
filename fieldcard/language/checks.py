"""Find what makes a translation unsafe to print."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from fieldcard.language.catalogue import Plurals, PoEntry
from fieldcard.language.locales import SYMBOLS, list_unit_names, simplify_spelling
from fieldcard.language.quantities import BRACES, NamedUnit, Quantity, find_figures, read_quantities
from fieldcard.rule.routes import read_route

# Control characters, the two that reverse digits, and what a wrong encoding leaves in place of letters.
_DAMAGE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e\ufffd]|\?\?")
_DOSE_UNITS = {SYMBOLS[symbol] for symbol in ("mcg", "mg", "ml", "iu")}
_JOINERS = dict.fromkeys("/⁄:", "ratio") | dict.fromkeys(("-", "–", "to", "or"), "range")
# Abbreviations of routes, with those of French, Spanish and Portuguese, each with the one that it means.
_ROUTES = {
    name: name for name in ("IM", "IV", "SC", "PO", "IP", "ID", "IN", "IO", "IA", "IU", "IMM", "PR", "SL")
}
_ROUTES |= {"SQ": "SC", "SUBQ": "SC", "SUBCUT": "SC", "EV": "IV", "VO": "PO"}
# In small letters the others are words, or parts of them.
_ROUTE = re.compile(
    r"(?<![A-Za-zÀ-ž.])(?:[A-Z]{2,3}|[A-Za-z][./] ?[A-Za-z]|"
    r"(?i:im|iv|sc|sq|po|sub-?q|sub-?cut))(?![A-Za-zÀ-ž])"
)
_read_source = cache(read_quantities)  # every language has the same sources


class Notation(NamedTuple):
    code: str
    decimal: str


class _Flaw(NamedTuple):
    message: str
    certain: bool = True  # if not, a translator can mark the entry as checked


def find_translation_problem(
    entry: PoEntry, plurals: Plurals, written: Notation, translated: Notation
) -> str | None:
    """Return what is wrong and its cure, as the rest of a sentence that starts with the source text."""
    counts = ((),) if entry.plural is None else plurals.counts
    if len(entry.forms) != len(counts) or not all(form.strip() for form in entry.forms):
        return f"needs {len(counts)} plural forms, as the header's Plural-Forms says. Fill in each of them."
    source, changes = entry.plural or entry.source, list[_Flaw]()
    for text, its_counts in zip(entry.forms, counts, strict=True):
        changes += _list_changes(source, text, written, translated, its_counts if entry.plural else None)
    if certain := [change.message for change in changes if change.certain]:
        return certain[0]
    if changes and not entry.find_checked_mark():
        return (
            f"{' It also '.join(dict.fromkeys(change.message for change in changes))} Or check that it means "
            f'the same, and then give the entry the comment "# {entry.write_checked_mark()}", or write yes '
            'under "Checked" in the spreadsheet.'
        )
    return None


@cache  # a build loads each language more than once
def _list_changes(
    source: str, text: str, written: Notation, translated: Notation, counts: tuple[int, ...] | None
) -> tuple[_Flaw, ...]:
    return (
        *_changed_figures(source, text, written, translated, counts),
        *_changed_quantities(source, text, written, translated),
        *_changed_routes(source, text),
    )


def _changed_figures(
    source: str, text: str, written: Notation, translated: Notation, counts: tuple[int, ...] | None
) -> Iterator[_Flaw]:
    wanted, found = set(BRACES.findall(source)), set(BRACES.findall(text))
    stated = [figure.value for figure in find_figures(source, written.decimal)]
    given = [figure.value for figure in find_figures(text, translated.decimal)]
    if counts is not None and len(counts) < 2 and "{count}" not in found:
        # A form for a single count may spell it out: "one strip", or "1 strip".
        wanted.discard("{count}")
        given = [n for n in given if n in stated or n not in (counts or (0,))]
    if wanted != found:
        cause = f"has a changed placeholder: {_listed(found)}, where the source has {_listed(wanted)}."
        yield _Flaw(f"{cause} Copy each one exactly, with its braces.")
    numbers = f"{_listed(given)}, where the source has {_listed(stated)}."
    if sorted(stated) != sorted(given):
        yield _Flaw(f"has a number that differs: {numbers} Keep its numbers, in digits, and add none.")
    # The product's own "9 in 10" is turned round in many languages, and can be read only one way.
    if stated != given and not ("9 in 10" in source and stated == [9, 10]):
        yield _Flaw(f"has its numbers in another order: {numbers} Restore the order.", certain=False)
    if (damage := _DAMAGE.search(text)) and damage[0] not in source:
        yield _Flaw(f"has a damaged or hidden character, {damage[0]!r}. Type the text again.")


def _changed_quantities(source: str, text: str, written: Notation, translated: Notation) -> Iterator[_Flaw]:
    if len(source) == 1 and source not in "gmL%":  # a level such as "M" or "F"
        return
    if simplify_spelling(source) in list_unit_names(written.code):  # a unit by itself
        source, text = f"1 {source}", f"1 {text}"
    (stated, named), (given, kept) = _read_source(source, *written), read_quantities(text, *translated)
    yield from _changed_signs(source, text, stated, given)
    counted = Counter(new.unit for new in given if new.unit)
    for old in stated:
        twins = [new for new in given if new.value == old.value]
        if old.unit and twins:
            new = next((each for each in twins if each.unit and each.unit.unit == old.unit.unit), twins[0])
            given.remove(new)
            yield from _changed_unit(old.unit, new.unit, kept)
    # What is left are the units with no number of their own, as in "mg/kg" and "Dose in mL".
    divisors = [each for each in kept if each.divides]
    for unit in named:
        if unit.divides and all(each.unit != unit.unit for each in divisors):
            alike = next((each for each in divisors if each.kind == unit.kind), None)
            yield from _changed_unit(unit, alike, list((Counter(kept) - counted).elements()))
        elif unit.name in SYMBOLS and len(unit.name) > 1:
            yield from _changed_unit(unit, None, kept)
    for unit in divisors:
        if unit.name in SYMBOLS and all(each.unit != unit.unit for each in named):
            yield _Flaw(f'adds another unit, "per {unit.name}". Keep the source\'s units.')


def _changed_unit(old: NamedUnit, new: NamedUnit | None, kept: list[NamedUnit]) -> Iterator[_Flaw]:
    """Compare a source's unit with the `new` one in its place, and with all the units `kept` in the text."""
    is_dose, is_symbol = old.unit in _DOSE_UNITS, old.name in SYMBOLS and old.name != "l"
    if new and new.unit != old.unit and (is_dose or is_symbol or new.kind == old.kind):
        yield _Flaw(f'turns "{old.name}" into another unit, "{new.name}". Keep the source\'s unit.')
    elif not new and all(each.unit != old.unit for each in kept) and (is_dose or is_symbol):
        yield _Flaw(f'has no word that is known to mean "{old.name}". Keep that unit as it is.', is_dose)


def _changed_routes(source: str, text: str) -> Iterator[_Flaw]:
    """A route's abbreviation may become words, but a route may never become another route."""
    meant = set(read_route(source).kinds)
    if meant and set(read_route(text).kinds or meant) != meant and not _list_routes(text):
        yield _Flaw(f'gives another route: "{text}" is not what "{source}" means. Correct it.')
    stated, given = _list_routes(source), _list_routes(text)
    routes = f"{' and '.join(given)}, where the source has {' and '.join(stated)}"
    if stated and set(given) - set(stated):
        yield _Flaw(f"gives another route: {routes}. Copy the abbreviation, or write it in words.")
    elif given != stated and given and stated:
        yield _Flaw(f"changes the list of routes: {routes}. Restore it.", certain=False)
    elif not stated and (added := [r for r in given if r in ("IM", "IV", "SC", "PO") and r in text]):
        yield _Flaw(f'adds the route "{added[0]}". Write it in words, as the source does.', certain=False)
    # "IU" is misread as "IV".
    if source == "{amount} units" and re.search(r"\b(I\.?U|U\.?I|I\.?E|U|mg|m[Ll])\b", text):
        yield _Flaw('shortens or replaces "units". Write the word in full.')


def _list_routes(text: str) -> list[str]:
    names = (re.sub(r"\W", "", found).upper() for found in _ROUTE.findall(text))
    is_unit = re.search(r"\d ?I\.?U|IU/", text)  # after a number, or before a stroke, IU is no route
    return [_ROUTES[name] for name in names if name in _ROUTES and not (name == "IU" and is_unit)]


def _changed_signs(source: str, text: str, stated: list[Quantity], given: list[Quantity]) -> Iterator[_Flaw]:
    """A sign may become words, but not another sign."""
    old_signs, new_signs = Counter(_comparisons(source)), Counter(_comparisons(text))
    same = ((old, new) for old, new in zip(stated, given, strict=False) if old.value == new.value)
    signs = (({*_comparisons(old.before)}, {*_comparisons(new.before)}) for old, new in same)
    moved = any(now and was - now for was, now in signs)
    if moved or (old_signs and new_signs - old_signs):
        yield _Flaw("has another sign of comparison than the source. Copy each < and > as it is.")
    joined = {(a.value, b.value): b.before.strip() for a, b in pairwise(given)}
    for first, second in pairwise(stated):
        if (joiner := joined.get((first.value, second.value))) is not None:
            was, now = _JOINERS.get(second.before.strip()), _JOINERS.get(joiner)
            as_time = second.before == ":" and joiner == "h"
            if (was and now and was != now) or (was == "ratio" and not now and not as_time):
                pair = f"{first.value}{second.before}{second.value}"
                yield _Flaw(f'joins the numbers of "{pair}" with "{joiner}". Copy the sign.', bool(now))


def _comparisons(text: str) -> list[str]:
    return re.findall("[<>≤≥]", text.replace("<=", "≤").replace(">=", "≥"))


def _listed(items: set[str] | list[Decimal]) -> str:
    texts = sorted(items) if isinstance(items, set) else [f"{value.normalize():f}" for value in items]
    return " and ".join(texts) or "none"
