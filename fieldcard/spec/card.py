"""The [card] table: what is printed beside the rule, and how it looks."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from fieldcard.rule.card import ACCENT
from fieldcard.spec.section import Day, Mistake, Name, Positive, Section, System, Text


class CardSpec(Section):
    purpose: Text = Field("", description="What the card is for. By default, the doses or the loss say.")
    population: Text = Field("", description="Which animals the data came from.")
    credit: Text = Field("", description="Who collected the data.")
    cautions: tuple[Text, ...] = Field((), description='Each is listed under "Do not use".')
    uses: tuple[Literal["range", "trend", "compare"], ...] = Field(
        (), description="Also print the likely range, the trend in words, or a worksheet for fair comparison."
    )
    drawing: Name | None = Field(None, description="An SVG, PNG or JPEG of where to measure.")
    logo: Name | None = Field(None, description="An SVG, PNG or JPEG.")
    issued: Day | None = Field(None, description="The day on which the card is issued.")
    review_by: Day | None = Field(None, description="The day by which it must be checked again.")
    not_for_use: bool = Field(False, description="Mark every side as an example that must not be used.")
    scale_from: Positive | None = Field(
        None, description="Start the dose bands at this weight, for young stock that can go on a scale."
    )
    organisation: Text = ""
    contact: Text = ""
    accent: str = Field(ACCENT, pattern=r"^#([0-9a-fA-F]{3}){1,2}$", description="A colour, as #rrggbb.")
    fonts: tuple[Name, ...] = Field((), description="Font files to use before the system's.")
    languages: tuple[str, ...] = Field(
        ("en",), min_length=1, description="Printed unless others are asked for."
    )
    report_language: Literal["en", "es", "fr", "pt"] = Field("en", description="The language of report.pdf.")
    written_in: str = Field("en", description="The language of the spec's own text.")
    digits: Literal["latin", "native"] = "latin"
    units: tuple[System, ...] = Field((), description="Systems to fit a rule for. The first is printed.")
    both_units: bool = Field(False, description="Show the other system too on the full-page nomogram.")

    def mistakes(self) -> Iterator[Mistake]:
        if self.issued and self.review_by and self.review_by <= self.issued:
            yield ("review_by",), f"review_by must be later than issued ({self.issued}). Correct one of them."
