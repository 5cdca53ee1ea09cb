"""One card on its way through a build."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from fieldcard.dataset.locate import list_data_paths
from fieldcard.errors import FieldcardError, InputError, PageError, VerificationError
from fieldcard.file_fingerprints import are_unchanged, fingerprint_files
from fieldcard.fingerprint import fingerprint
from fieldcard.language.load import find_locale_folder
from fieldcard.render.summary import summarise_rule
from fieldcard.rule.card import FILE_NAME as RULE
from fieldcard.rule.card import Card, read_rule
from fieldcard.rule.json_files import to_saved_json
from fieldcard.spec import Spec
from fieldcard.verify.failure_messages import explain_rule_failure
from fieldcard.verify.verification import FILE_NAME as VERIFICATION
from fieldcard.verify.verification import fingerprint_rules
from fieldcard.workflows.build import stages
from fieldcard.workflows.build.options import Options, Stage
from fieldcard.workflows.build.outcome import Outcome
from fieldcard.workflows.build.output.folders import (
    choose_folder,
    describe_maker,
    find_folders,
    remember_maker,
)
from fieldcard.workflows.build.output.last_build import LastBuild, read_last_build, write_last_build
from fieldcard.workflows.build.output.manifest import FILE_NAME as MANIFEST
from fieldcard.workflows.build.output.manifest import Manifest, Product, read_manifest, read_product
from fieldcard.workflows.build.output.publish import lock_folder, publish
from fieldcard.workflows.build.print_tasks import REPORT, PrintTask, plan_pages, plan_report
from fieldcard.workflows.build.stages import FittedCard
from fieldcard.workflows.build.workers import attempt

FAILED = "failed"  # the folder for a failed verification's files, when good cards are in the way


@dataclass
class CardBuild:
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
        """Choose the folder, and read what it holds."""
        spec, options = self.spec, self.options
        self.folder = self.rule_folder = choose_folder(spec, options.out, options.units)
        if (
            self.stage in ("verify", "render")
            and (own := find_folders(spec, options.out))
            and self.folder not in own
        ):
            # These stages go on from a saved rule, which can hold both systems of units.
            self.rule_folder = next(iter(own))
            if not options.units or not _holds_cards(read_manifest(self.rule_folder)):
                self.folder = self.rule_folder
        self.outcome.folder, self.manifest = self.folder, read_manifest(self.folder)
        self.entries = self.manifest.entries
        self.found = {name: read_product(self.folder, entry) for name, entry in self.entries.items()}
        self.existing = {name: product for name, product in self.found.items() if product.source}
        self.current = {
            name: product
            for name, product in self.existing.items()
            if are_unchanged(product.reads, spec.folder)
        }

    def choose_job(self) -> Callable[[], FittedCard]:
        if self.stage in ("build", "fit"):
            return partial(
                stages.fit_card if self.stage == "fit" else stages.fit_and_verify, self.spec, self.options
            )
        job = stages.verify_card if self.stage == "verify" else stages.open_verified_card
        return partial(job, self.spec, self.options, self.rule_folder)

    def plan(self, fitted: FittedCard) -> None:
        """Decide what the folder should hold."""
        outcome, saved, verification = self.outcome, fitted.saved, fitted.verification
        outcome.rule, outcome.verification = saved, verification
        outcome.notes, outcome.error, self.fitted = list(fitted.notes), None, fitted
        outcome.note_overdue_review(str(self.spec.card.review_by or ""))
        if self.folder.name != self.spec.name:
            outcome.notes.append(
                f"This set has a folder of its own, apart from {self.options.out / self.spec.name}."
            )
        self.products = {RULE: Product(_rule_source(saved), {RULE: to_saved_json(saved)})}
        self.tasks: list[PrintTask] = []
        result = verification.systems[saved.system] if verification else None
        outcome.summary = summarise_rule(saved.rule(), result)
        if not verification or not result:
            if RULE in self.existing and fingerprint_rules(read_rule(self.folder)) == fingerprint_rules(
                saved
            ):
                self.products = self.existing | self.products
            return
        verification = replace(verification, passed=result.passed).sealed()
        source = fingerprint(verification.systems)
        self.products[VERIFICATION] = Product(source, {VERIFICATION: to_saved_json(verification)})
        if REPORT in self.entries or not result.passed or self.options.wants("report"):
            self.tasks += plan_report(self.spec, fitted, self.options, outcome.card)
        if self.stage == "render" and "report" in self.options.only:
            raise InputError(
                "The report needs the data, so `fieldcard verify` and `fieldcard build` print it."
            )
        unchanged = VERIFICATION in self.entries and self.entries[VERIFICATION].source == source
        if not fitted.evidence and unchanged and REPORT in self.existing:
            self.products[REPORT] = self.existing[REPORT]
        if not result.passed:
            outcome.error = VerificationError(explain_rule_failure(result, saved.system))
            return
        earlier = [entry.settings for entry in self.entries.values() if entry.settings]
        pages = self.stage != "verify"
        self.tasks += plan_pages(
            self.spec, fitted, self.options, outcome.card, earlier, outcome.notes, pages=pages
        )

    def list_print_jobs(self) -> list[Callable[[], Product]]:
        options = self.options
        last = read_last_build(self.spec.path, options.out, options.units)
        afresh = options.force or (last and last.installation != self.installation)
        existing = {} if afresh and not options.check else self.current
        return [partial(task.produce, existing.get(task.path), check=options.check) for task in self.tasks]

    def finish(self, printed: list[Product | FieldcardError]) -> None:
        outcome = self.outcome
        self._collect(printed)
        if self.options.check:
            self._check()
        elif not outcome.error or self.stage != "render":
            with lock_folder(self.folder):
                if read_manifest(self.folder) != self.manifest:
                    self._plan_again()
                self._publish()

    def _plan_again(self) -> None:
        """Another build has changed the folder since. Its PDFs are kept, or are brought up to this rule."""
        printed = self.products
        self._open_folder()
        self.plan(self.fitted)
        reusable = self.current | printed
        jobs = [partial(task.produce, reusable.get(task.path), check=False) for task in self.tasks]
        self._collect([attempt(job) for job in jobs])

    def _collect(self, printed: list[Product | FieldcardError]) -> None:
        outcome = self.outcome
        for each in (*printed, *self.products.values()):
            names = each.names if isinstance(each, PageError) else ()
            reads = each.reads if isinstance(each, Product) else fingerprint_files(names, self.spec.folder)
            outcome.inputs |= {str(self.spec.folder / name): mark for name, mark in reads.items()}
        for task, product in zip(self.tasks, printed, strict=True):
            if isinstance(product, Product):
                self.products[task.path] = product
                outcome.pages[self.folder / task.path] = product.pages
            elif task.asked:
                raise outcome.error or product
            else:
                outcome.notes.append(f"{task.path} is out of date, and cannot be printed again. {product}")

    def _publish(self) -> None:
        spec, outcome = self.spec, self.outcome
        inputs = {*outcome.inputs} - {*_saved_files(spec.folder)} | {*_parent_files(spec)}
        if RULE not in self.entries and not stages.can_verify(spec, self.options):
            inputs |= {*_saved_files(spec.folder)}
        products, maker = self.products, describe_maker(spec, self.fitted.saved.system)
        if outcome.error and _holds_cards(self.manifest):
            products, maker = self._beside_earlier_cards(), self.manifest.maker or maker
        outcome.written, outcome.removed = publish(self.folder, products, maker, map(Path, inputs))
        remember_maker(spec, self.folder)
        if self.stage == "build" and not outcome.error:
            self._remember()

    def _beside_earlier_cards(self) -> dict[str, Product]:
        files = {
            f"{FAILED}/{path}": data for each in self.products.values() for path, data in each.files.items()
        }
        self.outcome.notes.append(
            f"The earlier cards are untouched. This attempt is in {self.folder / FAILED}."
        )
        return self.found | {FAILED: Product("", files)}

    def _check(self) -> None:
        current = {
            name
            for name, found in self.current.items()
            if name in self.products and self.products[name].source == found.source
        }
        self.outcome.stale = [
            self.folder / name for name in sorted({*self.products, *self.entries} - current - {FAILED})
        ]
        if self.outcome.stale and not self.outcome.error:
            self.outcome.error = VerificationError(f"{self.folder} is out of date. Run `fieldcard build`.")

    def _remember(self) -> None:
        options, folder = self.options, self.folder
        paths = (MANIFEST, *(path for product in self.products.values() for path in product.files))
        outputs = fingerprint_files(folder / path for path in paths)
        inputs, due = self.outcome.inputs, str(self.spec.card.review_by or "")
        build = LastBuild(options.describe(), self.installation, str(folder), inputs, outputs, due)
        write_last_build(self.spec.path, options.out, options.units, build)


def _holds_cards(manifest: Manifest) -> bool:
    return bool(manifest.entries.keys() - {RULE, VERIFICATION, REPORT})


def _rule_source(saved: Card) -> str:
    """A fingerprint of all but the unrounded numbers, whose last digits can differ between machines."""
    rules = {system: replace(rule, exact=rule.printed) for system, rule in saved.rules.items()}
    searches = {
        system: replace(
            search,
            tried=tuple(replace(each, loss=None) for each in search.tried),
            roundings=tuple(replace(each, loss=0, excess=0) for each in search.roundings),
        )
        for system, search in saved.searches.items()
    }
    return fingerprint(replace(saved, rules=rules, searches=searches))


def _list_inputs(spec: Spec, options: Options) -> list[str]:
    """List the files that can change a card, but for those that only its pages load."""
    data = [options.data] if isinstance(options.data, Path) else list_data_paths(spec)
    named = [spec.folder / name for name in (spec.card.drawing, spec.card.logo, *spec.card.fonts) if name]
    named += [spec.folder / name for adjust in spec.adjust for name in adjust.pictures.values()]
    paths = (*data, *named, spec.folder / "templates", find_locale_folder(spec) / "*.po")
    return [*(str(path.absolute()) for path in paths), *_parent_files(spec), *_saved_files(spec.folder)]


def _parent_files(spec: Spec) -> list[str]:
    """The rule that is being recalibrated, and its verification."""
    if not spec.model.recalibrate:
        return []
    path = spec.folder / spec.model.recalibrate
    if os.path.isdir(path):  # noqa: PTH112
        return _saved_files(path)
    return _saved_files(path.parent) if path.name == RULE else [str(path)]


def _saved_files(folder: Path) -> list[str]:
    return [str(folder / RULE), str(folder / VERIFICATION)]
