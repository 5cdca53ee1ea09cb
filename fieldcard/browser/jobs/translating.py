"""Show a language's texts as a table, and save what is typed or brought in a spreadsheet."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from fieldcard.browser.jobs.opening import Shown, list_specs, open_project, require_cards
from fieldcard.browser.saving.history import Contents
from fieldcard.browser.saving.project import Project
from fieldcard.browser.workers import report_progress
from fieldcard.card_files import NamedFile
from fieldcard.errors import Place, Problem
from fieldcard.fingerprint import fingerprint
from fieldcard.language.strings import SourceText
from fieldcard.language.words import is_symbol
from fieldcard.spec import Spec
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.workflows.pack.printable import describe_languages
from fieldcard.workflows.programme.translate import (
    describe_programme_languages,
    list_programme_text,
    read_species_catalogues,
)
from fieldcard.workflows.translate import Translation, list_printed_text, update_translation


def show_progress(project: Project, chosen: Mapping[str, str]) -> Shown:
    own = next(iter(list_specs(open_project(project)).values())).card.languages
    codes = [chosen["lang"]] if "lang" in chosen else [code for code in own if code not in ("en", "all")]
    done = [_translate(project, code).progress for code in codes]
    # Each problem stands beside its text's row, and only a text that has been typed can have one.
    problems = [
        Problem(each.kind, each.cause, each.cure, Place("", (f"text-{_mark(each.values['source'])}",)))
        for each in (done[0].problems if "lang" in chosen else ())
        if not each.values.get("is_fuzzy")
    ]
    return {"translations": done, "problems": problems}


def show_texts(project: Project, chosen: Mapping[str, str]) -> Shown:
    done = _translate(project, chosen["lang"])
    wrong, rows = {each.values["source"] for each in done.progress.problems}, []
    counts = [
        ", ".join(map(str, each[:3] or (0,))) + "…" * bool(each[3:])
        for each in done.catalogue.find_plurals().counts
    ]
    for source in _list_texts(open_project(project), chosen["lang"]):
        entry = done.catalogue.entries[source.text]
        if not is_symbol(source.text):
            row = {
                "source": source.text,
                "note": source.note,
                "mark": _mark(source.text),
                "is_doubtful": entry.fuzzy,
            }
            forms = list(zip(counts if entry.plural else [""], entry.forms, strict=False))
            rows.append(row | {"forms": forms, "needs_work": not entry.translated or source.text in wrong})
    return {"code": chosen["lang"], "rows": sorted(rows, key=lambda row: not row["needs_work"])}


def save_texts(project: Project, code: str, typed: Mapping[str, list[str]], accepted: list[str]) -> Contents:
    """Save the texts that were changed, and the guesses that were `accepted`, each given by its mark."""
    entries = _translate(project, code).catalogue.entries
    texts = {
        source: tuple(" ".join(text.split()) for text in typed[_mark(source)])
        for source in entries
        if _mark(source) in typed
    }
    edits = {
        source: forms
        for source, forms in texts.items()
        if _mark(source) in accepted
        or forms != tuple(" ".join(text.split()) for text in entries[source].forms)
    }
    return _list_files(_translate(project, code, edits=edits))


def import_sheet(project: Project, code: str, sheet: NamedFile) -> Contents:
    return _list_files(_translate(project, code, sheet=sheet))


def record_review(project: Project, code: str, name: str) -> Contents:
    return _list_files(_translate(project, code, reviewed_by=name))


def export_sheet(project: Project, chosen: Mapping[str, str]) -> NamedFile:
    done = _translate(project, chosen["lang"])
    return NamedFile(f"{project.folder.name}-{done.progress.language}.xlsx", done.workbook)


def _mark(source: str) -> str:
    return fingerprint(source)[:12]


def _list_files(done: Translation) -> Contents:
    return {done.progress.file.name: done.po}


def _translate(project: Project, code: str, **given: Any) -> Translation:
    opened, others = open_project(project), []
    if isinstance(opened, Spec):
        settings = describe_languages(opened, code)
    else:
        settings = describe_programme_languages(opened, code)
        others = read_species_catalogues(opened, settings)
    return update_translation(settings, _list_texts(opened, code), others=others, **given)


def _list_texts(opened: Spec | ProgrammeSpec, code: str) -> list[SourceText]:
    """Making every page takes a second or two, so the list is kept until a card's version changes."""
    cards = require_cards(opened, is_whole=True)
    versions = (card.saved.rule().code for card in cards.values())
    if not (listed := _remember(code, opened.model_dump_json(exclude_defaults=True), *versions)):
        report_progress("Listing the words on every page")
        if isinstance(opened, Spec):
            listed += list_printed_text(cards[""], code, opened, exports=True)
        else:
            listed += list_programme_text(opened, cards, code, exports=True)
    return listed


@lru_cache(maxsize=16)
def _remember(*basis: str) -> list[SourceText]:
    return []
