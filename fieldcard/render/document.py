"""A page source: a template, its data, and the layouts to try for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from jinja2 import Environment

from fieldcard.fingerprint import fingerprint
from fieldcard.language.words import Words
from fieldcard.render.assets import Assets, stylesheet
from fieldcard.render.paper import Paper
from fieldcard.render.parts.text_size import measure_longest_word
from fieldcard.render.templating import fill, load_shipped_environment, make_environment

TemplateData = dict[str, Any]  # text, numbers, lists and functions, which only a template looks inside


class Layout(NamedTuple):
    name: str
    most_pages: int
    elastic: bool = True  # its spare room is measured and shared out, which takes a sizing pass first
    heights: Mapping[str, float] | None = None  # of those elastic parts that are fixed instead
    dense: bool = (
        False  # a grid of bands crowds the front of a card, so the rest is set as closely as it can be
    )
    brief: bool = False  # it leaves out what the reader can do without


@dataclass(frozen=True)
class Document:
    name: str  # for messages: "sw/card.pdf"
    template: str
    context: TemplateData
    layouts: tuple[Layout, ...]  # the first that fits is printed
    paper: Paper
    words: Words
    assets: Assets
    must_show: tuple[str, ...] = ()  # text that no template may leave out
    bleed: bool = False
    # By a drug's name, the text that must be on each side or strip that holds one of its amounts.
    beside_doses: Mapping[str, Sequence[str]] = field(default_factory=dict)
    is_tagged: bool = True  # for screen readers; binding several PDFs into one loses their tags
    # The least and greatest height in mm of each elastic part, filled in as the template asks for them.
    limits: dict[str, tuple[float, float]] = field(default_factory=dict)

    @cached_property
    def _environment(self) -> Environment:
        """A card's own templates are compiled once for each document, so that an edit is never missed."""
        assets = self.assets
        return make_environment(assets.files) if assets.has_templates else load_shipped_environment()

    def html(
        self, layout: Layout, heights: Mapping[str, float] | None = None, *, sizing: bool = False
    ) -> str:
        """Fill in the template. For `sizing`, it may leave out whatever adds nothing to the page's height."""

        def room(name: str, least: float, most: float) -> float:
            self.limits[name] = least, most
            return round({**(heights or {}), **(layout.heights or {})}.get(name, least), 2)

        language = self.words.language
        frame: TemplateData = {
            "t": self.words.say,
            "_": self.words.text,
            "n": self.words.number,
            "notice": self.words.notice,
            "room": room,
            "sizing": sizing,
            "widest": lambda text, least: round(max(least, measure_longest_word(text)), 1),
            "layout": layout.name,
            "brief": layout.brief,
            "dense": layout.dense,
            "most_pages": layout.most_pages,
            "lang": language.tag,
            "direction": "rtl" if language.rtl else "ltr",
            "paper": self.paper._asdict() | {"foot": self.paper.foot, "text_height": self.paper.text_height},
            "bleed": self.bleed,
            "look": self.assets.look,
        }
        own = self.assets.files.locate("templates") if self.assets.has_templates else None
        return fill(self._environment, own, self.template, frame | self.context)

    def fingerprint(self) -> str:
        """Fingerprint the pages' text and style, but not the files that they load."""
        return fingerprint([[self.html(layout) for layout in self.layouts], stylesheet()])
