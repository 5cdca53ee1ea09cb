"""Divide a programme's records by species, whether they come from its XLSForm or from its phone page."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from fieldcard.dataset.cases.export_names import SPECIES_ROW, name_species_prefix
from fieldcard.dataset.dataset import LeftOut
from fieldcard.dataset.filters.other_cards import CARD_HEADER
from fieldcard.dataset.filters.rejected_records import REJECTED, find_rejected
from fieldcard.dataset.filters.row_filter import RowFilter
from fieldcard.dataset.reading.table import Column, Table, cell_text, clip_text, header_key
from fieldcard.errors import InputError
from fieldcard.rule import Mask

SPECIES_HEADERS = (SPECIES_ROW, "species", CARD_HEADER)  # the first that names a row's species decides


def find_species_rows(table: Table, titles: Mapping[str, str]) -> tuple[dict[str, Mask], list[LeftOut]]:
    """Flag the rows of each species, given its card's title by its name. Say why any others are left out."""
    columns = [column for header in SPECIES_HEADERS if (column := table.find(header))]
    if not columns:
        cure = "Give the download of the programme's form, or its phone page's list. Or add that column."
        raise InputError.of("no species column", table.lacks("species"), cure, table.name)
    found, left = {name: np.zeros(len(table), bool) for name in titles}, RowFilter(table.rows, table.filled)
    for column in columns:
        texts = [cell_text(cell).removeprefix("'") for cell in column.cells]
        for name, title in titles.items():
            keys = set(map(header_key, (name, name_species_prefix(name), title)))
            found[name] |= left.kept & column.where(header_key(text) in keys for text in texts)
            left.kept &= ~found[name]
        left.leave_out(find_rejected(table) & column.filled, REJECTED)
        for code in np.unique(column.codes[left.kept & column.filled])[:10]:
            left.leave_out(column.codes == code, f'"{clip_text(texts[code])}" is not one of the species')
        left.leave_out(column.filled, "it is not one of the species")
    left.leave_out(left.kept.copy(), "no species is given")
    return found, left.left_out


def drop_prefix(header: str, species: str) -> str:
    """Return a header without the species' prefix, or the name of any group before it."""
    return re.sub(rf"(?i)^(?:.*[/-])?{re.escape(name_species_prefix(species))}(?=.)", "", header, count=1)


def take_species(table: Table, species: str, rows: Mask) -> Table:
    """Return a species' rows, with its columns under its card's own names. The rows keep their numbers."""
    own: list[Column] = []
    shared: list[Column] = []
    for column in table.columns:
        used, codes = np.unique(column.codes[rows], return_inverse=True)
        header = drop_prefix(column.header, species)
        taken = replace(column, header=header, cells=[column.cells[code] for code in used], codes=codes)
        (shared if header == column.header else own).append(taken)
    # With labels for headers, several species have a "Weight (kg)", and only one of these is filled.
    headers, columns = {column.header for column in own}, own
    for column in sorted(shared, key=lambda column: not column.filled.any()):
        if column.header not in (headers if column.filled.any() else {each.header for each in columns}):
            columns.append(column)
    return replace(table, columns=tuple(columns), rows=table.rows[rows], overfull=table.overfull[rows])


def drop_empty_columns(table: Table, kept: Collection[Column | None]) -> Table:
    """Another species' empty column may have a likelier name than this one's own."""
    columns = (c for c in table.columns if c.filled.any() or c.unsaved_row or any(c is each for each in kept))
    return replace(table, columns=tuple(columns))
