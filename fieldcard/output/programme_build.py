"""Build a programme in its output folder. Either the whole pack is published, or none of it."""

from base64 import b64decode, b64encode
from contextlib import nullcontext

from fieldcard.bundled import CARDS
from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError, VerificationError
from fieldcard.file_fingerprints import are_unchanged, fingerprint_content, fingerprint_files
from fieldcard.fingerprint import fingerprint
from fieldcard.output.inputs import list_inputs
from fieldcard.output.last_build import LastBuild, recall, remember
from fieldcard.output.manifest import MANIFEST, Maker, read_manifest
from fieldcard.output.options import BuildOptions, Progress, Stage
from fieldcard.output.outcome import Outcome
from fieldcard.output.publish import lock_folder, publish
from fieldcard.output.watching import Watch
from fieldcard.rule.card import FILE_NAME as RULE
from fieldcard.spec import Spec
from fieldcard.spec.programme.load import load_programme
from fieldcard.verify.verification import FILE_NAME as VERIFICATION
from fieldcard.workflows.pack.items import REPORT, FileRecord, PackItem
from fieldcard.workflows.pack.print_tasks import warm_up
from fieldcard.workflows.pack.saved_cards import SavedCard
from fieldcard.workflows.pack.stages import FittedCard, reword
from fieldcard.workflows.pack.workers import Submit, start_workers
from fieldcard.workflows.programme.making import FileMaker
from fieldcard.workflows.programme.plan import ProgrammePlan, plan_programme
from fieldcard.workflows.programme.species import collect_species, naming_species, start_species

PROGRAMME = "programme"  # stands in a manifest for the settings of the rule, which a programme does not have


