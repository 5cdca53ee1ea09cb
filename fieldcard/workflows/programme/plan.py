"""Decide what a programme's pack holds."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from fieldcard.errors import InputError, Problem
from fieldcard.exports.programme.text import write_programme_export
from fieldcard.exports.registry import EXPORT_FILES, PROGRAMME_EXPORT_FILES
from fieldcard.fingerprint import fingerprint
from fieldcard.render.paper import KINDS
from fieldcard.rule.digits import plain
from fieldcard.rule.json_files import to_saved_json
from fieldcard.rule.programme import FILE_NAME, KitProduct
from fieldcard.rule.units import convert
from fieldcard.spec import Spec
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.spec.programme.species import SpeciesSource
from fieldcard.workflows.pack.export_tasks import ExportTask
from fieldcard.workflows.pack.items import REPORT, PackItem, PrintSettings, make_item
from fieldcard.workflows.pack.options import PROGRAMME_PDFS, Options
from fieldcard.workflows.pack.plan import plan_pack
from fieldcard.workflows.pack.print_tasks import PrintTask
from fieldcard.workflows.pack.stages import FittedCard
from fieldcard.workflows.programme.bound_pdfs import BoundPdf, list_wanted_pdfs, plan_bound_pdf
from fieldcard.workflows.programme.printable import PrintableProgramme
from fieldcard.workflows.programme.species import naming_species, place_problems
from fieldcard.workflows.releases import mark_drafts

# The notes that any sound build of a card gives. A dozen species' worth would hide the others.
_ROUTINE = ("rows used", "fitting", "saved rule", "saved check", "draft doses")


@dataclass
class ProgrammePlan:
    printable: PrintableProgramme
    items: dict[str, PackItem]  # those that are ready, by path
    tasks: dict[str, PrintTask | ExportTask | BoundPdf] = field(default_factory=dict)
    notes: list[Problem] = field(default_factory=list)

    def find_spec(self, path: str) -> Spec | None:
        """Return the spec of the species in whose folder a file lies."""
        card = self.printable.cards.get(path.partition("/")[0])
        return card.spec if card else None


def plan_programme(
    spec: ProgrammeSpec,
    fitted: Mapping[str, FittedCard],
    options: Options,
    earlier: Mapping[str, PrintSettings],
    *,
    prints: bool = True,
) -> ProgrammePlan:
    """Plan the files that `options` ask for, and the `earlier` ones, which must not be left out of date."""
    fitted = mark_drafts(spec.source.files, fitted, options)
    printable = PrintableProgramme.of(spec, fitted, options)
    saved = {FILE_NAME: to_saved_json(printable.programme)}
    plan = ProgrammePlan(printable, {FILE_NAME: make_item(fingerprint(printable.programme), saved)})
    wanted = list_wanted_pdfs(printable, options, earlier.values()) if prints else ()
    plan.tasks |= {path: plan_bound_pdf(printable, settings) for path, settings in wanted}
    for path, settings in earlier.items():
        if settings.kind in (*PROGRAMME_PDFS, "approval") and path not in plan.tasks:
            with suppress(InputError):
                plan.tasks[path] = plan_bound_pdf(printable, settings, asked=False)
    for name, card in fitted.items():
        own = [settings for path, settings in earlier.items() if path.startswith(f"{name}/")]
        _plan_species(plan, name, card, options, own)
    if "report" in options.only and not any(path.endswith(REPORT) for path in plan.tasks):
        raise InputError.of("report needs data", "No species has its data here, and a report needs them.")
    exports = [(each, False) for path, each in earlier.items() if path in PROGRAMME_EXPORT_FILES.values()]
    for kind in filter(PROGRAMME_EXPORT_FILES.__contains__, options.to):
        exports.append((PrintSettings(kind, " ".join(options.lang), "", ""), True))
    make_task = partial(
        ExportTask, printable.list_codes, spec.languages, printable.gather_text, write_programme_export
    )
    plan.tasks |= {PROGRAMME_EXPORT_FILES[each.kind]: make_task(each, asked) for each, asked in exports}
    plan.notes += {note for card in fitted.values() for note in card.notes if note.kind == "draft doses"}
    plan.notes += _note_unused(spec)
    plan.notes += _note_order_gaps(spec, printable) if "order" in options.to else ()
    return plan


def _plan_species(
    plan: ProgrammePlan, name: str, card: FittedCard, options: Options, earlier: list[PrintSettings]
) -> None:
    """Plan a species' folder. It gets a PDF or an export of its own only if that is asked for by name."""
    spec = plan.printable.cards[name].spec
    only = tuple(kind for kind in options.only if kind in (*KINDS, "report"))
    to = tuple(kind for kind in options.to if kind in EXPORT_FILES.keys() - PROGRAMME_EXPORT_FILES.keys())
    asked = replace(options, only=only or ("pack",), to=to, paper=options.paper if only else ())
    with naming_species(spec):
        own = plan_pack(card, spec, asked, earlier)
    for path, item in own.items.items():
        plan.items[f"{name}/{path}"] = make_item(item.entry.source, {f"{name}/{path}": item.contents[path]})
    plan.tasks |= {f"{name}/{path}": task for path, task in own.tasks.items()}
    plan.notes += place_problems(spec, (note for note in card.notes if note.kind not in _ROUTINE))


