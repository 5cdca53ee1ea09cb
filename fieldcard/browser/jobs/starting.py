"""Start a project, and settle what each column of its spreadsheet is."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from fieldcard.browser.jobs.opening import Shown, open_project
from fieldcard.browser.saving.history import Contents
from fieldcard.browser.saving.project import READING, SPREADSHEETS, Project
from fieldcard.browser.saving.settings_text import SettingChanges, change_settings, find_setting
from fieldcard.browser.steps import list_tables
from fieldcard.browser.workers import report_progress
from fieldcard.bundled import CARDS, PROGRAMME_NAME, READY_CARDS, SPEC_NAME
from fieldcard.card_files import NamedFile
from fieldcard.dataset.load import load_dataset
from fieldcard.dataset.reading.data_file import read_table
from fieldcard.dataset.reading.table import Table, cell_text, clip_text
from fieldcard.errors import InputError, Problem, SettingPath
from fieldcard.spec import Spec, load_spec
from fieldcard.workflows.new.column_kinds import survey_columns
from fieldcard.workflows.new.column_matching import NONE, ColumnFinder
from fieldcard.workflows.new.proposal import warn_of_repeats
from fieldcard.workflows.new.request import NewCard, NewRequest, Settings
from fieldcard.workflows.new.start import start_card
from fieldcard.workflows.programme.start import write_programme_text

Roles = Mapping[str, tuple[str, str]]  # by header: what the column is used for, and its unit
FIRST_ROWS = 5
_LIKE = "like:"  # starts the role of one of a ready card's own columns


@cache
def _load_ready(name: str) -> Spec:
    return load_spec(CARDS / name / SPEC_NAME)


def copy_ready_card(name: str) -> Contents:
    return start_card(NewRequest(like=_load_ready(name))).files


def start_from_formula(formula: str) -> Contents:
    return start_card(NewRequest(formula=formula)).files


def start_programme(names: list[str]) -> Contents:
    if not names:
        raise InputError.of("no species", "No species is ticked.", "Choose one or more.")
    return {PROGRAMME_NAME: write_programme_text(names).encode()}


def start_from_spreadsheet(name: str, sheet: NamedFile) -> Contents:
    """Where the core will not guess the columns, start without them, so that the user can say."""
    _try_reading(sheet)
    with suppress(InputError):
        return {**_draft(_load_ready(name) if name else None, sheet).files, sheet.name: sheet.content}
    bare = copy_ready_card(name) if name else {SPEC_NAME: b'title = "Weight"\n'}
    text = change_settings((bare[SPEC_NAME] or b"").decode(), [(("data",), {})])
    return {**bare, SPEC_NAME: text.encode(), sheet.name: sheet.content}


def replace_spreadsheet(project: Project, sheet: NamedFile) -> Contents:
    """What was said of how to read the old file is not taken to be true of the new one."""
    _try_reading(sheet)
    files = {f"animals{ending}": None for ending in SPREADSHEETS} | {sheet.name: sheet.content}
    return {**files, **_use_spreadsheet(project, sheet, dict.fromkeys(READING))}


def choose_reading(project: Project, answers: Mapping[str, str]) -> Contents:
    stated = {key: find_setting(project.read_settings(), ("data", key)) for key in READING}
    return _use_spreadsheet(project, _read_spreadsheet(project), {**stated, **answers})


def _try_reading(sheet: NamedFile) -> None:
    """Refuse a file that cannot be read at all. One that only raises a question is kept, to ask it."""
    report_progress("Reading the spreadsheet")
    try:
        survey_columns(read_table(sheet), {})
    except InputError as error:
        if not _is_question(error.problems[0]):
            raise


def _is_question(problem: Problem) -> bool:
    return problem.kind == "decimal" or bool(problem.values.keys() & {"sheets", "readings"})


def _use_spreadsheet(project: Project, sheet: NamedFile, reading: Mapping[str, Any]) -> Contents:
    """Keep the card's columns if this sheet has them all. If not, take any that the core can settle."""
    settings, given = project.read_settings(), {key: reading[key] for key in ("sheet", "encoding")}
    headers = list(_read_roles(settings)) if _is_in_use(settings, project.find_spreadsheet()) else []
    stated = {**reading, **({"file": sheet.name} if headers else {})}
    changes = [(("data", key), value) for key, value in stated.items()]
    with suppress(InputError):
        table = read_table(sheet, headers, **given)
        if not (headers and all(map(table.find, headers))):
            adopted = [change for change in changes if change[1]]
            return _adopt(project, _draft(_find_like(settings), sheet, **given).settings, adopted)
        changes.append((("data", "sheet"), table.sheet))
    # Until its columns are settled, the data name no file, and so nothing is printed from an older rule.
    unsettled = [(("data",), {key: value for key, value in reading.items() if value})]
    return project.with_changes(changes if headers else unsettled)


