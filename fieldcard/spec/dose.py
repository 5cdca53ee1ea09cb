"""The [dose] table."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from fieldcard.rule.digits import plain, significant
from fieldcard.spec.drug_strength import find_disagreement
from fieldcard.spec.section import Mistake, Positive, Section, Text


class DoseSpec(Section):
    drug: Text = Field(min_length=1)
    mg_per_kg: Positive
    mg_per_ml: Positive = Field(description="The concentration in the bottle.")
    route: Text = Field(min_length=1)
    syringe_step: Positive = Field(description="The smallest mark on the syringe, in mL.")
    max_mg: Positive | None = Field(None, description="The most that any animal may get.")
    safe_range: tuple[Positive, Positive] | None = Field(None, description="Lowest and highest, in mg/kg.")
    safe_side: Literal["low", "high"] | None = Field(
        None, description="Which way this drug should err. By default, as the loss does."
    )
    approved_by: Text = Field(min_length=1)

    def mistakes(self) -> Iterator[Mistake]:
        if named := find_disagreement(self.drug, self.mg_per_ml):
            strengths = " or ".join(plain(significant(value, 4)) for value in named.mg_per_ml)
            stock = ' If the name\'s strength is the one after dilution, write "diluted to" before it.'
            yield (
                ("mg_per_ml",),
                f'"{named.text}" in the drug\'s name means {strengths} mg/mL, but mg_per_ml is '
                f"{plain(self.mg_per_ml)}. Read the bottle's label, and correct the one that is wrong."
                + (stock if named.diluted else ""),
            )
        if len(plain(self.syringe_step).partition(".")[2]) > 2:
            yield ("syringe_step",), "syringe_step can have at most 2 decimals, such as 0.05."
        if self.safe_range and not self.safe_range[0] <= self.mg_per_kg <= self.safe_range[1]:
            yield (
                ("safe_range",),
                f"safe_range must be [lowest, highest], around mg_per_kg ({self.mg_per_kg:g}).",
            )
