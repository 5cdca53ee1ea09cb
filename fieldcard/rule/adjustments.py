"""Adjustments: the rows of tick boxes on a card."""

import numpy as np
from msgspec import Struct

from fieldcard.rule.animals import Ints, Levels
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
        named = {level_key(level): i for i, group in enumerate(self.groups) for level in group.levels}
        found = [named.get(level_key(name), -1) for name in levels.names]
        found = [self._by_number(name) if i < 0 else i for name, i in zip(levels.names, found, strict=True)]
        return np.array([*found, -1], dtype=np.intp)[levels.codes]

    def _by_number(self, level: str) -> int:
        """An age of 3 belongs to "2-5". On a shared edge it belongs to the band that starts there."""
        number = level_number(level)
        if number is None:
            return -1
        closing = -1
        for index, group in enumerate(self.groups):
            if group.low is not None and group.high is not None and group.low <= number < group.high:
                return index
            for name in group.levels:
                low, high = level_span(name) or (np.nan, np.nan)
                key = level_key(name)
                if low == number and key.startswith((">", "over")) and "=" not in key:
                    continue
                if low <= number < high:
                    return index
                if number == high and ("=" in key or not key.startswith(("<", "under"))):
                    closing = index
        return closing
