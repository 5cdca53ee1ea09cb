"""Take cards through a stage: find each one's rule, plan its folder, print its PDFs, and publish them."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fieldcard.bundled import is_bundled
from fieldcard.dataset.locate import list_data_paths
from fieldcard.errors import FieldcardError, InputError, PageError, VerificationError
from fieldcard.file_fingerprints import are_unchanged, fingerprint_files
from fieldcard.fingerprint import fingerprint
from fieldcard.language.files import find_locale_folder
from fieldcard.render.pages.registry import SLOWNESS
from fieldcard.render.pages.report.report import build_report
from fieldcard.render.paper import choose_paper
from fieldcard.render.summary import summarise_rule
from fieldcard.rule.card import FILE_NAME as RULE
from fieldcard.rule.card import read_rule
from fieldcard.rule.json_files import to_saved_json
from fieldcard.spec import Spec, load_spec
from fieldcard.verify.failure_messages import explain_aid_failure, explain_rule_failure
from fieldcard.verify.verification import FILE_NAME as VERIFICATION
from fieldcard.verify.verification import fingerprint_rules
from fieldcard.workflows.build import stages
from fieldcard.workflows.build.fingerprints import fingerprint_card
from fieldcard.workflows.build.options import ONLY, Options, Progress, Stage
from fieldcard.workflows.build.outcome import Outcome
from fieldcard.workflows.build.output import folders
from fieldcard.workflows.build.output.last_build import LastBuild, read_last_build, write_last_build
from fieldcard.workflows.build.output.manifest import (
    MANIFEST,
    PrintSettings,
    Product,
    make_product,
    read_manifest,
)
from fieldcard.workflows.build.output.publish import lock_folder, publish
from fieldcard.workflows.build.print_tasks import PrintTask, plan_pages, warm_up
from fieldcard.workflows.build.workers import attempt, run_all

REPORT = "report.pdf"
FAILED = "failed"  # the folder for a failed verification's files, when good cards are in the way


def build_cards(
    stage: Stage,
    cards: list[tuple[Outcome, Path]],
    options: Options,
    installation: str,
    progress: Progress,
    named: bool,
) -> None:
    """Fill in each outcome. A bundled card that the user did not name is passed over if it lacks its data."""
    builds = []
    for outcome, path in cards:
        with outcome.catch_error():
            spec = load_spec(path)
            if (
                named
                or not is_bundled(path)
                or stages.has_saved_rule(spec)
                or stages.can_verify(spec, options)
            ):
                builds.append(CardBuild(stage, spec, options, outcome, installation))
            else:
                outcome.notes = [f"Passed over: no data here. `fieldcard download {outcome.card}` gets it."]
    # Pango may start threads when it loads fonts, so they are loaded early only where no fork will follow.
    alone = len(builds) == len(options.only) == 1 and len(options.lang) < 2 and "all" not in options.lang
    warm = partial(warm_up, options.only or ONLY, fonts=alone)
    fits = [partial(stages.run_stage, stage, build.spec, options, build.rule_folder) for build in builds]
    found = run_all(fits, options.workers, None if stage == "fit" or options.check else warm)
    printed: dict[CardBuild, dict[str, Product | FieldcardError]] = {}
    for build, fitted in list(zip(builds, found, strict=True)):
        with build.outcome.catch_error():
            if isinstance(fitted, FieldcardError):
                raise fitted
            build.plan(fitted)
            printed[build] = {}
    tasks = [(build, path, task) for build in printed for path, task in build.tasks.items()]
    tasks.sort(key=lambda each: -SLOWNESS[each[2].settings.kind])
    results = run_all([build.make_job(path) for build, path, _ in tasks], options.workers)
    for (build, path, _), result in zip(tasks, progress(results, len(tasks)), strict=True):
        printed[build][path] = result
    for build, products in printed.items():
        with build.outcome.catch_error():
            build.finish(products)


@dataclass(eq=False)
class CardBuild:
    """One card on its way through a stage."""

    stage: Stage
    spec: Spec
    options: Options
    outcome: Outcome
    installation: str

    def __post_init__(self) -> None:
        self._open_folder()
        # These are taken before any input is read, so that a save during the build is noticed by the next.
        self.outcome.inputs = fingerprint_files(_list_inputs(self.spec, self.options)) | self.outcome.inputs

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
        self.tasks: dict[str, PrintTask] = {}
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
        if fitted.evidence and (REPORT in entries or not result.passed or options.wants("report")):
            paper = choose_paper("sheet", options.paper)
            make = partial(build_report, spec, saved, result, fitted.evidence, paper)
            self.tasks[REPORT] = PrintTask(make, PrintSettings("report", "en", saved.system, paper))
        elif REPORT in self.intact and VERIFICATION in entries and entries[VERIFICATION].source == source:
            self.products[REPORT] = self.intact[REPORT]
        if not result.passed:
            outcome.error = VerificationError(explain_rule_failure(result, saved.system))
            return
        earlier = [entry.settings for entry in entries.values() if entry.settings]
        self.tasks |= plan_pages(
            spec, saved, verification, None if self.stage == "verify" else options, earlier
        )
        for name, aid in result.aids.items():
            if not aid.passed:
                verb = "are" if name.endswith("s") else "is"
                outcome.notes.append(
                    f"The {name} {verb} left out. {explain_aid_failure(aid, result.tolerance)}"
                )

    def make_job(self, path: str, printed: Product | None = None) -> Callable[[], Product]:
        """Return the job that gives one PDF. It may reuse one just `printed`, or the one in the folder."""
        options, last = self.options, read_last_build(self.spec.path, self.options)
        afresh = not options.check and (options.force or (last and last.installation != self.installation))
        earlier = printed or (None if afresh or not self._is_current(path) else self.intact[path])
        return partial(self.tasks[path].produce, path, self.outcome.card, earlier, check=options.check)

    def finish(self, printed: dict[str, Product | FieldcardError]) -> None:
        """Publish the products, or for a check, compare them with the folder."""
        self._collect(printed)
        if self.options.check:
            self._check()
        elif not self.outcome.error or self.stage != "render":
            with lock_folder(self.folder):
                if read_manifest(self.folder) != self.manifest:
                    # Another build has changed the folder. Its PDFs are kept, or are brought up to this rule.
                    new = {path: product for path, product in self.products.items() if product.contents}
                    self._open_folder()
                    self.plan(self.fitted)
                    self._collect({path: attempt(self.make_job(path, new.get(path))) for path in self.tasks})
                self._publish()

    def _is_current(self, path: str) -> bool:
        """Say whether a file is intact, and so is every picture, style and font that it loaded."""
        return path in self.intact and are_unchanged(self.intact[path].entry.reads, self.spec.folder)

    def _collect(self, printed: dict[str, Product | FieldcardError]) -> None:
        outcome, home = self.outcome, self.spec.folder
        for each in (*printed.values(), *self.products.values()):
            names = each.names if isinstance(each, PageError) else ()
            reads = each.entry.reads if isinstance(each, Product) else fingerprint_files(names, home)
            outcome.inputs |= {str(home / name): mark for name, mark in reads.items()}
        for path, task in self.tasks.items():
            if isinstance(product := printed[path], Product):
                self.products[path], outcome.pages[self.folder / path] = product, product.pages
            elif task.asked:
                raise outcome.error or product
            else:
                outcome.notes.append(f"{path} is out of date, and cannot be printed again. {product}")

    def _check(self) -> None:
        for name in sorted({*self.products, *self.manifest.entries} - {FAILED}):
            wanted = self.products.get(name)
            if not (
                wanted and self._is_current(name) and wanted.entry.source == self.intact[name].entry.source
            ):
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
            files = {
                f"{FAILED}/{path}": data for each in products.values() for path, data in each.contents.items()
            }
            products = {name: Product(entry, {}) for name, entry in self.manifest.entries.items()}
            products[FAILED], maker = make_product("", files), self.manifest.maker or maker
            outcome.notes.append(f"The earlier cards are untouched. This attempt is in {folder / FAILED}.")
        outcome.written, outcome.removed = publish(folder, products, maker, protected)
        folders.remember_maker(spec, folder)
        if self.stage == "build" and not outcome.error:
            outputs = {path: mark for each in products.values() for path, mark in each.entry.files.items()}
            outputs |= fingerprint_files([MANIFEST], folder)
            due = str(spec.card.review_by or "")
            build = LastBuild(
                options.describe(), self.installation, str(folder), outcome.inputs, outputs, due
            )
            write_last_build(spec.path, options, build)


def _holds_cards(folder: Path) -> bool:
    return bool(read_manifest(folder).entries.keys() - {RULE, VERIFICATION, REPORT})


def _list_inputs(spec: Spec, options: Options) -> list[str]:
    """List the files that can change a card, but for those that only its pages load."""
    data = [options.data] if isinstance(options.data, Path) else list_data_paths(spec)
    named = [spec.folder / name for name in (spec.card.drawing, spec.card.logo, *spec.card.fonts) if name]
    paths = (*data, *named, spec.folder / "templates", find_locale_folder(spec) / "*.po")
    return [
        *(str(path.absolute()) for path in paths),
        *_list_parent_files(spec),
        *_list_saved_files(spec.folder),
    ]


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
