"""phone.html: one small page that works out a weight and its doses, with no network."""

from collections.abc import Sequence

from fieldcard.exports.card_text import CardText
from fieldcard.exports.phone_page.page import PageText, write_page


def write_export(texts: Sequence[CardText]) -> bytes:
    return write_page([*map(PageText.of_card, texts)])
