"""phone.html: one page for all of a programme's species."""

from collections.abc import Sequence

from fieldcard.exports.phone_page.page import PageText, write_page
from fieldcard.exports.programme.text import ProgrammeText


def write_export(texts: Sequence[ProgrammeText]) -> bytes:
    return write_page([PageText(text.title, text.words, text.species) for text in texts])
