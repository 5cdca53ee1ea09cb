"""Take one card through a stage in its output folder: plan what the folder should hold, and publish it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from fieldcard.card_files import CardFiles
from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import FieldcardError, InputError, PageError, Problem, VerificationError
from fieldcard.file_fingerprints import are_unchanged, fingerprint_files
from fieldcard.output import folders
from fieldcard.output.inputs import list_inputs, list_replaceable_inputs
from fieldcard.output.last_build import LastBuild
from fieldcard.output.manifest import MANIFEST, read_manifest
from fieldcard.output.options import BuildOptions, Stage
from fieldcard.output.outcome import Outcome
from fieldcard.output.publish import lock_folder, publish
from fieldcard.rule.card import FILE_NAME as RULE
from fieldcard.rule.card import read_rule
from fieldcard.spec import Spec
from fieldcard.verify.verification import FILE_NAME as VERIFICATION
from fieldcard.verify.verification import fingerprint_rules
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.items import REPORT, PackItem, make_item
from fieldcard.workflows.pack.saved_cards import SavedCard, open_alone

FAILED = "failed"  # the folder for a failed verification's files, when good cards are in the way


def run_stage(
    stage: Stage, options: BuildOptions, data: Dataset | None, spec: Spec | None, path: Path
) -> stages.FittedCard:
    """Do a stage's work, but for printing. `verify` and `render` go on from the rule at `path`."""
    if spec and stage == "fit":
        return stages.fit_card(spec, options, data)
    if spec and stage == "build":
        stages.check_report_has_data(spec, options)
        return stages.with_advice(spec, options, stages.fit_and_verify(spec, options, data))
    saved = SavedCard.read(CardFiles(folder=path.parent), path.name)
    if not spec:
        return stages.FittedCard(*open_alone(saved, options.units))
    if stage == "verify":
        return stages.with_advice(spec, options, stages.verify_saved_card(spec, options, saved))
    return stages.open_verified_card(spec, options, saved)


