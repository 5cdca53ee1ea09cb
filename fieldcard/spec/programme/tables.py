"""The tables of a programme. Each setting that a card has too is taken from the card's own table."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, create_model

from fieldcard.spec.card import CardSpec
from fieldcard.spec.dose import DoseSpec
from fieldcard.spec.product import ProductSpec
from fieldcard.spec.section import Mistake, Name, Positive, Section, Text, Whole

# The settings of [card] that a programme states once, for all of its species.
SHARED = (
    *("organisation", "contact", "languages", "logo", "accent", "fonts", "digits", "units"),
    *("issued", "review_by", "not_for_use"),
)
# The settings that a species may give its card, each with its table there.
OWN = {"scale_from": "card", "scatter": "verify"}
Rounds = Annotated[Positive, Field(le=365)]


def _borrow(name: str, section: type[Section], keys: Iterable[str]) -> Any:
    """Make a table of some of another's settings. They are checked together once they are back in a card."""
    fields: dict[str, Any] = {k: (section.model_fields[k].annotation, section.model_fields[k]) for k in keys}
    return create_model(name, __base__=Section, **fields)


if TYPE_CHECKING:
    SharedSettings = CardSpec
    DoseSettings = Section
else:
    SharedSettings = _borrow("SharedSettings", CardSpec, SHARED)
    DoseSettings = _borrow(
        "DoseSettings", DoseSpec, (k for k in DoseSpec.model_fields if k not in ProductSpec.model_fields)
    )


class KitProductSpec(ProductSpec):
    drug: Text = Field(min_length=1, max_length=200, alias="name")

    def mistakes(self) -> Iterator[Mistake]:
        for keys, message in super().mistakes():
            yield (("name",), message.replace("drug", "name", 1)) if keys == ("drug",) else (keys, message)


class SpeciesDoseSpec(DoseSettings):
    product: Name = Field(description="The name of a [[product]].")
    approved_by: Text = Field("", description="By default, the programme's.")
    route: Text = Field("", max_length=200, description="If the label gives this species another route.")
    syringe_step: Positive | None = Field(None, description="If this species is dosed with another syringe.")


class SpeciesSpec(Section):
    card: Name = Field(description="A ready card, or the folder of one of your own.")
    name: str = Field("", description="Its folder in the output. By default, that of its card.")
    head: Annotated[Whole, Field(ge=0, le=10**10)] | None = Field(None, description="Animals to treat.")
    usual_kg: Positive | None = Field(None, description="What one of them usually weighs.")
    rounds: Rounds | None = Field(None, description="Treatments in a year. By default, the programme's.")
    scale_from: Positive | None = Field(None, description="Start its bands at this weight, for young stock.")
    scatter: Positive | None = Field(None, description="Percent by which weights scatter about a formula.")
    dose: tuple[SpeciesDoseSpec, ...] = ()

    @property
    def folder_name(self) -> str:
        path = PurePath(self.card)
        is_in_folder = path.name == "card.toml"
        return self.name or (path.parent.name if is_in_folder else path.name.removesuffix(".toml"))
