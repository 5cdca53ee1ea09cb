"""Print a project's pages for the screen, and make its downloads. Both are the real files."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from fieldcard.browser.jobs.opening import Shown, list_specs, open_project, require_card, require_cards
from fieldcard.browser.saving.project import Project
from fieldcard.browser.steps import list_exports
from fieldcard.browser.workers import report_progress, track_jobs
from fieldcard.card_files import NamedFile
from fieldcard.errors import InputError, Problem
from fieldcard.render.pdf.previews import draw_previews
from fieldcard.spec import Spec
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.workflows.form import make_form
from fieldcard.workflows.pack.items import PackItem
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.plan import PackPlan, plan_pack
from fieldcard.workflows.programme.making import FileMaker
from fieldcard.workflows.programme.plan import ProgrammePlan, plan_programme
from fieldcard.workflows.releases import mark_drafts

_POCKET = ("card", "pack")
_SHOWN_NOTES = ("failed aid", "draft doses", "unused product")


def show_pages(project: Project, chosen: Mapping[str, str]) -> Shown:
    """Show one PDF, and list the others.

    Beside a form, a programme shows one species at a time, and an unfinished translation shows as a draft.
    """
    opened, is_all = open_project(project), chosen.get("what") == "all"
    specs = list_specs(opened)
    lang = chosen.get("lang") or next(iter(specs.values())).card.languages[0]
    species = "" if is_all else next(name for name in (chosen.get("species"), *specs) if name in specs)
    plan = _plan(opened, chosen, species=species, lang=(lang,))
    paths = {PurePosixPath(path).stem: path for path in plan.tasks}
    kind = _choose_kind(paths, chosen)
    shown = {"kinds": sorted(paths, key=lambda name: name in ("report", "approval")), "kind": kind}
    shown |= {"species": species, "all_species": list(specs)}
    report_progress("Printing the pages")
    try:
        pdf = _print(plan, paths[kind])
    except InputError as error:
        if is_all or not error.problems[0].kind.startswith("untranslated"):
            return shown | {"problems": error.problems, "pages": []}
        pdf = _print(_plan(opened, chosen, species=species, lang=(lang,), draft=True), paths[kind])
    is_small = kind in _POCKET and not chosen.get("impose")
    notes = [note for note in plan.notes if note.kind in _SHOWN_NOTES and is_all]
    return shown | {"pages": _draw(pdf, 1000 if is_small else 1600), "is_small": is_small, "notes": notes}


def make_download(project: Project, chosen: Mapping[str, str]) -> NamedFile:
    opened, what, stem = open_project(project), chosen["what"], project.folder.name
    if what == "form":
        forms = {
            f"{name or stem}-form.pdf": make_form(spec, require_card(spec).saved.rule())
            for name, spec in list_specs(opened).items()
            if chosen.get("species", "") in ("", name)
        }
        return zip_files(f"{stem}-forms", forms) if len(forms) > 1 else NamedFile(*forms.popitem())
    if what == "zip":
        return zip_files(stem, _make_everything(project, opened, chosen))
    plan = _plan(opened, chosen, lang=(chosen["lang"],)) if what == "pdf" else _plan(opened, {}, to=(what,))
    paths = {PurePosixPath(path).stem: path for path in plan.tasks}
    path = paths[_choose_kind(paths, chosen)]
    report_progress("Making the file")
    if what != "pdf" and "/" in path:  # an export that is a folder
        files = _produce(plan, path).contents
        return zip_files(f"{stem}-{what}", {name.partition("/")[2]: data for name, data in files.items()})
    return NamedFile(f"{stem}-{path.replace('/', '-')}", _print(plan, path))


def zip_files(folder: str, contents: Mapping[str, bytes]) -> NamedFile:
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for path, content in contents.items():
            archive.writestr(f"{folder}/{path}", content)
    return NamedFile(f"{folder}.zip", packed.getvalue())


def _plan(
    opened: Spec | ProgrammeSpec,
    chosen: Mapping[str, str],
    *,
    species: str = "",
    is_whole: bool = False,
    **given: object,
) -> PackPlan | ProgrammePlan:
    paper = chosen.get("paper", "a4")
    options = Options.of(paper=paper, impose=paper if chosen.get("impose") else None, **given)
    cards = mark_drafts(opened.source.files, require_cards(opened, is_whole=is_whole), options)
    if isinstance(opened, Spec):
        return plan_pack(cards[""], opened, options, [])
    if species:
        kept = tuple(each for each in opened.species if each.folder_name == species)
        opened, cards = opened.model_copy(update={"species": kept}), {species: cards[species]}
    # Any draft is marked already. A second look would take the species that are left out for a change.
    return plan_programme(opened, cards, replace(options, is_release=True), {})


def _choose_kind(paths: Mapping[str, str], chosen: Mapping[str, str]) -> str:
    return next(kind for kind in (chosen.get("pdf", ""), *_POCKET, *paths) if kind in paths)


def _produce(plan: PackPlan | ProgrammePlan, path: str) -> PackItem:
    if isinstance(plan, PackPlan):
        return plan.tasks[path].produce(path)
    jobs: list[Callable[[], Any]] = []

    def run(number: int) -> Any:
        report_progress("Printing the pages", number, len(jobs))
        return jobs[number]()

    def submit(job: Callable[[], Any]) -> Callable[[], Any]:
        jobs.append(job)
        return partial(run, len(jobs) - 1)

    maker = FileMaker(replace(plan, tasks={path: plan.tasks[path]}), submit)
    maker.collect(path, maker.start()[path])
    return plan.items[path]


def _print(plan: PackPlan | ProgrammePlan, path: str) -> bytes:
    """Return one file, or its sheets if it was laid out several to a sheet."""
    files = _produce(plan, path).contents
    return files.get(path.replace(".pdf", "-imposed.pdf")) or files[path]


@lru_cache(maxsize=8)
def _draw(pdf: bytes, pixels: int) -> list[bytes]:
    return draw_previews(pdf, pixels)


def _make_everything(
    project: Project, opened: Spec | ProgrammeSpec, chosen: Mapping[str, str]
) -> dict[str, bytes]:
    """Make what a build and its exports would write. Any note on what was left out goes in too."""
    pages = _plan(opened, chosen, is_whole=True)
    exports = _plan(opened, {}, is_whole=True, to=list_exports(project))
    items, left_out = list(pages.items.values()), list[Problem]()
    tasks = [(plan, path) for plan in (pages, exports) for path in plan.tasks]
    for plan, path in track_jobs(tasks, "Making every file"):
        try:
            items.append(_produce(plan, path))
        except InputError as error:
            if plan is pages or error.problems[0].kind == "stopped":
                raise
            left_out.append(Problem("export left out", f"{path} is left out. {error}"))
    contents = {path: content for item in items for path, content in item.contents.items()}
    return contents | ({"left-out.txt": "\n".join(left_out).encode()} if left_out else {})
