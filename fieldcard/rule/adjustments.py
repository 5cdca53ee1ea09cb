"""Adjustments: the rows of tick boxes on a card."""

from functools import lru_cache

import numpy as np
from msgspec import Struct

from fieldcard.rule.animals import Floats, Ints, Levels
from fieldcard.rule.levels import level_key, level_number, level_span


class Group(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One tick box: either named levels, or a band of numbers from `low` up to but not including `high`."""

    levels: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None


class Adjustment(Struct, frozen=True, forbid_unknown_fields=True):
    column: str
    groups: tuple[Group, ...]
    baseline: int  # the group that changes nothing
    whole: bool = False  # its bands hold whole numbers only, so the one from 3 up to 5 is printed "3–4"

    def group_of(self, levels: Levels) -> Ints:
        """Each animal's group; -1 where its level is missing or not on the card."""
        keys, numbers = _meanings(levels.names)
        found = self._by_number(numbers)
        if named := {level_key(level): i for i, group in enumerate(self.groups) for level in group.levels}:
            found = np.array([named.get(key, i) for key, i in zip(keys, found.tolist(), strict=True)])
        return np.append(found, -1).astype(np.intp)[levels.codes]

    def _by_number(self, numbers: Floats) -> Ints:
        """An age of 3 belongs to "2-5". On a shared edge it belongs to the band that starts there."""
        inside, closing = np.full((2, len(numbers)), -1, dtype=np.intp)
        for index, group in reversed(list(enumerate(self.groups))):
            if group.low is not None and group.high is not None:
                inside[(group.low <= numbers) & (numbers < group.high)] = index
            for name in group.levels:
                low, high = level_span(name) or (np.nan, np.nan)
                strict = level_key(name).startswith((">", "<", "over", "under")) and "=" not in level_key(
                    name
                )
                inside[((low < numbers) if strict else (low <= numbers)) & (numbers < high)] = index
                if not strict:
                    closing[numbers == high] = index
        return np.where(inside < 0, closing, inside)


@lru_cache(maxsize=16)
def _meanings(names: tuple[str, ...]) -> tuple[list[str], Floats]:
    """Kept, since a numeric column has a level for each value, and every aid asks."""
    return list(map(level_key, names)), np.array(list(map(level_number, names)), dtype=np.float64)
