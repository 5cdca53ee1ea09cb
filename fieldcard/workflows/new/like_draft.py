"""Write a first spec for a data file, with the words, the drawing and the formula of another card."""

import re
from collections.abc import Mapping
from dataclasses import asdict, replace

from fieldcard.dataset.cases.export_names import find_choice_levels
from fieldcard.dataset.reading.delimited import check_words
from fieldcard.dataset.reading.header_words import split_words
from fieldcard.dataset.reading.levels import read_levels
from fieldcard.dataset.reading.table import Table
from fieldcard.errors import InputError, Problem, did_you_mean
from fieldcard.rule.expression.parser import find_names
from fieldcard.rule.levels import level_key, level_text
from fieldcard.rule.units import known_unit
from fieldcard.spec import Spec
from fieldcard.spec.columns import WORDING, ColumnSpec
from fieldcard.spec.method import CompareSpec
from fieldcard.workflows.new.card_copy import read_settings, write_like
from fieldcard.workflows.new.column_kinds import SurveyedColumn
from fieldcard.workflows.new.column_matching import NONE, ColumnFinder, Matches, check_values
from fieldcard.workflows.new.draft import NOTES, SPARE, Draft, DraftColumn
from fieldcard.workflows.new.proposal import propose_draft
from fieldcard.workflows.new.request import NewCard, NewRequest, Settings, finish_card

TOLERANCE = 20  # percent; a tape seldom weighs livestock to within the default of 10
_INHERITED = {"purpose", "scale_from", "cautions", "drawing", "uses", "not_for_use"}
_INHERITED |= {"fonts", "languages", "written_in", "digits"}
_NOTES = NOTES | {
    "data_unit": "The unit in your file.",
    "how": "The card says to measure like this. Change it if your animals were measured otherwise.",
    "compare": "A published formula, which the report sets beside your own fit.",
    "rescale": "The card uses it, rescaled, unless your fit is clearly better. With false, it uses your fit.",
    "# population": "Put in your place, with a capital to each word. Then it needs no translating.",
}
_SEXES = {
    "Male": "m|male|buck|billy|ram|bull|boar|stallion|dume|beberu|macho",
    "Female": "f|female|doe|nanny|ewe|cow|heifer|sow|gilt|mare|jike|femelle|hembra|femea",
    "Castrated": "castrate|castrated|wether|steer|ox|barrow|gelding|maksai",
}


def start_like(
    card: Spec,
    request: NewRequest,
    table: Table,
    columns: list[SurveyedColumn],
    reading: Settings,
    files: dict[str, bytes],
) -> NewCard:
    """`reading` holds the data file's name, and the settings that it was read with."""
    typed, ask = read_settings(card), request.ask
    finder, stated = ColumnFinder(card, columns), _read_matches(card, request.match, table, columns)
    matches = dict(
        finder.match(stated, (lambda name, among: ask("column", name, among, None)) if ask else None)
    )
    for name, column in matches.items():
        if ask and card.column(name).unit and not column.unit:
            matches[name] = replace(column, unit=ask("unit", column.header, (), ""))
    target, *measures = (column.header for column in matches.values())
    draft = propose_draft(table, columns, target, measures, ())
    formula = _find_formula(card, matches)
    doubts = check_values(card, matches, formula.formula if formula else "", stated, columns)

    def describe(part: Settings) -> Settings:
        own, column = card.column(part["column"]), matches[part["column"]]
        kept = {k: v for k, v in part.items() if k in (*WORDING, "unit", "temperature", "direction")}
        return {"column": column.header, "label": own.name, "data_unit": own.unit and column.unit} | kept

    boxes = _describe_adjustments(card, table, finder, stated, draft)
    check_words(table, [target, *measures, *(part["column"] for part in boxes)])
    systems = {unit.system if (unit := known_unit(c.unit)) else card.own_system for c in matches.values()}
    loss = request.loss or typed.get("model", {}).get("loss", "relative")
    gates = {"tolerance": TOLERANCE} if card.model.formula and not card.verify.within else typed.get("verify")
    settings = {
        "title": card.title,
        "data": reading | {"together": draft.together},
        "target": describe(typed["target"]),
        "measure": [describe(part) for part in typed["measure"] if part["column"] in matches],
        "limit": [
            {"ratio": [matches[name].header for name in limit.ratio], "range": limit.range}
            for limit in card.limit
            if set(limit.ratio) <= matches.keys()
        ],
        "adjust": boxes,
        "model": {"loss": loss},
        "compare": [_describe_formula(formula, matches)] if formula else [],
        "verify": {"share": 90} | (gates or {"tolerance": 10}),
        "dose": typed.get("dose", []),
        "card": {"# population": "Made for animals in PLACE.", "# credit": "Who measured them."}
        | {key: value for key, value in typed.get("card", {}).items() if key in _INHERITED}
        | {"units": [*request.units] or (list(systems - {card.own_system}) if len(systems) == 1 else [])},
    }
    notes = [_note_match(card.column(name), column) for name, column in matches.items()]
    cause = "The card has no formula for these columns, so yours will be a new fit."
    if formula:
        cause = f"The build will set the formula of {formula.citation} beside your own fit."
    notes.append(Problem("formula compared", cause))
    used = {p["column"]: DraftColumn(p["column"], p["label"], p.get("unit", ""), True) for p in boxes}
    passed = {part.column: SPARE for part in draft.adjustments} | dict(draft.passed_over)
    passed = {header: why for header, why in passed.items() if header not in used}
    draft = replace(draft, adjustments=(*used.values(),), passed_over=passed)
    choices = asdict(draft) | {"warnings": (*draft.warnings, *doubts)}
    choices["loss"] = loss if isinstance(loss, str) else "custom"
    return finish_card(*write_like(card, settings, _NOTES, files), choices, notes)


