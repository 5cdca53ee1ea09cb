"""Start a card: make its first spec, with comments, for a person to edit."""

from dataclasses import asdict, replace
from pathlib import Path

from fieldcard.card_files import NamedFile
from fieldcard.dataset.reading.data_file import list_naming_levels, read_table
from fieldcard.dataset.reading.delimited import check_words
from fieldcard.errors import InputError, Problem
from fieldcard.workflows.new.card_copy import copy_card
from fieldcard.workflows.new.column_kinds import survey_columns
from fieldcard.workflows.new.draft import Draft, write_draft
from fieldcard.workflows.new.formula_draft import start_from_formula
from fieldcard.workflows.new.like_draft import start_like
from fieldcard.workflows.new.proposal import choose_target, propose_draft
from fieldcard.workflows.new.request import Ask, NewCard, NewRequest, Settings, finish_card

# The choices that each way of starting can use.
_WAYS = {
    ("data",): {"target", "measure", "adjust", "loss", "unit", "sheet", "encoding"},
    ("formula",): {"target", "measure", "unit", "range"},
    ("like",): {"units"},
    ("data", "like"): {"match", "unit", "units", "loss", "sheet", "encoding"},
}


def start_card(request: NewRequest) -> NewCard:
    way = tuple(name for name in ("data", "formula", "like") if getattr(request, name) is not None)
    if way not in _WAYS:
        cause = "A card starts from a data file, from a formula, or from another card."
        raise InputError.of("no start", cause, "Give one. Another card may also have a data file.")
    if unused := sorted(name for name in set().union(*_WAYS.values()) - _WAYS[way] if getattr(request, name)):
        cause = f'"{unused[0]}" has no use in a card that is started in this way.'
        raise InputError.of("unused choice", cause, "Leave it out.", choice=unused[0])
    if (data := request.data) is None:
        return copy_card(request.like, request.units) if request.like else start_from_formula(request)

    wanted = [*filter(None, [request.target]), *request.measure, *request.adjust]
    table = read_table(data, wanted, sheet=request.sheet, encoding=request.encoding)
    columns, files = survey_columns(table, request.unit), {}
    for column, surveyed in zip((each for each in table.columns if each.header), columns, strict=True):
        if surveyed.is_weight or surveyed.is_size:  # or a poorer column would take its place
            table.check_saved(column)
    if not (name := request.data_name):
        name = "animals.xlsx" if table.sheet else "animals.csv"
        data = NamedFile(data.name, data.read_bytes()) if isinstance(data, Path) else data
        if not isinstance(data, NamedFile):
            data = NamedFile(name, data.to_csv(index=bool(list_naming_levels(data))).encode())
        files[name] = data.content
    reading: Settings = {"file": name, "sheet": table.sheet, "encoding": request.encoding}
    if request.like:
        return start_like(request.like, request, table, columns, reading, files)

    target = request.target or choose_target(columns, request.ask)
    draft = propose_draft(table, columns, target, request.measure, request.adjust)
    check_words(table, [part.column for part in (draft.target, *draft.measures, *draft.adjustments)])
    draft = _ask_for_the_rest(draft, request.ask, request.loss) if request.ask else draft
    draft, notes = replace(draft, loss=request.loss or draft.loss), []
    if bare := [part.column for part in (draft.target, *draft.measures) if not part.unit]:
        cause, cure = f"The file gives no unit for {', '.join(bare)}.", "Set each, so the card shows it."
        notes.append(Problem("draft lacks units", cause, cure, columns=bare))
    return finish_card(write_draft(draft, reading), files, asdict(draft), notes)


def _ask_for_the_rest(draft: Draft, ask: Ask, loss: str | None) -> Draft:
    parts = (draft.target, *draft.measures)
    target, *measures = (replace(part, unit=part.unit or ask("unit", part.column, (), "")) for part in parts)
    loss = loss or ask("loss", "", (), draft.loss)
    return replace(draft, target=target, measures=tuple(measures), loss=loss)
