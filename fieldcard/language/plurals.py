"""Which form of a sentence goes with which count."""

import re
from dataclasses import replace
from gettext import c2py
from typing import NamedTuple

from fieldcard.errors import InputError
from fieldcard.language.po import Catalogue, PoEntry

_HEADER = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+);?")
_MILLION = 1_000_000
_COUNTS = (*range(1, 201), 1000, _MILLION)  # no card counts none of anything


class Plurals(NamedTuple):
    rule: str
    counts: tuple[tuple[int, ...], ...]  # for each form, counts that take it

    def examples(self, form: int) -> str:
        counts = self.counts[form] or (0,)
        return ", ".join(map(str, counts[:3])) + "…" * (len(counts) > 3)


def find_plurals(catalogue: Catalogue) -> Plurals:
    """From the header; a file with none has English plurals, as in gettext."""
    stated = catalogue.header.get("Plural-Forms", "nplurals=2; plural=n != 1;")
    try:
        if match := _HEADER.fullmatch(stated):
            forms, form_of = range(int(match[1])), c2py(match[2].strip())
            taken = {count: form_of(count) for count in _COUNTS}
            if set(taken.values()) <= set(forms):
                counts = tuple(tuple(count for count in _COUNTS if taken[count] == form) for form in forms)
                return Plurals(match[2].strip(), counts)
    except (ValueError, ZeroDivisionError):
        pass
    raise InputError(
        f'{catalogue.path}: the header\'s Plural-Forms, "{stated[:80]}", does not give each count a form. '
        'For a language with a singular and a plural, write "nplurals=2; plural=(n != 1);".'
    )


def fill_unneeded(entry: PoEntry, plurals: Plurals) -> PoEntry:
    """A form for zero, fractions or round millions may be left empty. The form for 1000 stands in for it."""
    if entry.plural is None:
        return entry
    forms = [*entry.forms, *[""] * (len(plurals.counts) - len(entry.forms))]
    general = next(form for form, counts in zip(forms, plurals.counts, strict=False) if 1000 in counts)
    for index, counts in enumerate(plurals.counts):
        if set(counts) <= {_MILLION} and not forms[index].strip():
            forms[index] = general
    return replace(entry, forms=tuple(forms))


def recast(entry: PoEntry, old: Plurals, new: Plurals) -> PoEntry:
    """The entry, with its forms in the order that another file's rule expects."""
    if entry.plural is None or old.counts == new.counts or len(entry.forms) != len(old.counts):
        return entry
    text = {count: form for form, counts in zip(entry.forms, old.counts, strict=True) for count in counts}
    typical = (max(set(counts) - {_MILLION}, default=_MILLION) for counts in new.counts)
    return replace(entry, forms=tuple(text[count] for count in typical))
