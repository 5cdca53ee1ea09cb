"""Take cards through a stage: find each one's rule, plan its folder, print its PDFs, and publish them."""

import os
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

from fieldcard.bundled import is_bundled
from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import FieldcardError, InputError, PageError, VerificationError
from fieldcard.file_fingerprints import are_unchanged, fingerprint_files
from fieldcard.fingerprint import fingerprint
from fieldcard.language.load import find_locale_folder
from fieldcard.render.pages.registry import SLOWNESS
from fieldcard.render.pages.report.report import build_report
from fieldcard.render.paper import choose_paper
from fieldcard.render.summary import summarise_rule
from fieldcard.rule.card import FILE_NAME as RULE
from fieldcard.rule.card import read_rule
from fieldcard.rule.json_files import to_saved_json
from fieldcard.spec import Spec, load_spec
from fieldcard.verify.failure_messages import (
    TOO_LONG_TO_KEY,
    USE_WITHIN,
    explain_aid_failure,
    explain_rule_failure,
)
from fieldcard.verify.narrower_ranges import find_narrower_ranges
from fieldcard.verify.verification import FILE_NAME as VERIFICATION
from fieldcard.verify.verification import fingerprint_rules
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.export_tasks import ExportTask, plan_exports
from fieldcard.workflows.pack.fingerprints import fingerprint_card
from fieldcard.workflows.pack.options import Options, Progress, Stage
from fieldcard.output.outcome import Outcome
from fieldcard.output import folders, manifest
from fieldcard.output.last_build import LastBuild
from fieldcard.output.manifest import PrintSettings, Product, make_product, read_manifest
from fieldcard.output.publish import lock_folder, publish
from fieldcard.workflows.pack.print_tasks import PrintTask, plan_pages, warm_up
from fieldcard.output.watching import Watch
from fieldcard.workflows.pack.workers import Submit, start_workers

REPORT = "report.pdf"
FAILED = "failed"  # the folder for a failed verification's files, when good cards are in the way


def build_cards(
    stage: Stage,
    cards: list[tuple[Outcome, LastBuild]],
    options: Options,
    track: Progress,
    watch: Watch | None,
    *,
    named: bool,
) -> None:
    """Fill in each outcome. A bundled card that the user did not name is passed over if it lacks its data."""
    builds, planned = [], []
    for outcome, last in cards:
        with outcome.catch_error():
            spec = load_spec(last.spec_path)
            is_wanted = named or not is_bundled(spec.path)
            if is_wanted or stages.has_saved_rule(spec) or stages.can_verify(spec, options):
                builds.append(CardBuild(stage, spec, options, outcome, last))
            else:
                outcome.passed_over, outcome.notes = True, ["Passed over: no data here."]
    prints = stage not in ("fit", "export") and not options.check
    workers = min(options.workers, len(builds)) if options.workers > 1 and len(builds) + prints > 1 else 0
    workers = 0 if watch else workers
    with start_workers(workers) as submit:
        data = _load_ahead(builds[0].spec, options, submit) if workers == 1 and stage == "build" else None
        jobs = {b: partial(stages.run_stage, b.stage, options, data, b.spec, b.rule_folder) for b in builds}
        fitted = {build: watch.fit(build.spec, job) if watch else submit(job) for build, job in jobs.items()}
        if workers and prints:  # these load while the fit runs on another core
            alone = len(builds) == len(options.only) == 1 and len(options.lang) < 2
            warm_up(options, fonts=alone and "all" not in options.lang)
        for build in track(builds, "Verifying"):
            with build.outcome.catch_error():
                build.plan(fitted[build]())
                planned.append(build)
    pdfs = [(build, path) for build in planned for path in build.tasks]
    slowest_first = sorted(pdfs, key=lambda pdf: -SLOWNESS.get(pdf[0].tasks[pdf[1]].settings.kind, 0))
    ahead = [pdf for pdf in pdfs if watch and pdf[1].endswith("/card.pdf")][:1]
    workers = min(options.workers, len(pdfs))
    with nullcontext(watch.submit) if watch else start_workers(workers if workers > 1 else 0) as submit:
        printed = {pdf: submit(pdf[0].make_job(pdf[1])) for pdf in dict.fromkeys(ahead + slowest_first)}
        for build, path in track(list(dict.fromkeys(ahead + pdfs)), "Printing"):
            build.collect(path, printed[build, path])
            if watch and pdfs[1:] and (build, path) in ahead:
                build.send_ahead(path, watch)
    for build in planned:
        with build.outcome.catch_error():
            build.finish()


def _load_ahead(spec: Spec, options: Options, submit: Submit) -> Dataset | None:
    """Read a lone card's data here while its worker loads the solver, which least squares seldom needs."""
    with suppress(InputError):  # the worker will meet it again, in its turn
        if spec.data and spec.model.loss != "least-squares" and stages.can_verify(spec, options):
            submit(stages.load_solver)
            return stages.load_data(spec, options)
    return None


