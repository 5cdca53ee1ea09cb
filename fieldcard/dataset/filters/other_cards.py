"""Find the rows of a phone page's saved list that belong to another card, such as the goats among cattle."""

import numpy as np

from fieldcard.dataset.reading.table import Table, cell_text, header_key, tidy
from fieldcard.rule import Mask, Rule

OTHER_CARD = "the record is of another card"
CARD_HEADER = "card"
_LIST_HEADERS = {"tag", CARD_HEADER, "version", "treatment"}


def list_other_cards(table: Table, rule: Rule) -> tuple[str, ...]:
    """List the other cards' titles. A list of one card's records can be tried on any card."""
    if not (rule.wording and set(map(header_key, table.headers)) >= _LIST_HEADERS):
        return ()
    titles = set(map(cell_text, table.require(CARD_HEADER).cells)) - {""}
    others = (title for title in titles if tidy(rule.wording.title) not in (title, title.removeprefix("'")))
    return tuple(sorted(others)) if len(titles) > 1 else ()


def find_other_cards(table: Table, rule: Rule) -> Mask:
    if not (others := list_other_cards(table, rule)):
        return np.zeros(len(table), bool)
    column = table.require(CARD_HEADER)
    return column.where(cell_text(cell) in others for cell in column.cells)
