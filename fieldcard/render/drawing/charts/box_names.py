"""Set the adjustments' titles, and the name of each box, in one column beside their dots."""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from fieldcard.render.document import TemplateData
from fieldcard.render.drawing.charts.scale_titles import estimate_word_widths

LINE = 1.15  # em
TITLE_SPACE = 0.9  # em above a title


class Name(NamedTuple):
    text: Markup
    letter: str = ""  # only an adjustment's title has one


@dataclass(frozen=True)
class NameColumn:
    """A column of names from the top down, given its width and the size of its type in mm."""

    names: list[Name]
    width: float
    em: float

    @property
    def heights(self) -> list[float]:
        return [
            self.em * (LINE * self._count_lines(n) + (TITLE_SPACE if n.letter else 0.1)) for n in self.names
        ]

    def spread(self, wanted: list[float], height: float) -> list[float]:
        """Return the middle of each name, as near to where it is wanted as its neighbours allow."""
        heights = np.array(self.heights)
        packed = np.cumsum(heights) - heights / 2
        runs: list[list[float]] = []  # of names that touch, with how far each would like to move down
        for shift in (np.array(wanted) - packed).tolist():
            runs.append([shift])
            while len(runs) > 1 and np.mean(runs[-2]) > np.mean(runs[-1]):
                runs[-2:] = [runs[-2] + runs[-1]]
        shifts = np.clip([np.mean(run) for run in runs for _ in run], 0, max(0, height - heights.sum()))
        return list(map(float, packed + shifts))

    def describe(self, left: float, middles: list[float]) -> list[TemplateData]:
        return [
            {
                "letter": name.letter,
                "text": name.text,
                "style": f"left:{left:.2f}mm;top:{middle - height / 2:.2f}mm;width:{self.width:.2f}mm;"
                f"font-size:{self.em:.3f}mm",
                "height": f"{height:.2f}mm",
            }
            for name, middle, height in zip(self.names, middles, self.heights, strict=True)
        ]

    def _count_lines(self, name: Name) -> int:
        lines, used, room = 0, np.inf, self.width / self.em - 0.3
        for word in estimate_word_widths(name.text, name.letter):
            if used + 0.3 + word <= room:
                used += 0.3 + word
            else:
                lines, used = lines + ceil(word / room), word % room
        return max(1, lines)
