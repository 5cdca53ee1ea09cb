"""What `--watch` keeps from one build to the next, so that a change of words shows at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from fieldcard.errors import InputError
from fieldcard.file_fingerprints import are_unchanged, fingerprint_files
from fieldcard.rule.card import read_rule
from fieldcard.spec import Spec
from fieldcard.spec.card import CardSpec
from fieldcard.workflows.atomic_write import write_atomically
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.options import Options
from fieldcard.output.outcome import Outcome
from fieldcard.output.manifest import read_manifest
from fieldcard.workflows.pack.print_tasks import warm_up
from fieldcard.workflows.pack.workers import Submit, start_workers

# The settings that have no say in a fit or in its verification.
_WORDS: dict[str, Any] = {
    "title": True,
    "card": CardSpec.model_fields.keys() - {"units", "both_units"},
    "measure": {"__all__": {"how"}},
    "adjust": {"__all__": {"how"}},
}


class Watch:
    """Workers that stay loaded, and each card's last fit."""

    def __init__(self, options: Options, submit: Submit) -> None:
        self.options, self.submit = options, submit
        self.has_built = False
        self._fits: dict[Path, tuple[object, stages.FittedCard]] = {}
        self._replaced: list[tuple[Outcome, Path, str, bytes]] = []  # with the bytes that the file had

    def fit(self, spec: Spec, job: Callable[[], stages.FittedCard]) -> Callable[[], stages.FittedCard]:
        """Start a card's fit and verification, unless only its words have changed since they passed."""
        options = self.options
        if options.force or spec.model.recalibrate or not stages.can_verify(spec, options):
            return self.submit(job)
        data = stages.list_data_files(spec, options)
        basis = spec.model_dump_json(exclude=_WORDS, exclude_defaults=True), fingerprint_files(data)
        if (last := self._fits.get(spec.path)) and last[0] == basis:
            return lambda: stages.reword(spec, last[1])
        result = self.submit(job)

        def remember() -> stages.FittedCard:
            fitted: stages.FittedCard = result()
            names_a_line = any(spec.path.name in note for note in fitted.notes)  # which could move
            is_settled = fingerprint_files(data) == basis[1]
            if fitted.verification and fitted.verification.passed and is_settled and not names_a_line:
                self._fits[spec.path] = basis, fitted
            return fitted

        return remember

    def replace_ahead(self, outcome: Outcome, folder: Path, name: str, pdf: bytes) -> None:
        """Replace a PDF before the rest of its folder, if its rule differs from theirs only in words."""
        assert outcome.rule
        with suppress(InputError, OSError):  # publishing the folder will meet it again
            rule = outcome.rule.rule()
            if replace(read_rule(folder).rule(), wording=rule.wording).code == rule.code:
                self._replaced.append((outcome, folder, name, (folder / name).read_bytes()))
                write_atomically(folder / name, pdf)

    @contextmanager
    def building(self) -> Iterator[None]:
        """Put back each PDF that went ahead of a folder that was then not published."""
        try:
            yield
        finally:
            for outcome, folder, name, old in self._replaced:
                with suppress(InputError, OSError):
                    entry = read_manifest(folder).entries.get(name)
                    if entry and not are_unchanged(entry.files, folder):
                        write_atomically(folder / name, old)
                    elif (folder / name).read_bytes() != old:
                        outcome.written.append(folder / name)
            self.has_built, self._replaced = True, []


@contextmanager
def start_watch(options: Options) -> Iterator[Watch]:
    warm_up(options, fonts=False)
    with start_workers(options.workers if options.workers > 1 else 0) as submit:
        for _ in range(options.workers):
            submit(partial(warm_up, options, fonts=True))
        yield Watch(options, submit)