class CardBuild:
    """One card on its way through a stage. Without a spec, it is printed from its saved rule alone."""

    def __init__(
        self, stage: Stage, spec: Spec | None, options: BuildOptions, outcome: Outcome, last: LastBuild
    ) -> None:
        self.stage, self.spec, self.options, self.outcome, self.last = stage, spec, options, outcome, last
        self.home = last.source.resolve().parent
        options.refuse_programme_kinds()
        self.print_error: FieldcardError | None = None
        if stage == "export":  # from the rule that is on paper, if there is one, so that the two agree
            own = folders.find_folders(spec, options.out) if spec else {}
            self.stage = "render" if not spec or any((each / RULE).is_file() for each in own) else "build"
        if self.stage == "render" and "report" in options.only:
            cure = "Verify the card, or build it."
            raise InputError.of("report needs data", "The report needs the data.", cure)
        self._open_folder()
        # These are taken before any input is read, so that a save during the build is noticed by the next.
        outcome.inputs = fingerprint_files(list_inputs(spec, options) if spec else ()) | outcome.inputs

    def _open_folder(self) -> None:
        """Choose the folder, and find which of its files are as they were written."""
        spec, options = self.spec, self.options
        if spec:
            self.folder = rule_folder = folders.choose_folder(spec, options.out, options.units)
            own = folders.find_folders(spec, options.out) if self.stage in ("verify", "render") else {}
            if own and self.folder not in own:
                # These stages go on from a saved rule, which can hold both systems of units.
                rule_folder = next(iter(own))
                if not options.units or not _holds_cards(rule_folder):
                    self.folder = rule_folder
            self.rule_path = rule_folder / RULE
        else:
            self.rule_path = self.last.source
            self.folder = folders.choose_rule_folder(self.rule_path, options.out, options.units)
        self.outcome.folder, self.manifest = self.folder, read_manifest(self.folder)
        self.intact = {
            name: PackItem(entry, {})
            for name, entry in self.manifest.entries.items()
            if entry.source and are_unchanged(entry.files, self.folder)
        }

    def plan(self, fitted: stages.FittedCard) -> None:
        """Decide what the folder should hold: the `items` that are ready, and the `tasks` to print."""
        # These load late, so that a worker can start on the fit first.
        from fieldcard.render.summary import summarise_rule
        from fieldcard.workflows.pack.plan import plan_pack
        from fieldcard.workflows.releases import mark_draft

        spec, options, outcome, entries = self.spec, self.options, self.outcome, self.manifest.entries
        self.fitted, fitted = fitted, mark_draft(spec, fitted, options) if spec else fitted
        saved, verification = fitted.saved, fitted.verification
        asked = options
        if self.stage == "verify":
            asked = BuildOptions(only=("report",), report_lang=options.report_lang)
        earlier = [entry.settings for entry in entries.values() if entry.settings]
        plan = plan_pack(fitted, spec, asked, earlier)
        self.items, self.tasks, outcome.notes, outcome.error = plan.items, plan.tasks, plan.notes, plan.error
        outcome.rule, outcome.verification = saved, verification
        rule = saved.rule()
        outcome.summary = summarise_rule(rule, verification.systems[saved.system] if verification else None)
        self.review_by = str((rule.wording and rule.wording.review_by) or "")
        outcome.note_overdue_review(self.review_by)
        if spec and self.folder.name != spec.output_name:
            cause = f"This set has a folder of its own, apart from {options.out / spec.output_name}."
            outcome.notes.append(Problem("own folder", cause))
        if not verification:
            if RULE in self.intact and fingerprint_rules(read_rule(self.folder)) == fingerprint_rules(saved):
                self.items = self.intact | self.items
        elif REPORT in self.intact and REPORT not in self.tasks and VERIFICATION in entries:
            is_current = entries[VERIFICATION].source == self.items[VERIFICATION].entry.source
            self.items |= {REPORT: self.intact[REPORT]} if is_current else {}

    def make_job(self, path: str, printed: PackItem | None = None) -> Callable[[], PackItem]:
        """Return the job that makes a file. It reuses the `printed` item or the folder's file, if current."""
        check = self.options.check
        afresh = not check and (self.options.force or self.last.is_reinstalled)
        earlier = printed or (None if afresh else self._find_current(path))
        return partial(self.tasks[path].produce, path, earlier, check=check)

    def collect(self, path: str, job: Callable[[], PackItem]) -> None:
        """Take a file from its job. The pictures and fonts of a page that fails still count as inputs."""
        outcome = self.outcome
        try:
            item = self.items[path] = job()
            outcome.pages[self.folder / path] = item.pages
            outcome.notes += item.notes
            outcome.inputs |= {str(self.home / name): mark for name, mark in item.entry.reads.items()}
        except FieldcardError as error:
            names = error.files if isinstance(error, PageError) else ()
            outcome.inputs |= fingerprint_files(self.home / name for name in names)
            if self.tasks[path].asked:
                self.print_error = self.print_error or outcome.error or error
            else:
                cause = f"{path} is out of date, and cannot be printed again."
                outcome.notes += [Problem("out of date", cause), *error.problems]

    def finish(self) -> None:
        """Publish the items, or for a check, compare them with the folder."""
        if self.print_error:
            raise self.print_error
        if self.options.check:
            self._check()
        elif not self.outcome.error or self.stage != "render":
            with lock_folder(self.folder):
                if read_manifest(self.folder) != self.manifest:
                    # Another build has changed the folder. Its PDFs are kept, or are brought up to this rule.
                    new = {path: item for path, item in self.items.items() if item.contents}
                    self._open_folder()
                    self.plan(self.fitted)
                    for path in self.tasks:
                        self.collect(path, self.make_job(path, new.get(path)))
                    if self.print_error:
                        raise self.print_error
                self._publish()

    def _find_current(self, path: str) -> PackItem | None:
        """Return an item that is intact in the folder, if all that its page loaded is unchanged too."""
        found = self.intact.get(path)
        return found if found and are_unchanged(found.entry.reads, self.home) else None

    def _check(self) -> None:
        for name in sorted({*self.items, *self.manifest.entries} - {FAILED}):
            wanted, found = self.items.get(name), self._find_current(name)
            if not (wanted and found and wanted.entry.source == found.entry.source):
                self.outcome.stale.append(self.folder / name)
        if self.outcome.stale and not self.outcome.error:
            cause = f"{self.folder} is out of date."
            self.outcome.error = VerificationError.of("stale folder", cause, "Build it again.")

    def _publish(self) -> None:
        spec, outcome, folder, items = self.spec, self.outcome, self.folder, self.items
        protected, maker = set[str](), self.manifest.maker
        if spec:
            replaceable = list_replaceable_inputs(spec, self.options, was_built=RULE in self.manifest.entries)
            protected = {*outcome.inputs} - replaceable
            maker = folders.describe_maker(spec, self.fitted.saved.system)
        elif folder.resolve() == self.home:  # the files that it prints from stay as they are
            for name in (name for name in (RULE, VERIFICATION) if (folder / name).is_file()):
                items[name] = self.intact.get(name) or make_item("", {name: (folder / name).read_bytes()})
        if outcome.error and _holds_cards(folder):
            files = {
                f"{FAILED}/{path}": data for item in items.values() for path, data in item.contents.items()
            }
            items = {name: PackItem(entry, {}) for name, entry in self.manifest.entries.items()}
            items[FAILED], maker = make_item("", files), self.manifest.maker or maker
            cause = f"The earlier cards are untouched. This attempt is in {folder / FAILED}."
            outcome.notes.append(Problem("failed attempt", cause))
        outcome.written, outcome.removed = publish(folder, items, maker, protected)
        if spec:
            folders.remember_maker(spec, folder)
        if self.stage == "build" and not outcome.error:
            outputs = fingerprint_files([folder / MANIFEST])
            outputs |= {
                str(folder / path): mark for item in items.values() for path, mark in item.entry.files.items()
            }
            self.last.save(outcome, outputs, self.review_by)


def _holds_cards(folder: Path) -> bool:
    return bool(read_manifest(folder).entries.keys() - {RULE, VERIFICATION, REPORT})