def _note_order_gaps(spec: ProgrammeSpec, printable: PrintableProgramme) -> Iterator[Problem]:
    """Name each number that the order lacks. Its own cells ask for them too."""
    if not printable.programme.products:
        raise InputError.of("nothing to order", "No species has a dose, so there is nothing to order.")
    cure = "State it, or type it into the order."
    for index, (species, card) in enumerate(zip(spec.species, printable.cards.values(), strict=True)):
        rule, name = card.card.rule(), species.folder_name
        if not rule.doses or species.head == 0:
            continue
        for key in (key for key in ("head", "usual_kg") if getattr(species, key) is None):
            cause = f"{name} has no {key}, so the order gives no total for its products."
            yield Problem("order lacks", cause, cure, spec.where("species", index))
        if species.usual_kg:
            (band,) = rule.doses.find_bands(convert(np.array([species.usual_kg]), "kg", rule.target.unit))
            for drug in (drug for drug in rule.doses.drugs if drug.amount_at(int(band)) is None):
                cause = (
                    f"{name} gets no dose of {drug.name} at its usual_kg, so the order gives no total for it."
                )
                place = spec.where("species", index, "usual_kg")
                yield Problem("order lacks", cause, "Check that weight.", place)
    charts = (card.card.rule().doses for card in printable.cards.values())
    liquids = [d for chart in charts if chart for d in chart.drugs if d.unit == "mL" and not d.powder]
    for index, product in enumerate(spec.product):
        amounts = [each for drug in liquids if drug.name == product.drug for each in drug.amounts if each]
        if product.pack and product.pack < max(amounts, default=0):
            cause = (
                f"a pack of {product.drug} is counted as {plain(product.pack)} mL, which is under one dose."
            )
            yield Problem("small pack", cause, "State a litre as 1000.", spec.where("product", index, "pack"))
        if KitProduct(product.drug, None) in printable.programme.products:
            cause = f"{product.drug} has no pack, so the order cannot count its packs."
            yield Problem("order lacks", cause, cure, spec.where("product", index))


def _note_unused(spec: ProgrammeSpec) -> Iterator[Problem]:
    given = {dose.product for species in spec.species for dose in species.dose}
    for index, product in enumerate(spec.product):
        if product.drug not in given:
            cause = f"no species gets {product.drug}, so it is left out."
            yield Problem("unused product", cause, "Give it a dose.", spec.where("product", index))
    for card in spec.specs.values():
        if isinstance(card.source, SpeciesSource) and card.source.replaces_doses:
            cause = "the doses in its card are left out, since a programme states its own."
            yield card.source.place_in_programme(Problem("own doses", cause))
