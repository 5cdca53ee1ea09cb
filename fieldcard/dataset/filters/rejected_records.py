"""Find the records that a reviewer turned down in KoboToolbox or ODK Central. No command uses them."""

import re
from collections.abc import Collection

import numpy as np

from fieldcard.dataset.reading.header_words import split_words
from fieldcard.dataset.reading.table import Table, cell_text, header_key
from fieldcard.rule import Mask

REJECTED = "the record was rejected in review"
REVIEW = re.compile(r"\b(validation ?status|review ?state)\b|^approval( status)?$")
_TURNED_DOWN = re.compile(r"\b(not approved|rejected|non approuve|no aprobado|nao aprovado)\b")


def find_rejected(table: Table, asked_for: Collection[str] = ()) -> Mask:
    """Flag the rejected rows. A column is ignored if the user has `asked_for` its values by name."""
    rows, ignored = np.zeros(len(table), bool), set(map(header_key, asked_for))
    for column in table.columns:
        if REVIEW.search(split_words(column.header)) and header_key(column.header) not in ignored:
            rows |= column.where(bool(_TURNED_DOWN.search(split_words(cell_text(c)))) for c in column.cells)
    return rows
