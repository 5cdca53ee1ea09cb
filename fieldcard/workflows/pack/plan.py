"""Decide what a card's pack holds, and make the whole pack in memory."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from fieldcard.errors import FieldcardError, Problem, VerificationError
from fieldcard.fingerprint import fingerprint
from fieldcard.render.pages.report.report import ReportColumns, build_report
from fieldcard.render.paper import choose_paper
from fieldcard.rule.card import FILE_NAME as RULE
from fieldcard.rule.card import Card
from fieldcard.rule.json_files import to_saved_json
from fieldcard.rule.wording import ColumnWording
from fieldcard.spec import Spec
from fieldcard.spec.columns import FILE_COLUMN
from fieldcard.verify.failure_messages import TOO_LONG_TO_KEY, USE_WITHIN, explain_rule_failure
from fieldcard.verify.verification import FILE_NAME as VERIFICATION
from fieldcard.verify.verification import Verification
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.export_tasks import ExportTask, plan_exports
from fieldcard.workflows.pack.fingerprints import fingerprint_card
from fieldcard.workflows.pack.items import REPORT, PackItem, PrintSettings, make_item
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.print_tasks import PrintTask, list_unasked_kinds, plan_approval, plan_pages
from fieldcard.workflows.pack.printable import PrintableCard
from fieldcard.workflows.pack.workers import start_workers
from fieldcard.workflows.releases import mark_draft


@dataclass
class PackPlan:
    items: dict[str, PackItem]  # those that are ready, by path
    notes: list[Problem]
    tasks: dict[str, PrintTask | ExportTask] = field(default_factory=dict)  # those still to be made
    error: FieldcardError | None = None  # the rule failed, so there is only its report


@dataclass(frozen=True)
class Pack:
    files: dict[str, bytes]  # by path, such as "en/card.pdf"
    rule: Card
    verification: Verification
    notes: list[Problem]


def make_pack(spec: Spec, data: Any = None, **given: Any) -> Pack:
    """Fit, verify and print in memory. `data`, a DataFrame or a binary stream, replaces the spec's."""
    options = Options.of(data=data, **given)
    stages.check_report_has_data(spec, options)
    options.refuse_programme_kinds()
    fitted = mark_draft(
        spec, stages.with_advice(spec, options, stages.fit_and_verify(spec, options)), options
    )
    plan = plan_pack(fitted, spec, options, [])
    if plan.error:
        raise plan.error
    with start_workers(min(options.workers, len(plan.tasks)) if options.workers > 1 else 0) as submit:
        jobs = [submit(partial(task.produce, path)) for path, task in plan.tasks.items()]
        items = [*plan.items.values(), *(job() for job in jobs)]
    assert fitted.verification
    files = {path: content for item in items for path, content in item.contents.items()}
    notes = [*plan.notes, *(note for item in items for note in item.notes)]
    return Pack(files, fitted.saved, fitted.verification, notes)


def plan_pack(
    fitted: stages.FittedCard, spec: Spec | None, options: Options, earlier: list[PrintSettings]
) -> PackPlan:
    """Plan the files that `options` ask for, and the `earlier` ones, which must not be left out of date."""
    saved, verification, evidence, notes = fitted
    plan = PackPlan({RULE: make_item(fingerprint_card(saved), {RULE: to_saved_json(saved)})}, list(notes))
    if not verification:
        return plan
    has_data = bool(spec and stages.can_verify(spec, options))
    card = PrintableCard(saved, verification, spec, has_data=has_data)
    result = verification.systems[saved.system]
    content = {VERIFICATION: to_saved_json(verification)}
    plan.items[VERIFICATION] = make_item(fingerprint(verification.systems), content)
    is_asked = options.wants("report") or options.report_lang
    kept = next((each.lang for each in earlier if each.kind == "report"), None)
    if spec and evidence and (is_asked or kept or not result.passed):
        code = kept if kept and not is_asked else options.report_lang or spec.card.report_language
        paper = choose_paper("sheet", options.paper)
        language = card.load_language(code) if code != "en" else None
        columns = list_report_columns(spec)
        make = partial(build_report, saved, card.assets, result, evidence, columns, paper, language)
        plan.tasks[REPORT] = PrintTask(make, PrintSettings("report", code, saved.system, paper))
    if not result.passed:
        failure = [*explain_rule_failure(spec, result, saved.system), *(evidence.advice if evidence else ())]
        if any(each.kind == "wild rows" for each in failure):  # a wider tolerance would only hide them
            failure = [each for each in failure if "tolerance" not in each.kind]
        return replace(plan, error=VerificationError(*failure))
    plan.tasks |= plan_pages(card, options, earlier) | plan_exports(card, options, earlier)
    plan.tasks |= plan_approval(card, options, earlier)
    plan.notes += [Problem("too long to key", TOO_LONG_TO_KEY)] * result.is_too_long_to_key
    plan.notes += [USE_WITHIN] * result.needs_within
    unasked = list_unasked_kinds(card, options)
    if unasked and result.allows("tape") and "tape" not in (each.kind for each in earlier):
        cause = "No tape is printed, since the measure does not seem to go round or along an animal."
        plan.notes.append(Problem("tape not asked for", cause, "Ask for it if you want one."))
    failed = (name for name, aid in result.aids.items() if not (aid.passed or options.to or name in unasked))
    plan.notes += [note for name in failed for note in card.explain_failed_aid(name, "is left out")]
    return plan


def list_report_columns(spec: Spec) -> ReportColumns:
    """List the spec's columns for the report, which also names those that the fit left out."""
    adjustments = {
        a.column: (ColumnWording(a.column, a.name, names=tuple(a.named.items())), a.unit) for a in spec.adjust
    }
    others = *(part.column for part in (spec.target, *spec.measure)), *(spec.data.keep if spec.data else ())
    return ReportColumns({FILE_COLUMN: (ColumnWording(FILE_COLUMN, FILE_COLUMN), "")} | adjustments, others)
