"""phone-site: a programme's phone page as a folder for a web host."""

from collections.abc import Sequence

from fieldcard.exports.phone_page.page import PageText
from fieldcard.exports.phone_page.site import write_site
from fieldcard.exports.programme.text import ProgrammeText


def write_export(texts: Sequence[ProgrammeText]) -> dict[str, bytes]:
    return write_site([PageText(text.title, text.words, text.species) for text in texts])
