"""Set the titles of a chart's lines in rows, so that no one can doubt which line each names."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.render.document import TemplateData

EM = 3.18  # mm, of 9 pt type
CLOSE = 12  # mm between two lines, under which a title's place alone is not enough
# In em, of bold type.
NARROW, WIDE, BADGE, COMFORTABLE = 0.58, 0.72, 1.4, 7.5

TitleRow = list[TemplateData]


class Title(NamedTuple):
    x: float
    letter: str
    text: Markup
    side: int = 0  # -1 ends at x, 1 starts there, 0 is centred on it


def estimate_word_widths(text: Markup, letter: str) -> list[float]:
    """Estimate the width in em of the ringed letter, if there is one, and of each word."""
    words = text.replace(Markup("<br>"), " ").striptags().split()
    widths = [sum(NARROW if "a" <= char <= "z" or char in "()_" else WIDE for char in word) for word in words]
    return [BADGE, *widths] if letter else widths


@dataclass(frozen=True)
class Titles:
    """This sets a chart's titles, given its width and the size of its type."""

    width: float  # mm
    em: float
    space: float = 0.6  # em, allowed between two titles
    is_key: bool = False  # its titles need not stand over their lines, so they spread out to save a row

    def above(self, titles: list[Title], turning: list[Title]) -> list[TitleRow]:
        """Set the rows above a chart. Crowded titles become a key, and each line then carries its letter."""
        titles = sorted(titles, key=lambda title: (title.x, title.side))
        slots = zip(titles, pairwise(self._edges(titles)), strict=True)
        astray = any(not title.side and not a + 2 < title.x < b - 2 for title, (a, b) in slots)
        close = any(0 < b.x - a.x < CLOSE for a, b in pairwise(titles))
        if not (turning or astray or close):
            return [self.row(titles)]
        marks = [title._replace(text=Markup()) for title in titles]
        # Too many for one row take turns in two, so that no word is broken.
        rows = 2 if sum(self._widths(title)[0] + self.space * self.em for title in titles) > self.width else 1
        key = [replace(self, space=1.4, is_key=True).row(titles[start::rows]) for start in range(rows)]
        return [*key, self.row(sorted(marks + turning))]

    def row(self, titles: list[Title]) -> TitleRow:
        slots: TitleRow = []
        for title, (start, end) in zip(titles, pairwise(self._edges(titles)), strict=True):
            align, left, right = self._set(title, title.x - start, end - title.x)
            padding = f"0 {right:.2f}mm 0 {left:.2f}mm"
            style = f"width:{end - start - 0.01:.2f}mm;padding:{padding};text-align:{align}"
            slots.append({"letter": title.letter, "text": title.text, "style": style})
        return slots

    def _widths(self, title: Title) -> tuple[float, float]:
        """Estimate a title's width in mm with a word on each line, and with all on one line."""
        words = estimate_word_widths(title.text, title.letter)
        return self.em * max(words, default=0), self.em * (sum(words) + 0.3 * (len(words) - 1))

    def _edges(self, titles: list[Title]) -> list[float]:
        """Put the edges halfway between the lines, then push them apart until no word need be broken."""
        needs = [self._widths(title)[0] + (self.space * self.em if title.text else 0) for title in titles]
        if self.is_key:
            more = [whole - least for least, whole in map(self._widths, titles)]
            share = min(1, max(0, self.width - sum(needs)) / (sum(more) or 1))
            needs = [need + share * each for need, each in zip(needs, more, strict=True)]
        needs = [need * min(1, self.width / sum(needs)) for need in needs]
        halfway = [0, *((a.x + b.x) / 2 for a, b in pairwise(titles)), self.width]
        # Pushed first one way and then the other, so that neighbours give way alike.
        rightward, leftward = halfway[:], halfway[:]
        inner = list(range(1, len(titles)))
        for edges, passes in ((rightward, (1, -1)), (leftward, (-1, 1))):
            for way in passes:
                for i in inner[::way]:
                    if way > 0:
                        edges[i] = max(edges[i], edges[i - 1] + needs[i - 1])
                    else:
                        edges[i] = min(edges[i], edges[i + 1] - needs[i])
        return [(a + b) / 2 for a, b in zip(rightward, leftward, strict=True)]

    def _set(self, title: Title, before: float, after: float) -> tuple[str, float, float]:
        """Return the alignment, and the left and right padding, that bring a title nearest its line."""
        least, whole = self._widths(title)
        spare = max(0, before + after - max(least, min(whole, COMFORTABLE * self.em)))
        gutter = self.space * self.em / 4
        if title.side:
            first = self.em * (
                0.3 + sum(estimate_word_widths(title.text, title.letter)[:2])
            )  # letter and name
            free = before + after - max(least, min(first, whole))
            inset = max(0, min(2.5 + (before if title.side > 0 else after), free))
            return ("right", 0, inset) if title.side < 0 else ("left", inset, 0)
        if abs(before - after) <= spare:
            return "center", max(gutter, before - after), max(gutter, after - before)
        if spare == 0 and abs(before - after) < 0.2 * least:
            return "center", gutter, gutter
        return "left" if before < after else "right", gutter, gutter
