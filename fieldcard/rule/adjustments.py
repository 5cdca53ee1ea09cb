"""An adjustment is a row of tick boxes on a card."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from fieldcard.rule.animals import Floats, Ints, Levels
from fieldcard.rule.digits import plain
from fieldcard.rule.levels import level_key, level_number, level_span
from fieldcard.rule.units import is_temperature


@dataclass(frozen=True)
class Group:
    """A group is one tick box. It holds named levels, or the numbers from `low` to just under `high`."""

    levels: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None

    @property
    def sample(self) -> str:
        """Return a level that belongs to this group."""
        return self.levels[0] if self.levels else plain(self.low or 0)

    def join(self, later: "Group") -> "Group | None":
        """Join two groups. Return None for bands with a gap between them, or for a band and levels."""
        if self.low is None and later.low is None:
            return Group(self.levels + later.levels)
        touching = not (self.levels or later.levels) and self.high == later.low
        return Group((), self.low, later.high) if touching else None


@dataclass(frozen=True)
class Adjustment:
    column: str
    groups: tuple[Group, ...]
    baseline: int  # the group that changes nothing
    whole: bool = False  # its bands hold whole numbers only, so the one from 3 up to 5 is printed "3–4"
    unit: str = ""

    @property
    def levels(self) -> list[str]:
        return [level for group in self.groups for level in group.levels]

    def group_of(self, levels: Levels) -> Ints:
        """Return each animal's group, or -1 where its level is missing or not on the card."""
        keys, numbers = _meanings(levels.names)
        found = self._by_number(numbers)
        if named := {level_key(level): i for i, group in enumerate(self.groups) for level in group.levels}:
            found = np.array([named.get(key, i) for key, i in zip(keys, found.tolist(), strict=True)])
        return np.append(found, -1).astype(np.intp)[levels.codes]

    def groups_of(self, names: Sequence[str]) -> Ints:
        return self.group_of(Levels(tuple(names), np.arange(len(names))))

    def merge_neighbours(self, effects: Sequence[float]) -> tuple[Self, list[list[int]]]:
        """Join neighbours that have the same effect, and list the old groups that each new one holds.

        A row in which all are the same stays as it is, since one box would leave nothing to choose.
        """
        groups, runs = [self.groups[0]], [[0]]
        for index, group in enumerate(self.groups[1:], 1):
            same = effects[index] == effects[index - 1] and len(set(effects)) > 1
            if same and (joined := groups[-1].join(group)):
                groups[-1] = joined
                runs[-1].append(index)
            else:
                groups.append(group)
                runs.append([index])
        baseline = next(index for index, run in enumerate(runs) if self.baseline in run)
        return replace(self, groups=tuple(groups), baseline=baseline), runs

    def _by_number(self, numbers: Floats) -> Ints:
        """An age of 3 belongs to "2-5". So does 5, even beside "5-10", which is then printed ">5–10"."""
        found = np.full(len(numbers), -1, dtype=np.intp)
        for index, group in enumerate(self.groups):
            if group.low is not None and group.high is not None:
                found[(group.low <= numbers) & (numbers < group.high)] = index
        named = ((name, index) for index, group in enumerate(self.groups) for name in group.levels)
        spans = [(span, name, index) for name, index in named if (span := level_span(name))]
        # An open band such as "<2" stops at zero, unless the card shows that the column goes below it.
        signed = is_temperature(self.unit) or any(
            -np.inf < low < 0 or (low < 0 and high <= 0) for (low, high), *_ in spans
        )
        least = -np.inf if signed else 0
        for (low, high), name, index in sorted(spans, reverse=True):
            inside = (low < numbers) & (numbers < high)
            strict = level_key(name).startswith((">", "<", "over", "under")) and "=" not in level_key(name)
            if not strict:
                inside |= (numbers == low) | (numbers == high)
            found[inside & (numbers >= least)] = index
        return found


@lru_cache(maxsize=16)
def _meanings(names: tuple[str, ...]) -> tuple[list[str], Floats]:
    """Return each name's key and number. They are cached, as a numeric column has a name for each value."""
    return list(map(level_key, names)), np.array(list(map(level_number, names)), dtype=np.float64)