class ProgrammeBuild:
    """Every stage brings all the species up to date. `fit` and `verify` ask for no new PDF."""

    def __init__(self, stage: Stage, options: BuildOptions, outcome: Outcome, last: LastBuild) -> None:
        self.stage, self.options, self.outcome, self.last = stage, options, outcome, last
        self.spec = spec = load_programme(last.source)
        self.folder = outcome.folder = options.out / spec.output_name
        self.is_afresh = not options.check and (options.force or last.is_reinstalled)
        # These are taken before any input is read, so that a save during the build is noticed by the next.
        self.inputs = {
            name: fingerprint_files(_list_inputs(each, options)) for name, each in spec.specs.items()
        }
        own = (last.source.absolute().parent / name for name in filter(None, (spec.logo, *spec.fonts)))
        for inputs in (fingerprint_files(own), *self.inputs.values()):
            outcome.inputs |= inputs
        self._open_folder()

    def run(self, track: Progress, watch: Watch | None) -> None:
        options, outcome = self.options, self.outcome
        workers = options.workers if options.workers > 1 else 0
        with nullcontext(watch.submit) if watch else start_workers(workers) as submit:
            jobs = start_species(self.spec, options, submit, self._open_unchanged_species())
            if self.stage not in ("fit", "verify", "export") and not options.check:
                warm_up(options, fonts=False)  # while the species are verified
            fitted = collect_species(track(list(jobs.items()), "Verifying"))
        # New workers start with what this process has loaded since.
        with nullcontext(watch.submit) if watch else start_workers(workers) as submit:
            plan = self._make_files(fitted, submit, track)
            if options.check:
                self._check(plan)
            else:
                with lock_folder(self.folder):
                    if read_manifest(self.folder) != self.manifest:  # another build has changed the folder
                        self._open_folder()
                        plan = self._make_files(fitted, submit, track)
                    self._publish(plan)
        outcome.programme, outcome.summary = plan.printable.programme, plan.printable.summarise()
        outcome.pages = {self.folder / path: item.pages for path, item in plan.items.items()}
        outcome.notes += plan.notes
        outcome.note_overdue_review(self._find_review_day())

    def _open_folder(self) -> None:
        """Read the folder's manifest, and refuse a folder that holds a card or another programme."""
        self.manifest, path = read_manifest(self.folder), self.last.source.resolve()
        maker, known = self.manifest.maker, CARDS / str(recall(self.folder.resolve()) or "")
        is_card = RULE in self.manifest.entries or (maker and maker.settings != PROGRAMME)
        if is_card or (maker and known.is_file() and not known.samefile(path)):
            cause = f'{self.folder} holds "{maker.title if maker else RULE}", which another spec made.'
            raise InputError.of("folder of another rule", cause, "Choose another folder.")
        self.intact = {
            name: PackItem(entry, {})
            for name, entry in self.manifest.entries.items()
            if entry.source and are_unchanged(entry.files, self.folder)
        }

    def _describe_species(self, name: str) -> str:
        """Fingerprint all that a species' rule is made from, and its files in the folder."""
        saved = fingerprint_files([RULE, VERIFICATION], self.folder / name)
        inputs = {path: mark for path, mark in self.inputs[name].items() if not path.endswith(".po")}
        settings = self.spec.specs[name].model_dump_json(exclude_unset=True), self.options.units
        return fingerprint((settings, inputs, saved, self.last.installation))

    def _open_unchanged_species(self) -> dict[str, FittedCard]:
        """Take from the folder each species that nothing has changed, unless its report needs its data."""
        known, options = {}, self.options
        wants_report = "report" in options.only or options.report_lang
        for name, spec in () if self.is_afresh or wants_report else self.spec.specs.items():
            is_same = recall((self.folder.resolve(), name)) == self._describe_species(name)
            if is_same and f"{name}/{REPORT}" not in self.manifest.entries:
                card, verification, _ = SavedCard.read(CardFiles(folder=self.folder / name))
                with naming_species(spec):  # its translations and its logo may still have changed
                    known[name] = reword(spec, FittedCard(card, verification))
        return known

    def _make_files(self, fitted: dict[str, FittedCard], submit: Submit, track: Progress) -> ProgrammePlan:
        earlier = {path: entry.settings for path, entry in self.manifest.entries.items() if entry.settings}
        plan = plan_programme(
            self.spec, fitted, self.options, earlier, prints=self.stage not in ("fit", "verify")
        )
        current = {path: item for path, item in self.intact.items() if self._is_current(path, item, fitted)}
        kept = ({}, {}) if self.is_afresh else (current, self._recall_sections())
        maker = FileMaker(plan, submit, *kept, check=self.options.check)
        for path, job in track(list(maker.start().items()), "Printing"):
            maker.collect(path, job)
        if maker.used and not self.options.check:
            self._remember_sections(maker.used)
        return plan

    def _recall_sections(self) -> dict[str, PackItem]:
        """Read from the user's cache the sections from which the folder's PDFs were last bound."""
        saved = recall((self.folder.resolve(), MANIFEST)) or {}
        return {
            key: PackItem(FileRecord(source, {}), {"": b64decode(pdf)}, pages)
            for key, (source, pdf, pages) in saved.get(self.last.installation, {}).items()
        }

    def _remember_sections(self, sections: dict[str, PackItem]) -> None:
        saved = {
            key: (item.entry.source, b64encode(*item.contents.values()).decode(), item.pages)
            for key, item in sections.items()
        }
        remember((self.folder.resolve(), MANIFEST), {self.last.installation: saved})

    def _is_current(self, path: str, item: PackItem, fitted: dict[str, FittedCard]) -> bool:
        """Say whether the pictures and fonts that a species' own PDF loaded are unchanged."""
        files = card.saved.files if (card := fitted.get(path.partition("/")[0])) else {}
        return all(fingerprint_content(n, files.get(n, b"")) == mark for n, mark in item.entry.reads.items())

    def _check(self, plan: ProgrammePlan) -> None:
        for path in sorted({*plan.items, *self.manifest.entries}):
            wanted, found = plan.items.get(path), self.intact.get(path)
            if not (wanted and found and wanted.entry.source == found.entry.source):
                self.outcome.stale.append(self.folder / path)
        if self.outcome.stale:
            cause = f"{self.folder} is out of date."
            self.outcome.error = VerificationError.of("stale folder", cause, "Build it again.")

    def _publish(self, plan: ProgrammePlan) -> None:
        outcome, folder, path = self.outcome, self.folder, self.last.source.resolve()
        maker = Maker(path.name, self.spec.title, PROGRAMME, "", default_units=True)
        outcome.written, outcome.removed = publish(folder, plan.items, maker, outcome.inputs)
        remember(folder.resolve(), str(path.relative_to(CARDS) if self.spec.source.is_bundled else path))
        for name in self.spec.specs:
            remember((folder.resolve(), name), self._describe_species(name))
        if self.stage == "build":
            files = (folder / name for item in plan.items.values() for name in item.entry.files)
            self.last.save(outcome, fingerprint_files([folder / MANIFEST, *files]), self._find_review_day())

    def _find_review_day(self) -> str:
        return str(min(filter(None, (each.card.review_by for each in self.spec.specs.values())), default=""))


def _list_inputs(spec: Spec, options: BuildOptions) -> list[str]:
    return [str(spec.path.absolute()), str(spec.folder / "*.po"), *list_inputs(spec, options)]
