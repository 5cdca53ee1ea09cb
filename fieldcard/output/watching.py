"""What a watcher keeps from one build to the next, so that a change of words shows at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from fieldcard.file_fingerprints import fingerprint_files
from fieldcard.output.inputs import list_data_files
from fieldcard.output.options import BuildOptions
from fieldcard.spec import Spec
from fieldcard.spec.card import CardSpec
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.print_tasks import warm_up
from fieldcard.workflows.pack.workers import Submit, start_workers

# The settings that have no say in a fit or in its verification.
WORD_SETTINGS: dict[str, Any] = {
    "title": True,
    "card": CardSpec.model_fields.keys() - {"units", "both_units", "scale_from"},
    "measure": {"__all__": {"how"}},
    "adjust": {"__all__": {"how"}},
}


class Watch:
    """A watcher keeps its workers loaded, and remembers each card's last fit."""

    def __init__(self, options: BuildOptions, submit: Submit) -> None:
        self.options, self.submit = options, submit
        self.has_built = False
        self._fits: dict[Path, tuple[object, stages.FittedCard]] = {}

    def fit(self, spec: Spec, job: Callable[[], stages.FittedCard]) -> Callable[[], stages.FittedCard]:
        """Start a card's fit and verification, unless only its words have changed since they passed."""
        options = self.options
        if options.force or spec.model.recalibrate or not stages.can_verify(spec, options):
            return self.submit(job)
        data = list_data_files(spec, options)
        basis = spec.model_dump_json(exclude=WORD_SETTINGS, exclude_defaults=True), fingerprint_files(data)
        if (last := self._fits.get(spec.path)) and last[0] == basis:
            return lambda: stages.reword(spec, last[1])
        result = self.submit(job)

        def remember() -> stages.FittedCard:
            fitted: stages.FittedCard = result()
            names_a_line = any(note.setting for note in fitted.notes)  # a change of words can move that line
            is_settled = fingerprint_files(data) == basis[1]
            if fitted.verification and fitted.verification.passed and is_settled and not names_a_line:
                self._fits[spec.path] = basis, fitted
            return fitted

        return remember


@contextmanager
def start_watch(options: BuildOptions) -> Iterator[Watch]:
    warm_up(options, fonts=False)
    with start_workers(options.workers if options.workers > 1 else 0) as submit:
        for _ in range(options.workers):
            submit(partial(warm_up, options, fonts=True))
        yield Watch(options, submit)