class CardBuild:
    """One card on its way through a stage."""

    def __init__(self, stage: Stage, spec: Spec, options: Options, outcome: Outcome, last: LastBuild) -> None:
        self.stage, self.spec, self.options, self.outcome, self.last = stage, spec, options, outcome, last
        self.print_error: FieldcardError | None = None
        if stage == "export":  # from the rule that is on paper, if there is one, so that the two agree
            is_built = any((folder / RULE).is_file() for folder in folders.find_folders(spec, options.out))
            self.stage = "render" if is_built else "build"
        self._open_folder()
        # These are taken before any input is read, so that a save during the build is noticed by the next.
        outcome.inputs = fingerprint_files(_list_inputs(spec, options)) | outcome.inputs

    def _open_folder(self) -> None:
        """Choose the folder, and find which of its files are as they were written."""
        spec, options = self.spec, self.options
        self.folder = self.rule_folder = folders.choose_folder(spec, options.out, options.units)
        own = folders.find_folders(spec, options.out) if self.stage in ("verify", "render") else {}
        if own and self.folder not in own:
            # These stages go on from a saved rule, which can hold both systems of units.
            self.rule_folder = next(iter(own))
            if not options.units or not _holds_cards(self.rule_folder):
                self.folder = self.rule_folder
        self.outcome.folder, self.manifest = self.folder, read_manifest(self.folder)
        self.intact = {
            name: Product(entry, {})
            for name, entry in self.manifest.entries.items()
            if entry.source and are_unchanged(entry.files, self.folder)
        }

    def plan(self, fitted: stages.FittedCard) -> None:
        """Decide what the folder should hold: the `products` that are ready, and the `tasks` to print."""
        spec, options, outcome, entries = self.spec, self.options, self.outcome, self.manifest.entries
        self.fitted, saved, verification = fitted, fitted.saved, fitted.verification
        result = verification.systems[saved.system] if verification else None
        outcome.rule, outcome.verification, outcome.notes = saved, verification, list(fitted.notes)
        outcome.summary = summarise_rule(saved.rule(), result)
        outcome.note_overdue_review(str(spec.card.review_by or ""))
        if self.folder.name != spec.name:
            outcome.notes.append(f"This set has a folder of its own, apart from {options.out / spec.name}.")
        self.products = {RULE: make_product(fingerprint_card(saved), {RULE: to_saved_json(saved)})}
        self.tasks: dict[str, PrintTask | ExportTask] = {}
        if not verification or not result:
            if RULE in self.intact and fingerprint_rules(read_rule(self.folder)) == fingerprint_rules(saved):
                self.products = self.intact | self.products
            return
        if self.stage == "render" and "report" in options.only:
            raise InputError(
                "The report needs the data, so `fieldcard verify` and `fieldcard build` print it."
            )
        source = fingerprint(verification.systems)
        self.products[VERIFICATION] = make_product(source, {VERIFICATION: to_saved_json(verification)})
        wants_report = options.wants("report") or options.report_lang
        if fitted.evidence and (REPORT in entries or not result.passed or wants_report):
            paper = choose_paper("sheet", options.paper)
            code = options.report_lang or spec.card.report_language
            if not wants_report and REPORT in entries and (kept := entries[REPORT].settings):
                code = kept.lang
            make = partial(build_report, spec, saved, result, fitted.evidence, paper, code)
            self.tasks[REPORT] = PrintTask(make, PrintSettings("report", code, saved.system, paper))
        elif REPORT in self.intact and VERIFICATION in entries and entries[VERIFICATION].source == source:
            self.products[REPORT] = self.intact[REPORT]
        if not result.passed:
            advice = fitted.evidence.advice if fitted.evidence else ()
            outcome.error = VerificationError(explain_rule_failure(result, saved.system), *advice)
            return
        earlier = [entry.settings for entry in entries.values() if entry.settings]
        asked = None if self.stage == "verify" else options
        self.tasks |= plan_pages(spec, saved, verification, asked, earlier)
        self.tasks |= plan_exports(spec, saved.rule(), result, options, earlier)
        if result.is_too_long_to_key:
            outcome.notes.append(TOO_LONG_TO_KEY)
        if result.needs_within:
            outcome.notes.append(USE_WITHIN)
        for name, aid in result.aids.items():
            if not (aid.passed or options.to):
                subject = f"The {name} are" if name.endswith("s") else f"The {name} is"
                narrower = find_narrower_ranges(name, spec, result, saved.system)
                outcome.notes.append(f"{subject} left out. {explain_aid_failure(aid, result, narrower)}")

    def make_job(self, path: str, printed: Product | None = None) -> Callable[[], Product]:
        """Return the job that gives one PDF. It may reuse one just `printed`, or the one in the folder."""
        check = self.options.check
        afresh = not check and (self.options.force or self.last.is_reinstalled)
        earlier = printed or (None if afresh else self._find_current(path))
        return partial(self.tasks[path].produce, path, self.outcome.card, earlier, check=check)

    def collect(self, path: str, job: Callable[[], Product]) -> None:
        """Take one PDF from its job. If it fails, the files that it asked for are inputs all the same."""
        outcome, home = self.outcome, self.spec.folder
        try:
            product = self.products[path] = job()
            outcome.pages[self.folder / path] = product.pages
            outcome.notes += product.notes
            outcome.inputs |= {str(home / name): mark for name, mark in product.entry.reads.items()}
        except FieldcardError as error:
            names = error.names if isinstance(error, PageError) else ()
            outcome.inputs |= fingerprint_files(home / name for name in names)
            if self.tasks[path].asked:
                self.print_error = self.print_error or outcome.error or error
            else:
                outcome.notes.append(f"{path} is out of date, and cannot be printed again. {error}")

    def send_ahead(self, path: str, watch: Watch) -> None:
        """Let a watcher show a new PDF at once, in place of one that nobody has changed."""
        if path in self.intact and path in self.products and (pdf := self.products[path].contents.get(path)):
            watch.replace_ahead(self.outcome, self.folder, path, pdf)

    def finish(self) -> None:
        """Publish the products, or for a check, compare them with the folder."""
        if self.print_error:
            raise self.print_error
        if self.options.check:
            self._check()
        elif not self.outcome.error or self.stage != "render":
            with lock_folder(self.folder):
                if read_manifest(self.folder) != self.manifest:
                    # Another build has changed the folder. Its PDFs are kept, or are brought up to this rule.
                    new = {path: product for path, product in self.products.items() if product.contents}
                    self._open_folder()
                    self.plan(self.fitted)
                    for path in self.tasks:
                        self.collect(path, self.make_job(path, new.get(path)))
                    if self.print_error:
                        raise self.print_error
                self._publish()

    def _find_current(self, path: str) -> Product | None:
        """Return a product that is intact in the folder, if all that its page loaded is unchanged too."""
        found = self.intact.get(path)
        return found if found and are_unchanged(found.entry.reads, self.spec.folder) else None

    def _check(self) -> None:
        for name in sorted({*self.products, *self.manifest.entries} - {FAILED}):
            wanted, found = self.products.get(name), self._find_current(name)
            if not (wanted and found and wanted.entry.source == found.entry.source):
                self.outcome.stale.append(self.folder / name)
        if self.outcome.stale and not self.outcome.error:
            self.outcome.error = VerificationError(f"{self.folder} is out of date. Run `fieldcard build`.")

    def _publish(self) -> None:
        spec, options, outcome, folder = self.spec, self.options, self.outcome, self.folder
        protected = {*outcome.inputs}
        if RULE in self.manifest.entries or stages.can_verify(spec, options):
            # A rule beside the spec can then be an earlier output, and not the card's only source.
            protected -= {*_list_saved_files(spec.folder)} - {*_list_parent_files(spec)}
        products, maker = self.products, folders.describe_maker(spec, self.fitted.saved.system)
        if outcome.error and _holds_cards(folder):
            new = [pair for product in products.values() for pair in product.contents.items()]
            files = {f"{FAILED}/{path}": data for path, data in new}
            products = {name: Product(entry, {}) for name, entry in self.manifest.entries.items()}
            products[FAILED], maker = make_product("", files), self.manifest.maker or maker
            outcome.notes.append(f"The earlier cards are untouched. This attempt is in {folder / FAILED}.")
        outcome.written, outcome.removed = publish(folder, products, maker, protected)
        folders.remember_maker(spec, folder)
        if self.stage == "build" and not outcome.error:
            outputs = fingerprint_files([folder / manifest.MANIFEST])
            for entry, *_ in products.values():
                outputs |= {str(folder / path): mark for path, mark in entry.files.items()}
            self.last.save(outcome, outputs, str(spec.card.review_by or ""))


def _holds_cards(folder: Path) -> bool:
    return bool(read_manifest(folder).entries.keys() - {RULE, VERIFICATION, REPORT})


def _list_inputs(spec: Spec, options: Options) -> list[str]:
    """List the files that can change a card, but for those that only its pages load."""
    data = stages.list_data_files(spec, options)
    named = [spec.folder / name for name in (spec.card.drawing, spec.card.logo, *spec.card.fonts) if name]
    named += [spec.folder / name for adjust in spec.adjust for name in adjust.pictures.values()]
    paths = (*data, *named, spec.folder / "templates", find_locale_folder(spec) / "*.po")
    saved = (*_list_parent_files(spec), *_list_saved_files(spec.folder))
    return [*(str(path.absolute()) for path in paths), *saved]


def _list_parent_files(spec: Spec) -> list[str]:
    """List the rule that is being recalibrated, and its verification."""
    if not spec.model.recalibrate:
        return []
    path = spec.folder / spec.model.recalibrate
    if os.path.isdir(path):  # noqa: PTH112
        return _list_saved_files(path)
    return _list_saved_files(path.parent) if path.name == RULE else [str(path)]


def _list_saved_files(folder: Path) -> list[str]:
    return [str(folder / RULE), str(folder / VERIFICATION)]
