"""The tables that say how to fit and judge: [model], [[compare]] and [verify]."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from fieldcard.rule.loss import USUAL_SCATTER
from fieldcard.spec.section import Mistake, Name, Number, Positive, Section, System, Text, Whole

Form = Literal["auto", "linear", "polynomial", "spline", "exponential", "power", "log-polynomial", "root-log"]


class Weights(Section):
    over: Positive = Field(1, description="What an overestimate counts for.")
    under: Positive = Field(1, description="What an underestimate counts for.")


class ModelSpec(Section):
    form: Form = "auto"
    loss: Literal["relative", "anaesthetic", "antibiotic", "least-squares"] | Weights = "relative"
    degree: Whole | None = Field(None, ge=1, description="Of a polynomial, a spline or a log-polynomial.")
    knots: tuple[Number, ...] | None = Field(None, description="Of a spline. By default, the quartiles.")
    adjust: Literal["add", "multiply"] | None = Field(None, description="How adjustments are applied.")
    rounding: Literal["simpler", "standard", "finer"] = "standard"
    formula: str | None = Field(None, description="A published formula, in place of a fit.")
    citation: Text = Field("", description="Where the formula was published.")
    unusual_weight: bool = Field(False, description="The weights are right, though no livestock is so built.")
    recalibrate: Name | None = Field(
        None, description="A rule.json to scale to this data, in place of a fit."
    )

    def mistakes(self) -> Iterator[Mistake]:
        if self.degree is not None and self.form not in ("polynomial", "spline", "log-polynomial"):
            forms = '"polynomial", "spline" or "log-polynomial"'
            yield ("degree",), f"degree needs form = {forms}. Set the form, or remove it."
        if self.form == "spline" and (self.degree or 1) > 3:
            yield ("degree",), "the degree of a spline must be 1, 2 or 3."
        if self.knots is not None and self.form != "spline":
            yield ("knots",), 'knots needs form = "spline". Set the form, or remove it.'
        if self.knots is not None and (not self.knots or list(self.knots) != sorted(set(self.knots))):
            yield ("knots",), "knots must be one or more different numbers, in rising order."
        if self.formula is not None and self.recalibrate:
            yield ("recalibrate",), "formula and recalibrate each take the place of a fit. Remove one."
        if self.formula is not None and not self.formula.strip():
            yield ("formula",), "formula is empty. Write one, or remove the line."


class CompareSpec(Section):
    formula: str = Field(description="In the spec's own columns and units.")
    citation: Text
    add: dict[str, dict[str, Number]] = Field({}, description="By column and level: what to add afterwards.")
    rescale: bool = Field(False, description="Print it, rescaled, unless the fit is clearly better.")

    def mistakes(self) -> Iterator[Mistake]:
        if self.rescale and self.add:
            yield ("rescale",), "a formula with add cannot be rescaled. Remove one of the two."


class VerifySpec(Section):
    tolerance: Positive | dict[System, Positive] = Field(10, description="Percent; or one figure per system.")
    within: Positive | Annotated[dict[System, Positive], Field(min_length=1)] | None = Field(
        None, description="A tolerance in the target's own unit, in place of percent; or one per system."
    )
    share: Number = Field(90, ge=50, le=100, description="Percent of test rows that must be within it.")
    holdout: Number = Field(20, ge=0, le=50, description="Percent of rows set aside; 0 cross-validates.")
    seed: Whole = Field(42, ge=0, lt=2**32)
    scatter: Number = Field(
        USUAL_SCATTER,
        ge=2,
        le=50,
        description="Percent by which weights scatter about a formula that has no data.",
    )

    def mistakes(self) -> Iterator[Mistake]:
        if self.within and "tolerance" in self.model_fields_set:
            yield ("within",), "tolerance is in percent, and within is in the target's unit. Remove one."

    def tolerance_in(self, system: str) -> float:
        """Return the percentage, which holds unless `within` is stated."""
        if isinstance(self.tolerance, dict):
            return float(next((value for name, value in self.tolerance.items() if name == system), 10))
        return float(self.tolerance)
