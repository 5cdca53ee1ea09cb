"""Lay out a caller's DataFrame as the cells that a workbook of it would hold."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fieldcard.dataset.reading.table import to_cell
from fieldcard.rule import Ints


def lay_out_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the cells, with the headers as the first rows. An index that names animals becomes a column."""
    depth, columns = frame.columns.nlevels, []
    for level, name in enumerate(frame.index.names):
        index = frame.index.get_level_values(level)
        if name not in frame.columns if name is not None else index.dtype.kind not in "iu":
            columns.append(_list_cells((*[None] * (depth - 1), name), index.to_series()))
    columns += [_list_cells(label if depth > 1 else (label,), values) for label, values in frame.items()]
    return pd.DataFrame(dict(enumerate(columns)), dtype=object)


def number_frame_rows(frame: pd.DataFrame) -> tuple[str, Ints]:
    """Return what messages call the frame and its rows: the index's numbers, or else their positions."""
    if frame.index.dtype.kind in "iu" and frame.index.is_unique and not frame.index.hasnans:
        return "the DataFrame", frame.index.to_numpy(np.intp)
    return "the DataFrame (counting rows from 0)", np.arange(len(frame))


def _list_cells(headers: object, values: pd.Series) -> NDArray[np.object_]:
    assert isinstance(headers, tuple)
    # A column of objects may hold lists, which cannot be counted as they are.
    codes, distinct = pd.factorize(
        values.map(to_cell, na_action="ignore") if values.dtype == object else values
    )
    cells = np.array([*map(to_cell, distinct.array), ""], object)  # a missing value has the code -1
    return np.concatenate([np.array(list(map(to_cell, headers)), object), cells[codes]])
