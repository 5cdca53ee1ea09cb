"""Check all of a programme's cards on one file of records. Each is judged as it would be alone."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from fieldcard.dataset.cases.expected_columns import list_rule_columns
from fieldcard.dataset.cases.export_names import name_question, name_species_prefix
from fieldcard.dataset.dataset import LeftOut
from fieldcard.dataset.reading.data_file import DataSource, GivenData, open_data
from fieldcard.dataset.reading.table import Table
from fieldcard.dataset.split import MIN_TEST_ROWS
from fieldcard.errors import InputError, Problem
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.programme.species import collect_species, start_species
from fieldcard.workflows.validate.local_animals import LocalAnimals
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.request import Request, name_column, refuse_option
from fieldcard.workflows.validate.species_tables import (
    SPECIES_HEADERS,
    drop_empty_columns,
    drop_prefix,
    find_species_rows,
    take_species,
)
from fieldcard.workflows.validate.validate import Trial, Validation, try_card

FITS, MISFITS, TOO_FEW, UNCHECKED = "fits", "does not fit", "too few to tell", "not checked"


@dataclass(frozen=True)
class SpeciesVerdict:
    answer: str  # one of the four above
    title: str
    code: str
    records: int
    validation: Validation | None = None
    reason: str = ""  # why there is no validation


@dataclass(frozen=True)
class ProgrammeValidation:
    passed: bool  # some species has weighed animals, and the card of each such species fits them
    verdict: tuple[str, ...]  # in plain words; the first sentence is the answer
    title: str
    release: str
    species: dict[str, SpeciesVerdict]
    left_out: tuple[LeftOut, ...]  # rows of none of the species


def find_field_cards(spec: ProgrammeSpec, units: str | None = None) -> dict[str, ParentCard]:
    """Open the cards of the last release. With no release, make them as a build would."""
    if released := ParentCard.read_last_release(spec.source.files, units):
        order = [*spec.specs, *released]
        return dict(sorted(released.items(), key=lambda each: order.index(each[0])))
    fitted = collect_species(start_species(spec, Options(units=units), lambda job: job).items())
    return {name: ParentCard.of(each.saved, each.verification, units) for name, each in fitted.items()}


def try_programme(
    title: str, cards: Mapping[str, ParentCard], data: GivenData, request: Request
) -> tuple[ProgrammeValidation, dict[str, Trial]]:
    """Return the whole verdict, and the trial of each species that could be judged."""
    wanted, source = [*SPECIES_HEADERS, *request.column.values()], open_data(data)
    for name, card in cards.items():
        for each in list_rule_columns(card.rule, card.wording):
            wanted += [each.name, name_species_prefix(name) + name_question(each.name, each.unit)]
    table = request.read_table(source, wanted)
    rows, left_out = find_species_rows(table, {name: card.saved.title for name, card in cards.items()})
    tables = {name: take_species(table, name, rows[name]) for name in cards}
    requests = _share_request(request, cards, tables)
    species, trials, problems = {}, {}, list[Problem]()
    for name, card in cards.items():
        verdict = SpeciesVerdict(UNCHECKED, card.saved.title, card.rule.code, len(tables[name]))
        species[name] = replace(verdict, reason="There are no records.")
        try:
            if verdict.records:
                trials[name] = try_card(_read_species(name, card, source, requests[name], tables[name]))
                found = trials[name].found
                answer = TOO_FEW if found.score.rows < MIN_TEST_ROWS else FITS if found.passed else MISFITS
                species[name] = replace(verdict, answer=answer, validation=found)
        except InputError as error:
            first = error.problems[0]
            if first.kind in ("no rows", "none inside"):
                answer = UNCHECKED if first.kind == "no rows" else TOO_FEW
                species[name] = replace(
                    verdict, answer=answer, reason=first.cause[0].upper() + first.cause[1:]
                )
            else:
                problems += (_name_species(name, problem) for problem in error.problems)
    if problems:
        raise InputError(*problems)
    answers = {each.answer for each in species.values()} - {UNCHECKED}
    release = next(iter(cards.values())).release
    words = tuple(_in_words(species, release))
    return ProgrammeValidation(answers == {FITS}, words, title, release, species, tuple(left_out)), trials


def _name_species(name: str, problem: Problem) -> Problem:
    values = problem.values | {"species": name}
    return Problem(problem.kind, f"{name}: {problem.cause}", problem.cure, problem.place, **values)


def _share_request(
    request: Request, cards: Mapping[str, ParentCard], tables: Mapping[str, Table]
) -> dict[str, Request]:
    """Give each species the options that name one of its columns. One that suits no species is refused."""

    def has_column(species: str, typed: str) -> bool:
        with suppress(InputError):
            return bool(
                name_column("", typed, list_rule_columns(cards[species].rule, cards[species].wording))
            )
        return False

    def take(species: str, named: Mapping[str, str]) -> dict[str, str]:
        own = {drop_prefix(typed, species): drop_prefix(value, species) for typed, value in named.items()}
        return {typed: value for typed, value in own.items() if has_column(species, typed)}

    absent = dict.fromkeys(request.not_recorded, "")
    for keyword, named in (("column", request.column), ("unit", request.unit), ("not_recorded", absent)):
        for typed in named:
            if not any(take(name, {typed: ""}) for name in cards):
                raise refuse_option(keyword, f'no species has a column "{typed}".')
    for typed in request.read_keeps():
        if not any(table.find(drop_prefix(typed, name)) for name, table in tables.items()):
            raise refuse_option("keep", next(iter(tables.values())).lacks(typed))
    return {
        name: replace(
            request,
            column=take(name, request.column),
            unit=take(name, request.unit),
            not_recorded=[*take(name, absent)],
        )
        for name in cards
    }


def _read_species(
    name: str, card: ParentCard, source: DataSource, request: Request, table: Table
) -> LocalAnimals:
    keeps = {drop_prefix(typed, name): keep for typed, keep in request.read_keeps().items()}
    # A limit on a column that this species never fills is a limit on another species.
    keeps = {
        typed: keep
        for typed, keep in keeps.items()
        if (c := table.find(typed)) and (c.filled.any() or keep.levels)
    }
    try:
        herd = LocalAnimals(card, source, request, drop_empty_columns(table, [*map(table.find, keeps)]))
    except InputError:  # one of its own columns may be empty, as when no animal was weighed
        herd = LocalAnimals(card, source, request, table)
    herd.keeps = keeps
    return herd


def _in_words(species: Mapping[str, SpeciesVerdict], release: str) -> Iterator[str]:
    sentences = {
        MISFITS: "The card does not fit these animals: {}.",
        TOO_FEW: "Too few weighed animals get an estimate, so there is no verdict for: {}.",
        FITS: "The card fits these animals: {}.",
        UNCHECKED: "Not checked, for lack of animals that were both weighed and measured: {}.",
    }
    for answer, sentence in sentences.items():
        if names := [name for name, each in species.items() if each.answer == answer]:
            yield sentence.format(", ".join(names))
    if release:
        yield f"These are the versions in the field, from the release of {release}."
    if others := [
        name for name, each in species.items() if each.validation and each.validation.other_versions
    ]:
        yield f"Some records were made under another version: {', '.join(others)}."
