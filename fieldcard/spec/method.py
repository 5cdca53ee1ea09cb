"""The tables that say how to fit and judge: [model], [[compare]], [verify] and [dose]."""

from typing import Literal

from pydantic import Field

from fieldcard.rule.loss import NAMED_LOSSES, Loss
from fieldcard.spec.section import Positive, Section, System, Text

Form = Literal["auto", "linear", "polynomial", "spline", "exponential", "power", "root-log"]


class Weights(Section):
    over: Positive = Field(1, description="What an overestimate counts for.")
    under: Positive = Field(1, description="What an underestimate counts for.")


class ModelSpec(Section):
    form: Form = "auto"
    loss: Literal["relative", "anaesthetic", "antibiotic", "least-squares"] | Weights = "relative"
    degree: int | None = Field(None, ge=1, description="Of a polynomial or a spline.")
    knots: tuple[float, ...] | None = Field(None, description="Of a spline. By default, the quartiles.")
    adjust: Literal["add", "multiply"] | None = Field(None, description="How adjustments are applied.")
    rounding: Literal["simpler", "standard", "finer"] = "standard"
    formula: str | None = Field(None, description="A published formula, in place of a fit.")
    citation: Text = Field("", description="Where the formula was published.")
    recalibrate: str | None = Field(None, description="A rule.json to scale to this data, in place of a fit.")

    @property
    def scoring(self) -> Loss:
        if isinstance(self.loss, Weights):
            return Loss("custom", self.loss.over, self.loss.under)
        return NAMED_LOSSES[self.loss]


class CompareSpec(Section):
    formula: str = Field(description="In the spec's own columns and units.")
    citation: Text
    add: dict[str, dict[str, float]] = Field({}, description="By column and level: what to add afterwards.")


class VerifySpec(Section):
    tolerance: Positive | dict[System, Positive] = Field(10, description="Percent; or one figure per system.")
    share: float = Field(90, ge=50, le=100, description="Percent of test rows that must be within it.")
    holdout: float = Field(20, ge=0, le=50, description="Percent of rows set aside; 0 cross-validates.")
    seed: int = Field(42, ge=0, lt=2**32)

    def tolerance_in(self, system: str) -> float:
        stated = self.tolerance
        return float(
            {str(k): v for k, v in stated.items()}.get(system, 10) if isinstance(stated, dict) else stated
        )


class DoseSpec(Section):
    drug: Text = Field(min_length=1)
    mg_per_kg: Positive
    mg_per_ml: Positive = Field(description="The concentration in the bottle.")
    route: Text = Field(min_length=1)
    syringe_step: Positive = Field(description="The smallest mark on the syringe, in mL.")
    max_mg: Positive | None = Field(None, description="The most that any animal may get.")
    safe_range: tuple[Positive, Positive] | None = Field(None, description="Lowest and highest, in mg/kg.")
    safe_side: Literal["low", "high"] | None = Field(
        None, description="Which way this drug should err. By default, as its safe range or the loss implies."
    )
    approved_by: Text = Field(min_length=1)
