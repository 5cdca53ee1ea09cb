"""Who made a translation and who reviewed it. Each record is bound to the text, so an edit voids it."""

from dataclasses import replace
from datetime import date

from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.language.locales import NUMBERS_LIKE
from fieldcard.language.plurals import find_plurals
from fieldcard.language.po import Catalogue, PoEntry

REVIEWED_BY = "X-Reviewed-By"
_REVIEWED_TEXT = "X-Reviewed-Text"


def find_reviewer(catalogue: Catalogue) -> str | None:
    """Return the name of whoever signed for the text as it now stands."""
    name = catalogue.header.get(REVIEWED_BY)
    return name if name and catalogue.header.get(_REVIEWED_TEXT) == _text_fingerprint(catalogue) else None


def record_review(catalogue: Catalogue, name: str, day: date) -> Catalogue:
    name = " ".join(name.split())
    if not name.isprintable() or not any(char.isalpha() for char in name):
        raise InputError("--reviewed-by needs the name of the person who checked the translation.")
    record = {REVIEWED_BY: name, "X-Reviewed-On": str(day), _REVIEWED_TEXT: _text_fingerprint(catalogue)}
    return replace(catalogue, header={**catalogue.header, **record})


def is_model_made(entry: PoEntry, catalogue: Catalogue) -> bool:
    return catalogue.header.get("X-Model-Made") == "yes" or write_model_mark(entry) in entry.comments


def write_model_mark(entry: PoEntry) -> str:
    """Return the comment that goes with a model's text into a user's file, until that text is changed."""
    return f"# Model-made, unless since changed ({fingerprint(sorted(set(entry.forms)))[:8]})."


def write_checked_mark(entry: PoEntry) -> str:
    """Return the comment by which a translator vouches for an entry, until either text is changed."""
    forms = sorted({form.strip() for form in entry.forms} - {""})
    return f"# Checked {fingerprint((entry.source, forms))[:6]}"


def is_checked(entry: PoEntry) -> bool:
    # Poedit adds its own "#" to what is typed in a comment. Older marks start with "Order checked".
    return any(
        write_checked_mark(entry).lstrip("# ").casefold() in line.casefold() for line in entry.comments
    )


def _text_fingerprint(catalogue: Catalogue) -> str:
    """Order, line breaks and other comments than checked marks are left out, since editors change them."""
    texts = sorted((e.source, e.plural or "", e.forms, e.fuzzy) for e in catalogue.translations.values())
    # A file without marks adds nothing here, so a review that was recorded before there were marks holds.
    marked = sorted(source for source, entry in catalogue.translations.items() if is_checked(entry))
    return fingerprint((texts, find_plurals(catalogue).counts, catalogue.header.get(NUMBERS_LIKE), *marked))
