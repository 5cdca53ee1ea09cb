"""Make the files that a programme's plan calls for, on all the workers."""

from collections.abc import Callable, Mapping
from functools import partial

from fieldcard.errors import FieldcardError, Problem
from fieldcard.workflows.pack.items import PackItem
from fieldcard.workflows.pack.workers import Submit
from fieldcard.workflows.programme.plan import ProgrammePlan
from fieldcard.workflows.programme.species import naming_species

FileJobs = dict[str, Callable[[], PackItem]]


def start_files(
    plan: ProgrammePlan, submit: Submit, current: Mapping[str, PackItem] = {}, *, check: bool = False
) -> FileJobs:
    """Start on each file. One that is `current` is kept if nothing that goes into it has changed."""
    return {
        path: submit(partial(task.produce, path, current.get(path), check=check))
        for path, task in plan.tasks.items()
    }


def collect_file(plan: ProgrammePlan, path: str, job: Callable[[], PackItem]) -> None:
    """Add one file to the plan's items. One that was not asked for, and now fails, is dropped with a note."""
    try:
        with naming_species(plan.find_spec(path)):
            plan.items[path] = job()
        plan.notes += plan.items[path].notes
    except FieldcardError as error:
        if plan.tasks[path].asked:
            raise
        plan.notes += [Problem("out of date", f"{path} is out of date, and cannot be made again.")]
        plan.notes += error.problems