def choose_columns(project: Project, roles: Roles) -> Contents:
    return _adopt(project, _draft_roles(project.read_settings(), _read_spreadsheet(project), roles))


def _draft_roles(settings: Settings, sheet: NamedFile, roles: Roles) -> Settings:
    like, given = (
        _find_like(settings),
        {key: find_setting(settings, ("data", key)) for key in ("sheet", "encoding")},
    )
    given["unit"] = {header: unit.strip() for header, (role, unit) in roles.items() if role and unit.strip()}

    def having(*wanted: str) -> list[str]:
        return [header for header, (role, _) in roles.items() if role in wanted]

    own = {part.name: having(_LIKE + part.name) for part in (*like.measure, *like.adjust)} if like else {}
    for headers in (each for each in (having("target"), *own.values()) if each[1:]):
        cause = f'"{headers[0]}" and "{headers[1]}" have the same use.'
        raise InputError.of("same use", cause, "Change one of them.")
    measures = having("measure", *(_LIKE + part.name for part in like.measure)) if like else having("measure")
    if not (having("target") and measures):
        raise InputError.of("too few columns", "Choose one column to estimate, and at least one measurement.")
    new = _draft(
        None, sheet, target=having("target")[0], measure=measures, adjust=having("adjust"), **given
    ).settings
    if like:
        match = {like.target.name: having("target")[0]} | {
            name: [*found, NONE][0] for name, found in own.items()
        }
        plain, new = new, _draft(like, sheet, match=match, **given).settings
        for table in ("measure", "adjust"):
            known = [each["column"] for each in new.setdefault(table, [])]
            new[table] += [each for each in plain.get(table, ()) if each["column"] not in known]
    new["adjust"] = [each for each in new.get("adjust", ()) if roles[each["column"]][0]]
    return new


def show_columns(project: Project, _: Mapping[str, str]) -> Shown:
    report_progress("Reading the spreadsheet")
    settings, sheet = project.read_settings(), _read_spreadsheet(project)
    like, is_used = _find_like(settings), _is_in_use(settings, sheet.name)
    stated = _read_roles(settings) if is_used else {}
    given = {key: find_setting(settings, ("data", key)) for key in ("sheet", "encoding")}
    table = read_table(sheet, list(stated), **given)
    surveyed, refusals = survey_columns(table, {}), []
    roles = {column.header: role for name, role in stated.items() if (column := table.find(name))}
    if not is_used:
        try:
            roles = _read_roles(_draft(like, sheet, **given).settings)
        except InputError as error:
            refusals, roles = error.problems, dict(_guess_roles(like, surveyed))
    elif like:  # a new spreadsheet with the old headers may be in other units
        try:
            _draft_roles(settings, sheet, roles)
        except InputError as error:
            refusals = [each for each in error.problems if each.kind == "unit or card"]
    words = {"": "Not used", "target": like.target.name if like else "To be estimated"}
    words |= {_LIKE + part.name: part.name for part in ((*like.measure, *like.adjust) if like else ())}
    words |= {"measure": "Another measure" if like else "A measure", "adjust": "Tick boxes"}
    bad = {(each.place.row, each.place.column) for each in show_cells(project, {}).get("problems", ())}
    columns = [
        {
            "header": each.header,
            "is_numeric": each.numeric,
            "note": each.note,
            "role": role,
            "unit": unit or each.unit,
        }
        for each in surveyed
        for role, unit in [roles.get(each.header, ("", ""))]
    ]
    shown = {"columns": columns, "roles": words, "bad": bad, "sheet": table.sheet}
    questions = [each for each in refusals if _is_question(each)]
    return shown | {
        "is_used": is_used,
        "repeats": warn_of_repeats(table),
        "questions": questions,
        "refusals": [each for each in refusals if each not in questions],
        "rows": _list_rows(table, {row for row, _ in bad}),
        "count": int(table.filled.sum()),
    }


