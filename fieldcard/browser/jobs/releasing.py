"""Check a card on new animals, review what has changed since its last release, and release it."""

from collections.abc import Mapping

from fieldcard.browser.jobs.opening import Shown, open_project, require_card
from fieldcard.browser.saving.project import Project
from fieldcard.browser.workers import report_progress
from fieldcard.card_files import NamedFile
from fieldcard.dataset.reading.data_file import read_table
from fieldcard.errors import InputError
from fieldcard.spec import Spec
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.validate import validate


def check_animals(project: Project, sheet: NamedFile, chosen: Mapping[str, str]) -> Shown:
    """`chosen` may say which header is each of the card's columns, and its unit."""
    spec = open_project(project)
    assert isinstance(spec, Spec)
    card, verification, *_ = require_card(spec)
    report_progress("Checking the card on these animals")
    rule, headers = card.rule(), [column.header for column in read_table(sheet).columns if column.header]
    names = [part.column for part in (rule.target, *rule.measures, *rule.adjustments)]
    column, unit = (
        {n: text for n in names if (text := chosen.get(f"{key}:{n}"))} for key in ("column", "unit")
    )
    absent = [name for name in names if column.get(name) == "-" and column.pop(name)]
    boxes = [part.column for part in rule.adjustments]
    matches = [
        (n, spec.column(n).name, chosen.get(f"column:{n}"), unit.get(n, ""), n in boxes) for n in names
    ]
    shown = {"headers": headers, "matches": matches}
    try:
        found = validate(
            ParentCard.of(card, verification), sheet, column=column, unit=unit, not_recorded=absent
        )
    except InputError as error:
        return shown | {"problems": error.problems}
    return shown | {key: getattr(found, key) for key in ("passed", "verdict", "code", "left_out")}