def _read_matches(
    card: Spec, given: Mapping[str, str], table: Table, columns: list[SurveyedColumn]
) -> dict[str, SurveyedColumn | None]:
    by_header = {column.header: column for column in columns}
    parts = (card.target, *card.measure, *card.adjust)
    own = {name.casefold(): part.column for part in parts for name in (part.name, part.column)}
    stated = {}
    for name, header in given.items():
        if not (column := own.get(name.strip().casefold())):
            names = [part.name for part in parts]
            cure = f"Its own name comes first, and is one of {', '.join(names)}.{did_you_mean(name, names)}"
            raise InputError.of("not on the card", f'The card has no "{name}".', cure)
        stated[column] = None if header.casefold() == NONE else by_header[table.require(header, "").header]
    return stated


def _find_formula(card: Spec, matches: Matches) -> CompareSpec | None:
    """Return the card's first published formula that needs the matched measures and nothing else."""
    text, names = card.model.formula, [part.column for part in card.measure]
    own = [CompareSpec(formula=text, citation=card.model.citation or card.title)] if text else []
    matched = {name.casefold() for name in matches}
    for each in card.compare if card.adjust else (*own, *card.compare):
        if not each.add and {name.casefold() for name in find_names(each.formula, names)} <= matched:
            return each
    return None


def _describe_formula(formula: CompareSpec, matches: Matches) -> Settings:
    headers = {name.casefold(): column.header for name, column in matches.items()}
    names = "|".join(map(re.escape, sorted(matches, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![^\W\d])(?:{names})(?![^\W²³])", re.IGNORECASE)
    text = pattern.sub(lambda found: headers[found[0].casefold()], formula.formula)
    return {"formula": text, "citation": formula.citation, "rescale": True}


def _describe_adjustments(
    card: Spec, table: Table, finder: ColumnFinder, stated: Mapping[str, SurveyedColumn | None], draft: Draft
) -> list[Settings]:
    """Offer the fit the card's own tick boxes, and the sex. Any other would need translating."""

    def find(*names: str) -> SurveyedColumn | None:
        found = [c for c in finder.find(*names) if draft.passed_over.get(c.header, SPARE) == SPARE]
        return found[0] if len(found) == 1 else None

    boxes = []
    for part, settings in zip(card.adjust, read_settings(card).get("adjust", ()), strict=True):
        if column := stated[part.column] if part.column in stated else find(part.column, part.name):
            words = {key: value for key, value in settings.items() if key in WORDING}
            known = {level_key(each): level_text(each) for each in (*part.names, *part.guide, *part.listed)}
            words["spellings"] = find_choice_levels(table, column.header, known.values())
            boxes.append({"column": column.header, "label": part.name, "unit": column.unit, **words})
    sex = find("Sex")
    if sex and sex.header not in (part["column"] for part in boxes) and card.card.written_in == "en":
        levels = read_levels(table, table.require(sex.header, "")).names
        groups = {
            n: [v for v in levels if re.fullmatch(known, split_words(v))] for n, known in _SEXES.items()
        }
        names = {level: name for name, group in groups.items() for level in group}
        if len(names) == len(levels) and len(set(names.values())) > 1:
            # Two spellings of one sex must share a box.
            shared = list(filter(None, groups.values())) if len(set(names.values())) < len(names) else []
            boxes.append({"column": sex.header, "label": "Sex", "names": names, "groups": shared})
    return [part | {"optional": True} for part in boxes]


def _note_match(part: ColumnSpec, column: SurveyedColumn) -> Problem:
    unit = f", read as {column.unit}" if column.unit else f", taken to be in {part.unit}" if part.unit else ""
    how = f"Check that it was measured so: {how}" if (how := getattr(part, "how", "")) else ""
    return Problem("column matched", f'{part.name} is "{column.header}"{unit}.', how, column=column.header)
