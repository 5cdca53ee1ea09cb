"""Draw a nomogram into the room that its page has."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from markupsafe import Markup

from fieldcard.aids.nomogram import Nomogram
from fieldcard.aids.rulers import Rulers
from fieldcard.aids.samples import example
from fieldcard.aids.steps import Steps
from fieldcard.aids.straightedge import Straightedge
from fieldcard.language.words import Words
from fieldcard.render.ink import Ink, Point
from fieldcard.render.job import Job
from fieldcard.render.names import heading

LEFT, RIGHT = (-1, 0), (1, 0)
END_ROOM = 1.7  # mm above and below the scales, for half a label
NARROWEST_TITLE = 17  # mm


class Title(NamedTuple):
    x: float
    letter: str
    text: Markup
    side: int = 0  # -1 ends at x, 1 starts there, 0 is centred on it
    below: bool = False


@dataclass(frozen=True)
class Chart:
    job: Job
    words: Words
    fonts: tuple[str, ...]
    steps: Steps  # for its letters
    nomogram: Nomogram
    second: Nomogram | None = None  # the same chart in the other system of units

    @property
    def least_height(self) -> float:
        return self.nomogram.size.length + 2 * END_ROOM

    def instructions(self, letter: Callable[[str], Markup]) -> list[Markup]:
        say, chart, result = self.words.say, self.nomogram, letter(self.steps.base)
        letters = [letter(name) for name in self.steps.measures]
        if not isinstance(chart, Straightedge):
            return [
                say("read_points", result=result)
                if letters[1:]
                else say("read_ruler", first=letters[0], result=result)
            ]
        first, second, *others = (letters[i] for i in chart.order)
        if not others:
            return [say("read_straightedge", first=first, second=second, result=result)]
        return [
            say("read_first_turn", first=first, second=second, line=1),
            *(say("read_next_turn", next=name, line=n) for n, name in enumerate(others[:-1], 2)),
            say("read_last_turn", next=others[-1], result=result),
        ]

    def draw(self, width: float, height: float) -> dict[str, Any]:
        size = self.nomogram.size
        zoom = max(1, min(width / size.width, height / self.least_height, 1.1 * width / 128, 1.5))
        ink = Ink(width, height, self.fonts, self.words.digits, zoom)
        stretch = (height - 2 * END_ROOM * zoom) / size.length

        def point(x: float, up: float) -> Point:
            return x, height - END_ROOM * zoom - up * stretch

        if isinstance(self.nomogram, Straightedge):
            titles = self._straightedge(self.nomogram, ink, point)
        else:
            titles = self._rulers(ink, point)
        return ink.image() | _title_rows(titles, width)

    def _title(self, index: int | None, *charts: Nomogram | None) -> tuple[str, Markup]:
        """Of a measure's scale, or of the result's. With two systems, the units stand as their ticks do."""
        rule = self.job.rule
        part = rule.target if index is None else rule.measures[index]
        units = list(dict.fromkeys(chart.unit(part.unit) for chart in charts if chart))
        text = heading(self.job.spec, self.words, part.column, units[0] if len(units) == 1 else "")
        if index is None and self.steps.total and self.job.kind != "nomogram":
            # The adjustments are on the other side of the card, so this must not pass for the answer.
            return self.steps.base, self.words.say("subtotal")
        if units[1:]:
            text += Markup('<br><span class="ltr unit" dir="ltr">{} | {}</span>').format(
                *map(self.words.unit, units)
            )
        return self.steps.base if index is None else self.steps.measures[index], text

    def _straightedge(
        self, chart: Straightedge, ink: Ink, point: Callable[[float, float], Point]
    ) -> list[Title]:
        second = self.second if isinstance(self.second, Straightedge) else None
        edge = max(chart.room, second.room if second else 0) * ink.zoom

        def x_of(across: float) -> float:
            return edge + across * (ink.width - 2 * edge)

        titles = []
        for number, across in enumerate(chart.sums[:-1], 1):
            ink.line(point(x_of(across), 0), point(x_of(across), chart.size.length), weight=0.2)
            titles.append(Title(x_of(across), "", self.words.number(number)))
        for index in (*range(len(chart.scales)), None):
            across = chart.sums[-1] if index is None else chart.across[index]
            # Outer scales face outward, clear of the straight-edge; the result faces the wider gap.
            side = LEFT if across == 0 or (len(chart.scales) == 2 and 0.5 < across < 1) else RIGHT
            x, charts = x_of(across), (chart, second)
            ink.line(point(x, 0), point(x, chart.size.length), weight=0.5 if index is None else 0.35)
            for each, toward in zip(charts, (side, (-side[0], 0)), strict=True):
                if each:
                    scale = each.result if index is None else each.scales[index]
                    ink.scale(scale.ticks, lambda up, x=x: point(x, up), toward)  # type: ignore[misc]
            titles.append(Title(x, *self._title(index, *charts[:: -side[0]])))
        for laying in chart.path(self.job.rule.readings(example(self.job.rule))):
            start, end, crossing = (point(x_of(across), float(up[0])) for across, up in laying)
            ink.dashes(start, end)
            for centre in (start, end, crossing):
                ink.ring(centre)
        return titles

    def _rulers(self, ink: Ink, point: Callable[[float, float], Point]) -> list[Title]:
        charts = [chart for chart in (self.nomogram, self.second) if isinstance(chart, Rulers)]
        rulers = [(chart, index, ruler) for chart in charts for index, ruler in enumerate(chart.all)]
        spare = (ink.width - sum(r.given.room + r.found.room for _, _, r in rulers) * ink.zoom) / len(rulers)
        readings = self.job.rule.readings(example(self.job.rule))
        shown = [*readings, sum(charts[0].found(readings))]
        titles, left = [], 0.0
        for chart, index, ruler in rulers:
            x = left + spare / 2 + ruler.given.room * ink.zoom
            left = x + ruler.found.room * ink.zoom + spare / 2
            ink.line(point(x, 0), point(x, chart.size.length), weight=0.4)
            for scale, toward in ((ruler.given, LEFT), (ruler.found, RIGHT)):
                ink.scale(scale.ticks, lambda up, x=x: point(x, up), toward)  # type: ignore[misc]
            if not chart.total:
                titles += [Title(x, *self._title(index, chart), -1), Title(x, *self._title(None, chart), 1)]
            elif ruler is chart.total:
                titles += [
                    Title(x, *self._title(None, chart)),
                    Title(x, "", self.words.say("total"), -1, True),
                ]
            else:
                titles += [
                    Title(x, *self._title(index, chart)),
                    Title(x, "", self.words.say("points"), 1, True),
                ]
            if chart is self.nomogram:
                up = float(ruler.given.place(shown[index])[0])
                reach = min(spare / 2 + min(ruler.given.room, ruler.found.room) * ink.zoom - 0.5, 20)
                ink.dashes(point(x - reach, up), point(x + reach, up))
                ink.ring(point(x, up))
        return titles


def _title_rows(titles: list[Title], width: float) -> dict[str, Any]:
    """Titles go above their lines. One with no room there goes below."""
    above = sorted((title for title in titles if not title.below), key=lambda title: (title.x, title.side))
    below = [title for title in titles if title.below]
    for title in [] if below else above[1:-1]:
        if not title.side and min(abs(t.x - title.x) for t in above if t is not title) < NARROWEST_TITLE:
            above.remove(title)
            below.append(title)
    return {"above": _slots(above, width), "below": _slots(below, width)}


def _slots(titles: list[Title], width: float) -> list[dict[str, Any]]:
    """Each title gets the width up to halfway to its neighbours, and stands as near its line as it can."""
    edges = [0, *((a.x + b.x) / 2 for a, b in pairwise(titles)), width] if titles else []
    slots = []
    for title, (start, end) in zip(titles, pairwise(edges), strict=True):
        before, after = title.x - start, end - title.x
        if title.side:
            # Under the side of the line that it names, as far as the slot's width allows.
            inset = min(2.5 + (before if title.side > 0 else after), max(0, end - start - 13))
            align, pad = ("right", (0.0, inset)) if title.side < 0 else ("left", (inset, 0.0))
        elif 2 * min(before, after) >= min(NARROWEST_TITLE + 8, end - start - 1):
            align, pad = "center", (max(0, before - after), max(0, after - before))
        else:
            align, pad = "left" if before < after else "right", (0.5, 0.5)
        style = (
            f"width:{end - start - 0.01:.2f}mm;padding:0 {pad[1]:.2f}mm 0 {pad[0]:.2f}mm;text-align:{align}"
        )
        slots.append({"letter": title.letter, "text": title.text, "style": style})
    return slots
