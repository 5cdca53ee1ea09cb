"""Make the whole pack of a card or of a programme, in memory."""

from dataclasses import dataclass
from typing import Any, overload

from fieldcard.errors import Problem
from fieldcard.spec import Spec
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.workflows.pack import plan as card_plan
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.workers import start_workers
from fieldcard.workflows.programme.making import FileMaker
from fieldcard.workflows.programme.plan import plan_programme
from fieldcard.workflows.programme.printable import PrintableProgramme
from fieldcard.workflows.programme.species import collect_species, start_species


@dataclass(frozen=True)
class ProgrammePack:
    files: dict[str, bytes]  # by path, such as "en/pack.pdf" or "goats/rule.json"
    printable: PrintableProgramme
    notes: list[Problem]


@overload
def make_pack(spec: Spec, data: Any = None, **given: Any) -> card_plan.Pack: ...
@overload
def make_pack(spec: ProgrammeSpec, data: Any = None, **given: Any) -> ProgrammePack: ...
def make_pack(spec: Spec | ProgrammeSpec, data: Any = None, **given: Any) -> card_plan.Pack | ProgrammePack:
    """Fit, verify and print, and write nothing. A card's `data` is a DataFrame or a binary stream."""
    if isinstance(spec, Spec):
        return card_plan.make_pack(spec, data, **given)
    options = Options.of(data=data, **given)
    with start_workers(options.workers if options.workers > 1 else 0) as submit:
        fitted = collect_species(start_species(spec, options, submit).items())
        plan = plan_programme(spec, fitted, options, {})
        maker = FileMaker(plan, submit)
        for path, job in maker.start().items():
            maker.collect(path, job)
    files = {path: content for item in plan.items.values() for path, content in item.contents.items()}
    return ProgrammePack(files, plan.printable, plan.notes)
