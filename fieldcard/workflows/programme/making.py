"""Make the files that a programme's plan calls for, on all the workers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from fieldcard.errors import FieldcardError, Problem
from fieldcard.fingerprint import fingerprint
from fieldcard.workflows.pack.items import PackItem
from fieldcard.workflows.pack.workers import Submit
from fieldcard.workflows.programme.bound_pdfs import BoundPdf, PdfSection
from fieldcard.workflows.programme.plan import ProgrammePlan
from fieldcard.workflows.programme.species import naming_species

FileJob = Callable[[], PackItem]


@dataclass
class FileMaker:
    plan: ProgrammePlan
    submit: Submit
    current: Mapping[str, PackItem] = field(default_factory=dict)  # kept if their source is the same
    # Sections that were printed earlier, by a fingerprint of all that they were made from.
    sections: Mapping[str, PackItem] = field(default_factory=dict)
    check: bool = False
    used: dict[str, PackItem] = field(default_factory=dict)  # the sections of this pack, likewise

    def start(self) -> dict[str, FileJob]:
        """Start on every file. Each PDF is bound as soon as its sections are printed, behind the others'."""
        tasks, jobs = self.plan.tasks, dict[str, FileJob]()
        printable = self.plan.printable
        title = printable.programme.title  # which an approval names
        marks = {
            name: fingerprint((c.card, c.verification, c.has_data, title))
            for name, c in printable.cards.items()
        }
        started = {
            path: [
                self._start_section(path, each, marks.get(each.species, task.pictures))
                for each in task.sections
            ]
            for path, task in tasks.items()
            if isinstance(task, BoundPdf)
        }
        for path, task in tasks.items():
            if not isinstance(task, BoundPdf):
                jobs[path] = self.submit(
                    partial(task.produce, path, self.current.get(path), check=self.check)
                )
                continue
            try:
                printed = [job() for job in started[path]]
                jobs[path] = self.submit(
                    partial(task.bind, path, printed, self.current.get(path), check=self.check)
                )
            except FieldcardError as error:
                self._give_up(path, error)
        return jobs

    def collect(self, path: str, job: FileJob) -> None:
        """Add one file to the plan's items."""
        try:
            with naming_species(self.plan.find_spec(path)):
                self.plan.items[path] = job()
            self.plan.notes += self.plan.items[path].notes
        except FieldcardError as error:
            self._give_up(path, error)

    def _give_up(self, path: str, error: FieldcardError) -> None:
        """A file that was only being kept up to date is dropped with a note. Any other stops the build."""
        if self.plan.tasks[path].asked:
            raise error
        self.plan.notes += [Problem("out of date", f"{path} is out of date, and cannot be made again.")]
        self.plan.notes += error.problems

    def _start_section(self, path: str, section: PdfSection, inputs: str) -> FileJob:
        """A species' section is known by its card. One about all species is compared by its source."""
        key = fingerprint((path, section.species, section.task.settings, inputs))
        card, earlier = self.plan.printable.cards.get(section.species), self.sections.get(key)
        produce = partial(section.task.produce, path, earlier, check=self.check)
        job = partial(self.sections.__getitem__, key) if card and earlier else self.submit(produce)

        def collect() -> PackItem:
            with naming_species(card.spec if card else None):
                self.used[key] = job()
            return self.used[key]

        return collect