def show_cells(project: Project, _: Mapping[str, str]) -> Shown:
    settings = project.read_settings()
    shown = {
        "is_settled": _is_in_use(settings, project.find_spreadsheet()),
        "keeps": find_setting(settings, ("data", "keep")),
    }
    if not shown["is_settled"]:
        return shown
    try:
        spec = open_project(project, [(("dose",), None), (("card", "scale_from"), None)])
        assert isinstance(spec, Spec)
        dataset = load_dataset(spec)
    except InputError as error:
        return shown | {"problems": error.problems}
    notes = [note if isinstance(note, Problem) else Problem("data", note) for note in dataset.notes]
    return shown | {
        "roles": _read_roles(settings),
        "used": len(dataset),
        "left_out": dataset.left_out,
        "notes": notes,
    }


def _draft(like: Spec | None, sheet: NamedFile, /, **given: Any) -> NewCard:
    return start_card(NewRequest(sheet, like, data_name=sheet.name, **given))


def _read_spreadsheet(project: Project) -> NamedFile:
    if not (name := project.find_spreadsheet()):
        raise InputError.of("no spreadsheet", "This card has no spreadsheet here.", "Bring one.")
    return NamedFile(name, project.read(name) or b"")


def _is_in_use(settings: Settings, name: str | None) -> bool:
    return bool(name) and find_setting(settings, ("data", "file")) == name


def _find_like(settings: Settings) -> Spec | None:
    """Return the ready card that this one started from, which is known by its drawing."""
    drawing = find_setting(settings, ("card", "drawing"))
    return next((card for card in map(_load_ready, READY_CARDS) if card.card.drawing == drawing), None)


def _read_roles(settings: Settings) -> dict[str, tuple[str, str]]:
    like, roles = _find_like(settings), {}
    for table in ("target", "measure", "adjust"):
        for part in list_tables(settings, table) or list_tables({table: [settings.get(table)]}, table):
            own = [each.name for each in getattr(like, table)] if like and table != "target" else []
            name = part.get("label") or part.get("column")
            if "column" in part:
                unit = part.get("data_unit") or part.get("unit", "")
                roles[part["column"]] = f"{_LIKE}{name}" if name in own else table, unit
    return roles


def _guess_roles(like: Spec | None, columns: list[Any]) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yield those of a ready card's columns that are beyond doubt, when the rest are not."""
    for part in (like.target, *like.measure) if like else ():
        assert like
        if len(found := ColumnFinder(like, columns).find(part.column, part.name)) == 1:
            yield found[0].header, ("target" if part is like.target else _LIKE + part.name, "")


def _adopt(project: Project, new: Settings, more: SettingChanges = ()) -> Contents:
    """Give a card the columns of a new draft. It keeps its products, its look, and each unchanged column."""
    old, changes = project.read_settings(), list[tuple[SettingPath, object]]()
    like, gone = _find_like(old), dict[str, None]()
    if not _is_in_use(old, project.find_spreadsheet()):
        changes += [
            ((key,), new.get(key)) for key in ("data", "model", "verify", "target", "measure", "adjust")
        ]
        changes += [(("card", "units"), find_setting(new, ("card", "units")))]
        # What a ready card says of its own animals is not true of these.
        stale = [
            key
            for key in ("population", "credit")
            if like and find_setting(old, ("card", key)) == getattr(like.card, key)
        ]
        changes += [(("card", key), None) for key in stale]
        gone = dict.fromkeys(("rule.json", "verification.json"))
    else:
        changes += [(("data", key), new["data"].get(key)) for key in ("file", "sheet")]
        before, after = _read_roles(old), _read_roles(new)
        same = {header for header in before if before[header] == after.get(header)}
        changes += [(("target",), new["target"])] * (new["target"]["column"] not in same)
        for table in ("measure", "adjust"):
            parts = list_tables(old, table)
            dropped = [index for index, part in enumerate(parts) if part.get("column") not in same]
            changes += [((table, index), None) for index in reversed(dropped)]
            added = [part for part in new.get(table, ()) if part["column"] not in same]
            changes += [((table, index), part) for index, part in enumerate(added, len(parts) - len(dropped))]
    changes += [
        ((key,), new.get(key)) for key in ("limit", "compare") if like and new.get(key) != old.get(key)
    ]
    return {**gone, **project.with_changes([*changes, *more])}


def _list_rows(table: Table, wanted: set[int | None]) -> dict[int, list[str]]:
    """List the cells of the first rows, and of those with these numbers."""
    indices = (i for i, number in enumerate(table.rows.tolist()) if i < FIRST_ROWS or number in wanted)
    columns = [column for column in table.columns if column.header]
    return {int(table.rows[i]): [clip_text(cell_text(column.cell(i))) for column in columns] for i in indices}
