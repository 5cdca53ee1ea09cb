"""Check a card, or all of a programme's, on newly weighed animals."""

import tomllib
from collections.abc import Mapping

from fieldcard.browser.jobs.opening import Shown, open_project, require_cards
from fieldcard.browser.saving.project import READING, Project
from fieldcard.browser.saving.settings_text import change_settings
from fieldcard.browser.workers import report_progress
from fieldcard.card_files import NamedFile
from fieldcard.dataset.cases.expected_columns import list_rule_columns
from fieldcard.errors import InputError, Problem
from fieldcard.spec.toml_writing import toml_value
from fieldcard.workflows.validate.local_animals import LocalAnimals
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.programme import ProgrammeValidation, try_programme
from fieldcard.workflows.validate.request import Request
from fieldcard.workflows.validate.validate import Trial, try_card
from fieldcard.workflows.validate.verdict_pdf import print_verdict

_NOT_RECORDED = "-"


def check_animals(project: Project, sheet: NamedFile, chosen: Mapping[str, str]) -> Shown:
    """`chosen` may name a species, and say how to read the file and which of its headers is which."""
    shown, request = dict[str, object](), _make_request(chosen)
    title, cards = _open_cards(project, chosen)
    try:
        if card := cards.get(""):
            columns = list_rule_columns(card.rule, card.wording)
            table = request.read_table(sheet, [each.name for each in columns])
            shown = {"columns": columns, "headers": [each.header for each in table.columns if each.header]}
        programme, trials = _try_cards(title, cards, sheet, request)
    except InputError as error:
        return shown | {"problems": [_offer_keep(each, request.keep) for each in error.problems]}
    return shown | {"programme": programme, "found": {name: each.found for name, each in trials.items()}}


def make_verdict_pdf(project: Project, sheet: NamedFile, chosen: Mapping[str, str]) -> NamedFile:
    programme, trials = _try_cards(*_open_cards(project, chosen), sheet, _make_request(chosen))
    return NamedFile(f"{project.folder.name}-verdict.pdf", print_verdict(trials, programme))


def _open_cards(project: Project, chosen: Mapping[str, str]) -> tuple[str, dict[str, ParentCard]]:
    """Open the released cards, or else those that would print. One that is checked alone has no name."""
    opened, species = open_project(project), chosen.get("species", "")
    cards = ParentCard.read_last_release(opened.source.files, None)
    if not cards or (species and species not in cards):
        fitted = require_cards(opened)
        cards = {name: ParentCard.of(each.saved, each.verification) for name, each in fitted.items()}
    return opened.title, {"": cards[species]} if species in cards else cards


def _make_request(chosen: Mapping[str, str]) -> Request:
    column, unit = (
        {name.removeprefix(key): text for name, text in chosen.items() if name.startswith(key) and text}
        for key in ("column:", "unit:")
    )
    absent = [name for name, header in column.items() if header == _NOT_RECORDED]
    column = {name: header for name, header in column.items() if name not in absent}
    sheet, encoding, decimal = map(chosen.get, READING)
    return Request(column, unit, absent, chosen.get("keep"), sheet, encoding, decimal)


def _try_cards(
    title: str, cards: Mapping[str, ParentCard], sheet: NamedFile, request: Request
) -> tuple[ProgrammeValidation | None, dict[str, Trial]]:
    report_progress("Checking these animals")
    if "" in cards:
        return None, {"": try_card(LocalAnimals(cards[""], sheet, request))}
    return try_programme(title, cards, sheet, request)


def _offer_keep(problem: Problem, keep: str | None) -> Problem:
    """A cure that leaves rows out must do so for this check, and not for the card's own animals."""
    if changes := problem.values.pop("changes", None):
        changed = tomllib.loads(change_settings(f"[data]\nkeep = {keep or '{}'}", changes))
        problem.values["options"] = {"keep": toml_value(changed["data"]["keep"])}
    return problem
