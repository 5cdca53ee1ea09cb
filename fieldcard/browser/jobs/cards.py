"""Describe a card's rule, its verdict and its dose chart."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from fieldcard.browser.jobs.opening import Shown, list_specs, open_project, require_card, verify_card
from fieldcard.browser.saving.project import Project
from fieldcard.browser.steps import list_removals, list_tables
from fieldcard.errors import FieldcardError, InputError, Problem, SettingPath
from fieldcard.render.doses.dose_text import describe_doses
from fieldcard.render.drawing.plots import draw_scatter_plots
from fieldcard.render.drawing.svg import Svg
from fieldcard.render.summary import write_equation
from fieldcard.rule.digits import plain
from fieldcard.spec import Spec
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.workflows.pack.items import PrintSettings
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.plan import plan_pack
from fieldcard.workflows.pack.printable import PrintableCard


def show_verdict(project: Project, _: Mapping[str, str]) -> Shown:
    """The doses are left out, so that a label that is half typed does not hide the rule."""
    spec = open_project(project, [(("dose",), None), (("card", "scale_from"), None)])
    assert isinstance(spec, Spec)
    fitted = verify_card(spec)
    assert fitted.verification
    rule, result = fitted.saved.rule(), fitted.verification.systems[fitted.saved.system]
    plan = plan_pack(fitted, spec, Options(lang=("en",)), [])
    failure = plan.error.problems if plan.error else []
    shown = {
        "problems": [] if result.steps.score else failure,
        "reasons": [each for each in failure if "changes" not in each.values] if result.steps.score else [],
        "cures": [each for each in failure if "changes" in each.values] if result.steps.score else [],
        "notes": plan.notes,
        "passed": result.passed,
        "score": result.steps.score,
        "within_ten": result.tolerance != 10 and result.yardstick,
        "is_close": result.firmness and result.firmness.close,
        "method": result.method,
        "tolerance": result.error_unit.write(result.tolerance),
        "share": plain(result.share),
        "citation": spec.model.citation,
        "equation": write_equation(rule),
        "target": " ".join([spec.target.name, *filter(None, [rule.target.unit and f"({rule.target.unit})"])]),
    }
    if fitted.evidence:
        (rows, estimates), unit = fitted.evidence.judged, rule.error_unit
        new_svg = partial(Svg, fonts=("Noto Sans", "sans-serif"), digits=lambda number, *_: plain(number))
        plots = draw_scatter_plots(new_svg, (100, 68), rows.actual, estimates, result.tolerance, unit)
        shown["plot"] = plots["against"]["src"]
    return shown


def show_chart(project: Project, options: Mapping[str, str]) -> Shown:
    """Chart every product, or while some have problems, the others."""
    species = int(options.get("species", 0))
    try:
        specs = list(list_specs(open_project(project)).values())
        return {"doses": _describe_chart(specs[min(species, len(specs) - 1)])}
    except FieldcardError as error:
        if error.problems[0].kind == "stopped":
            raise
        shown: Shown = {"problems": error.problems}
    removals, unfinished = _leave_out_faulty(project, species, shown["problems"])
    with suppress(FieldcardError):
        if removals:
            (spec,) = list_specs(open_project(project, removals)).values()
            shown |= {"doses": _describe_chart(spec), "unfinished": unfinished}
    return shown


def show_kit(project: Project, _: Mapping[str, str]) -> Shown:
    try:
        opened = open_project(project)
    except InputError as error:
        return {"problems": error.problems}
    assert isinstance(opened, ProgrammeSpec)
    given = {each.folder_name: [dose.product for dose in each.dose] for each in opened.species}
    kit = [
        (each.drug, each.describe_strength(), [name for name in given if each.drug in given[name]])
        for each in opened.product
    ]
    return {"kit": kit}


def _describe_chart(spec: Spec) -> Shown | None:
    if not spec.dose:
        return None
    card, verification, *_ = require_card(spec)
    assert verification
    job = PrintableCard(card, verification, spec).make_job(PrintSettings("card", "en", card.system, "a6"))
    doses = describe_doses(job.gather_inputs())
    assert doses
    bands = [{"weights": band.weights, "mark": band.mark(9.2, 6.4)["src"]} for band in doses.bands]
    return doses._asdict() | {"bands": bands, "notes": doses.notes(), "arrange": None}


def _leave_out_faulty(
    project: Project, species: int, problems: list[Problem]
) -> tuple[list[tuple[SettingPath, None]], list[str]]:
    """Return the changes that leave one card with only its sound doses, and the names of the others."""
    settings, table = (
        project.read_settings(),
        ("species", species, "dose") if project.is_programme else ("dose",),
    )
    faulty = {problem.setting[:end] for problem in problems for end in (2, 4)}
    products, doses = list_tables(settings, "product"), list_tables(settings, *table)
    gone = {
        path
        for index in range(len(products))
        if ("product", index) in faulty
        for path, _ in list_removals(settings, "product", index)
    }
    gone |= {path for path in faulty if path[:-1] == table}
    names = [
        dose.get("drug") or dose.get("product") or "a product with no name"
        for index, dose in enumerate(doses)
        if (*table, index) in gone
    ]
    gone |= {("species", index) for index in range(len(list_tables(settings, "species"))) if index != species}
    return [(path, None) for path in sorted(gone, key=lambda path: (path[0], path[1:]), reverse=True)], names
