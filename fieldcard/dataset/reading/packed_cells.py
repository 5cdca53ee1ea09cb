"""Hold a long column's cells as one array of bytes, since a million strings are slow to make and to keep."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import ceil
from typing import overload

import numpy as np
from numpy.typing import NDArray

from fieldcard.rule import Ints

Packed = NDArray[np.bytes_]
_CHUNK = 20_000  # cells
_WORD = 8  # bytes
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FIRST = b"\0" + bytes(filter(lambda byte: chr(byte).isalnum(), range(128)))
_LATER = _FIRST + b"._-:/ "


class PackedCells(Sequence[str]):
    """Each cell is empty, a plain number, or a plain word that starts with a letter or a digit.

    So none needs quotes in CSV or an escape in JSON, and none could run as a formula.
    """

    def __init__(self, texts: Packed) -> None:
        self.texts = texts

    def __len__(self) -> int:
        return len(self.texts)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        return _decode(self.texts[index]) if isinstance(index, slice) else str(self.texts[index], "ascii")

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), _CHUNK):
            yield from self[start : start + _CHUNK]

    @cached_property
    def are_numbers(self) -> NDArray[np.bool_]:
        """This is true of each cell such as 12 or -1.5."""
        size = np.strings.str_len(self.texts)
        start, point = np.strings.startswith(self.texts, b"-"), np.strings.find(self.texts, b".")
        digits = ((_to_matrix(self.texts) - ord("0")) < 10).view(np.uint8) @ np.ones(
            self.texts.itemsize, np.uint8
        )
        is_inside = (point > start) & (point < size - 1)
        return np.asarray((digits > 0) & (digits == size - start - is_inside))


def factorize_packed(texts: Packed) -> tuple[Ints, Sequence[str]]:
    """Do as `pd.factorize` does. The cells stay packed if they are many, and all plain."""
    import pandas as pd

    size = int(np.strings.str_len(texts).max(initial=1))
    keys = np.zeros(len(texts), np.uint64)
    for word in _to_matrix(texts.astype(f"S{ceil(size / _WORD) * _WORD}")).view(np.uint64).T:
        keys = (keys ^ (keys >> 29) ^ word) * _MIXER
    codes, found = pd.factorize(keys)
    distinct = np.zeros(len(found), f"S{size}")
    distinct[codes] = texts
    if (distinct[codes] != texts).any():  # two cells have one key
        codes, found = pd.factorize(texts.astype(object))
        distinct = found.astype(texts.dtype)
    cells = PackedCells(distinct)
    if len(cells) > _CHUNK:
        words = distinct[~cells.are_numbers]
        if not (
            words.tobytes().translate(None, _LATER) or words.astype("S1").tobytes().translate(None, _FIRST)
        ):
            return codes, cells
    return codes, _decode(distinct)


def _decode(texts: Packed) -> list[str]:
    return list(map(bytes.decode, texts.tolist()))


def _to_matrix(texts: Packed) -> NDArray[np.uint8]:
    return texts.view(np.uint8).reshape(len(texts), texts.itemsize)
