"""One card on its way through a build."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from fieldcard.bundled import is_bundled
from fieldcard.dataset.locate import data_candidates
from fieldcard.errors import FieldcardError, InputError, VerificationError
from fieldcard.fingerprint import fingerprint
from fieldcard.output import stamp
from fieldcard.output.manifest import FILE_NAME as MANIFEST
from fieldcard.output.manifest import Product, as_found, read_manifest
from fieldcard.output.publish import publish
from fieldcard.pipeline import study as studies
from fieldcard.pipeline.options import Conditions, Options
from fieldcard.pipeline.outcome import Outcome
from fieldcard.pipeline.printing import REPORT, Task, page_tasks, report_task
from fieldcard.pipeline.study import Study
from fieldcard.render.summary import summary
from fieldcard.rule.saved import read_rule, to_json
from fieldcard.spec import Spec
from fieldcard.verify.refusal import why_rule_failed
from fieldcard.verify.saved import FILE_NAME as VERIFICATION
from fieldcard.verify.saved import rule_fingerprint

Stage = Literal["build", "fit", "verify", "render"]
RULE = "rule.json"
FAILED = "failed"  # the folder for a failed verification's files, when good cards are in the way
_ASSETS = (".po", ".svg", ".png", ".jpg", ".jpeg", ".css")


@dataclass
class CardBuild:
    stage: Stage
    spec: Spec
    options: Options
    outcome: Outcome
    conditions: Conditions
    products: dict[str, Product] = field(default_factory=dict)
    tasks: list[Task] = field(default_factory=list)

    def __post_init__(self) -> None:
        spec, options = self.spec, self.options
        self.folder = self.outcome.folder = options.out / spec.name
        self.entries = read_manifest(self.folder)
        self.found = {name: as_found(self.folder, entry) for name, entry in self.entries.items()}
        self.existing = {name: product for name, product in self.found.items() if product.source}
        self.earlier = stamp.read_stamp(spec.path, options.out)
        # Taken before any input is read, so that a save during the build is noticed by the next.
        studied = study_inputs(spec, options)
        watched = (*studied, *page_inputs(spec))
        key = fingerprint((stamp.state(studied), self.conditions.program, options.units, options.paper))
        self.stamp = stamp.Stamp(
            repr(self.conditions), watched, stamp.state(watched), press=self.conditions.press, study=key
        )

    def study_job(self) -> Callable[[], Study]:
        whole = all(name in self.existing for name in (RULE, VERIFICATION, *({REPORT} & self.entries.keys())))
        if self.stage == "build" and whole and not (self.options.force or self.options.check):
            reported = REPORT in self.existing or not self.options.wants("report")
            if reported and self.earlier.study == self._study_key(self.existing):
                return partial(studies.verified_card, self.spec, self.options, self.folder)
        jobs: dict[Stage, Callable[[], Study]] = {
            "build": partial(studies.fit_and_verify, self.spec, self.options),
            "fit": partial(studies.fit_card, self.spec, self.options),
            "verify": partial(studies.verify_card, self.spec, self.options, self.folder),
            "render": partial(studies.verified_card, self.spec, self.options, self.folder),
        }
        return jobs[self.stage]

    def plan(self, study: Study) -> None:
        """Decide what the folder should hold."""
        outcome, saved, verification = self.outcome, study.saved, study.verification
        outcome.rule, outcome.verification = saved, verification
        outcome.notes += study.notes
        codes = {system: rule.code for system, rule in saved.rules.items()}
        self.products[RULE] = Product(
            fingerprint((codes, saved.spec, saved.data, saved.system)), {RULE: to_json(saved)}
        )
        result = verification.systems[saved.system] if verification else None
        outcome.summary = summary(self.spec, saved.rule(), result)
        if not verification or not result:
            if RULE in self.existing and rule_fingerprint(read_rule(self.folder)) == rule_fingerprint(saved):
                self.products = self.existing | self.products
            return
        verification = replace(verification, passed=result.passed).sealed()
        source = fingerprint(verification.systems)
        self.products[VERIFICATION] = Product(source, {VERIFICATION: to_json(verification)})
        if REPORT in self.entries or not result.passed or self.options.wants("report"):
            self.tasks += report_task(self.spec, study, self.options, outcome.card)
        if self.stage == "render" and "report" in self.options.only:
            raise InputError(
                "The report needs the data, so `fieldcard verify` and `fieldcard build` print it."
            )
        unchanged = VERIFICATION in self.entries and self.entries[VERIFICATION].source == source
        if not study.evidence and unchanged and REPORT in self.existing:
            self.products[REPORT] = self.existing[REPORT]
        if not result.passed:
            outcome.error = VerificationError(why_rule_failed(result, saved.system))
            return
        earlier = [entry.settings for entry in self.entries.values() if entry.settings]
        pages = self.stage != "verify"
        self.tasks += page_tasks(
            self.spec, study, self.options, outcome.card, earlier, outcome.notes, pages=pages
        )

    def print_jobs(self) -> list[Callable[[], Product]]:
        options = self.options
        afresh = options.force or self.earlier.press not in ("", self.stamp.press)
        existing = {} if afresh and not options.check else self.existing
        return [partial(task.produce, existing.get(task.path), check=options.check) for task in self.tasks]

    def finish(self, printed: list[Product | FieldcardError]) -> None:
        outcome = self.outcome
        for task, product in zip(self.tasks, printed, strict=True):
            if isinstance(product, Product):
                self.products[task.path] = product
                outcome.pages[self.folder / task.path] = product.pages
            elif task.asked:
                raise outcome.error or product
            else:
                outcome.notes.append(f"{task.path} is out of date, and cannot be printed again. {product}")
        if self.options.check:
            self._check()
        elif not outcome.error:
            outcome.written, outcome.removed = publish(self.folder, self.products)
            self._stamp()
        elif self.stage != "render":
            outcome.written, outcome.removed = publish(self.folder, self._beside_earlier_cards())

    def _beside_earlier_cards(self) -> dict[str, Product]:
        if not self.entries.keys() - {RULE, VERIFICATION, REPORT}:
            return self.products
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
            for name, found in self.existing.items()
            if name in self.products and self.products[name].source == found.source
        }
        self.outcome.stale = [
            self.folder / name for name in sorted({*self.products, *self.entries} - current - {FAILED})
        ]
        if self.outcome.stale and not self.outcome.error:
            self.outcome.error = VerificationError(f"{self.folder} is out of date. Run `fieldcard build`.")

    def _study_key(self, products: dict[str, Product]) -> str:
        """The inputs, with the rule that they gave."""
        return self.stamp.study + fingerprint(products[RULE].files[RULE])

    def _stamp(self) -> None:
        if self.stage == "build":
            files = (
                MANIFEST,
                *(path for product in self.products.values() for path in product.files),
            )
            outputs = tuple(str(self.folder.resolve() / path) for path in files)
            key = self._study_key(self.products)
            done = self.stamp._replace(outputs=outputs, outputs_state=stamp.state(outputs), study=key)
            stamp.write_stamp(self.spec.path, self.options.out, done)


def study_inputs(spec: Spec, options: Options) -> list[str]:
    """Every file that can change the rule, its verification or the report."""
    data = [options.data] if options.data else data_candidates(spec) if spec.data else []
    named = [
        spec.folder / name for name in (spec.model.recalibrate, spec.card.logo, *spec.card.fonts) if name
    ]
    saved = [spec.folder / RULE, spec.folder / VERIFICATION] if is_bundled(spec.path) else []
    return [str(path.absolute()) for path in (spec.path, *data, *named, *saved, spec.folder / "templates")]


def page_inputs(spec: Spec) -> list[str]:
    """The other files that can change a page."""
    paths = [spec.folder / f"*{suffix}" for suffix in _ASSETS]
    paths += [spec.folder / spec.card.drawing] if spec.card.drawing else []
    return [str(path) for path in (*paths, *([Path.cwd() / "*.po"] if is_bundled(spec.path) else []))]
