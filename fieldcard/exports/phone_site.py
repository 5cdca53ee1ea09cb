"""phone-site: the phone page as a folder for a web host."""

from collections.abc import Sequence

from fieldcard.exports.card_text import CardText
from fieldcard.exports.phone_page.page import PageText
from fieldcard.exports.phone_page.site import write_site


def write_export(texts: Sequence[CardText]) -> dict[str, bytes]:
    return write_site([*map(PageText.of_card, texts)])
