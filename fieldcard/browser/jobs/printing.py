"""Print a project's pages for the screen, and make its downloads. Both are the real files."""

from collections.abc import Mapping
from functools import lru_cache
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

from fieldcard.browser.jobs.opening import Shown, list_specs, open_project, require_cards
from fieldcard.browser.saving.project import Project
from fieldcard.browser.workers import report_progress
from fieldcard.card_files import NamedFile
from fieldcard.errors import InputError, Problem
from fieldcard.exports.registry import EXPORT_FILES, PROGRAMME_EXPORT_FILES
from fieldcard.render.pdf.previews import draw_previews
from fieldcard.spec import Spec
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.workflows.form import make_form
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.plan import PackPlan, plan_pack
from fieldcard.workflows.programme.plan import ProgrammePlan, plan_programme

_EXPORTS = ("phone", "workbook", "xlsform", "order")
_POCKET = ("card", "pack")


def show_pages(project: Project, chosen: Mapping[str, str]) -> Shown:
    """Show one PDF, and list the others. Beside a form, an unfinished translation is shown as a draft."""
    opened = open_project(project)
    lang = chosen.get("lang") or next(iter(list_specs(opened).values())).card.languages[0]
    plan = _plan(opened, chosen, lang=(lang,))
    paths = {PurePosixPath(path).stem: path for path in plan.tasks}
    kind = _choose_kind(paths, chosen)
    shown = {"kinds": sorted(paths, key=lambda name: name in ("report", "approval")), "kind": kind}
    report_progress("Printing the pages")
    try:
        pdf = _print(plan, paths[kind])
    except InputError as error:
        if not (chosen.get("what") != "all" and error.problems[0].kind.startswith("untranslated")):
            return shown | {"problems": error.problems, "pages": []}
        pdf = _print(_plan(opened, chosen, lang=(lang,), draft=True), paths[kind])
    is_small = kind in _POCKET and not chosen.get("impose")
    notes = [note for note in plan.notes if note.kind == "failed aid"] if chosen.get("what") == "all" else []
    return shown | {"pages": _draw(pdf, 1000 if is_small else 1600), "is_small": is_small, "notes": notes}


def make_download(project: Project, chosen: Mapping[str, str]) -> NamedFile:
    opened, what, stem = open_project(project), chosen["what"], project.folder.name
    if what == "form":
        assert isinstance(opened, Spec)
        return NamedFile(f"{stem}-form.pdf", make_form(opened, require_cards(opened)[""].saved.rule()))
    if what == "zip":
        return NamedFile(f"{stem}.zip", _make_zip(opened, chosen, stem))
    plan = _plan(opened, chosen, lang=(chosen["lang"],)) if what == "pdf" else _plan(opened, {}, to=(what,))
    paths = {PurePosixPath(path).stem: path for path in plan.tasks}
    path = paths[_choose_kind(paths, chosen)]
    report_progress("Making the file")
    return NamedFile(f"{stem}-{path.replace('/', '-')}", _print(plan, path))


def _plan(
    opened: Spec | ProgrammeSpec, chosen: Mapping[str, str], *, is_whole: bool = False, **given: object
) -> PackPlan | ProgrammePlan:
    paper = chosen.get("paper", "a4")
    options = Options.of(paper=paper, impose=paper if chosen.get("impose") else None, **given)
    cards = require_cards(opened, is_whole=is_whole)
    if isinstance(opened, ProgrammeSpec):
        return plan_programme(opened, cards, options, {})
    return plan_pack(cards[""], opened, options, [])


def _choose_kind(paths: Mapping[str, str], chosen: Mapping[str, str]) -> str:
    return next(kind for kind in (chosen.get("pdf", ""), *_POCKET, *paths) if kind in paths)


def _print(plan: PackPlan | ProgrammePlan, path: str) -> bytes:
    """Return one file, or its sheets if it was laid out several to a sheet."""
    files = plan.tasks[path].produce(path).contents
    return files.get(path.replace(".pdf", "-imposed.pdf")) or files[path]


@lru_cache(maxsize=8)
def _draw(pdf: bytes, pixels: int) -> list[bytes]:
    return draw_previews(pdf, pixels)


def _make_zip(opened: Spec | ProgrammeSpec, chosen: Mapping[str, str], stem: str) -> bytes:
    """Pack what a build and its exports would write. Any note on what was left out goes in too."""
    known = PROGRAMME_EXPORT_FILES if isinstance(opened, ProgrammeSpec) else EXPORT_FILES
    plan = _plan(opened, chosen, is_whole=True)
    exports = _plan(opened, {}, is_whole=True, to=[kind for kind in _EXPORTS if kind in known]).tasks
    items, tasks, left_out = list(plan.items.values()), plan.tasks | exports, list[Problem]()
    for done, (path, task) in enumerate(tasks.items()):
        report_progress(f"Making {path}", done, len(tasks))
        try:
            items.append(task.produce(path))
        except InputError as error:
            if path not in exports:
                raise
            left_out.append(Problem("export left out", f"{path} is left out. {error}"))
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for path, content in (pair for item in items for pair in item.contents.items()):
            archive.writestr(f"{stem}/{path}", content)
        if left_out:
            archive.writestr(f"{stem}/left-out.txt", "\n".join(left_out))
    return packed.getvalue()
