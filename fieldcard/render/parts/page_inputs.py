"""What every kind of page is set from."""

from functools import cache, partial
from typing import Any, NamedTuple

from markupsafe import Markup

from fieldcard.aids.nomogram.nomogram import Nomogram
from fieldcard.aids.steps.steps import Steps
from fieldcard.language.words import Words
from fieldcard.render.assets import Assets
from fieldcard.render.document import Layout
from fieldcard.render.drawing.nomogram import NomogramDrawing
from fieldcard.render.job import Job
from fieldcard.render.paper import Paper

Context = dict[str, Any]
Page = tuple[Paper, tuple[Layout, ...], Context]


class PageInputs(NamedTuple):
    job: Job
    words: Words
    assets: Assets
    steps: Steps

    def nomogram(self, name: str) -> Nomogram:
        return self.job.aid(name, Nomogram)  # type: ignore[type-abstract]

    def chart(
        self, nomogram: Nomogram, width: float, tallest: float, second: Nomogram | None = None
    ) -> Context:
        chart = NomogramDrawing(self.job, self.words, self.assets.fonts, self.steps, nomogram, second)
        drawn = cache(partial(chart.draw, width))
        return {
            "instructions": chart.instructions(letter),
            "least": chart.least_height,
            "most": max(tallest, chart.least_height),
            "width": f"{width:.2f}mm",
            "draw": lambda height: drawn(height),
        }


def letter(name: str) -> Markup:
    """The ringed letter that names a box or a scale."""
    return Markup('<b class="letter">{}</b>').format(name) if name else Markup()


def list_layouts(pages: int, most_pages: int) -> tuple[Layout, ...]:
    """Tighter spacing is tried before more pages are. Type never shrinks."""
    return Layout("roomy", pages), Layout("tight", pages), Layout("flowing", most_pages)
