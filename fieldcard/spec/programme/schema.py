"""A whole programme."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PrivateAttr

from fieldcard.bundled import PROGRAMME_NAME
from fieldcard.errors import InputError, Place, Problem, did_you_mean
from fieldcard.spec.card import CardSpec
from fieldcard.spec.programme.species import make_species_spec
from fieldcard.spec.programme.tables import SHARED, KitProductSpec, Rounds, SharedSettings, SpeciesSpec
from fieldcard.spec.schema import FOLDER_NAME, MOST_DRUGS, Spec
from fieldcard.spec.section import Mistake, Number, Text, find_mistakes
from fieldcard.spec.source import SpecSource

MOST_SPECIES = 12
MOST_PRODUCTS = 24


class ProgrammeSpec(SharedSettings):
    title: Text = Field(min_length=1, max_length=200)
    approved_by: Text = Field("", description="Who approves the doses. It is printed with them.")
    rounds: Rounds = Field(1, description="Treatments in a year, for the order.")
    wastage: Number = Field(10, ge=0, le=100, description="Percent to add to the order.")
    product: tuple[KitProductSpec, ...] = ()
    species: tuple[SpeciesSpec, ...] = Field(min_length=1)
    _source: SpecSource = PrivateAttr(SpecSource(Path(PROGRAMME_NAME)))
    _specs: dict[str, Spec] = PrivateAttr(default_factory=dict)

    def model_post_init(self, source: SpecSource | None, /) -> None:
        """Run every check, and those of each species' card, so that no programme can exist unchecked."""
        self._source = source or self._source
        if mistakes := list(find_mistakes(self)):
            raise self._source.refuse(mistakes)
        self._specs, problems = {}, list[Problem]()
        settings = self.model_dump(exclude_unset=True)
        for index, species in enumerate(self.species):
            try:
                self._specs[species.folder_name] = make_species_spec(
                    settings, index, species.folder_name, self._source
                )
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*problems)
        if mistakes := list(self._title_mistakes()):
            raise self._source.refuse(mistakes)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        copy.model_post_init(None)
        return copy

    @property
    def source(self) -> SpecSource:
        return self._source

    @property
    def specs(self) -> dict[str, Spec]:
        """Each species' ordinary spec, by the name of its folder in the output."""
        return self._specs

    @property
    def output_name(self) -> str:
        return self._source.path.resolve().parent.name.lstrip(".") or "programme"

    def where(self, *keys: str | int) -> Place:
        return self._source.where(keys)

    def mistakes(self) -> Iterator[Mistake]:
        yield from CardSpec(**self.model_dump(include={*SHARED})).mistakes()
        if 0 < self.wastage < 1:
            yield ("wastage",), "wastage is in percent, so write 10 for a tenth."
        for table, what, most in (
            ("species", "species", MOST_SPECIES),
            ("product", "products", MOST_PRODUCTS),
        ):
            if (count := len(getattr(self, table))) > most:
                cause = f"there are {count} {what}, and the limit is {most}."
                yield (table, most), f"{cause} Remove some, or make a second programme."
        products = [product.drug for product in self.product]
        for index in _find_repeats(products):
            yield (
                ("product", index, "name"),
                f'two products are called "{products[index]}". Rename one.',
            )
        for index in _find_repeats([species.folder_name for species in self.species]):
            yield (
                ("species", index, "card"),
                "two species have this name. Remove one, or rename it.",
            )
        for index, species in enumerate(self.species):
            for keys, message in self._species_mistakes(species, products):
                yield ("species", index, *keys), message

    def _species_mistakes(self, species: SpeciesSpec, products: list[str]) -> Iterator[Mistake]:
        if not FOLDER_NAME.fullmatch(species.folder_name):
            yield ("name",), 'this species needs a plain name for its folder, such as name = "goats".'
        if (count := len(species.dose)) > MOST_DRUGS:
            yield (
                ("dose", MOST_DRUGS),
                f"there are {count} drugs, and the limit is {MOST_DRUGS}. Remove some.",
            )
        for index in _find_repeats([dose.product for dose in species.dose]):
            yield ("dose", index, "product"), "this product has a dose for this species already. Remove one."
        for index, dose in enumerate(species.dose):
            if dose.product not in products:
                cure = did_you_mean(dose.product, products) or " Add a [[product]] with that name."
                yield ("dose", index, "product"), f'there is no product "{dose.product}".{cure}'
        if not self.approved_by.strip() and not all(dose.approved_by for dose in species.dose):
            yield (
                ("dose",),
                'nobody has approved these doses. Add approved_by = "..." at the top.',
            )

    def _title_mistakes(self) -> Iterator[Mistake]:
        """A reader finds a species by its card's title, so no two may share one."""
        titles = [spec.title for spec in self._specs.values()]
        for index in _find_repeats(titles):
            cause = f'two cards have the title "{titles[index]}", and a reader could not tell them apart.'
            yield ("species", index, "card"), f"{cause} Change the title of one."


def _find_repeats(names: list[str]) -> list[int]:
    folded = ["".join(name.casefold().split()) for name in names]
    return [index for index, name in enumerate(folded) if name in folded[:index]]
