"""The stages, from Python. Keywords are the command line's options; a failure raises FieldcardError."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fieldcard.bundled import find_programme
from fieldcard.errors import InputError, VerificationError
from fieldcard.output.options import BuildOptions, Stage
from fieldcard.output.outcome import Outcome
from fieldcard.output.run import run
from fieldcard.rule.card import read_rule
from fieldcard.rule.programme import read_programme
from fieldcard.verify.verification import read_verification
from fieldcard.workflows.diff.verdict import diff
from fieldcard.workflows.predict.prediction import predict

if TYPE_CHECKING:
    from fieldcard.spec.load import make_spec
    from fieldcard.spec.programme.load import make_programme
    from fieldcard.workflows.make_pack import make_pack
    from fieldcard.workflows.plan import plan
    from fieldcard.workflows.validate.recalibrate import recalibrate
    from fieldcard.workflows.validate.validate import validate

# These are imported when they are first used, since they bring in slow libraries.
_LOADED_LATE = {
    "make_pack": "workflows.make_pack",
    "make_programme": "spec.programme.load",
    "make_spec": "spec.load",
    "plan": "workflows.plan",
    "recalibrate": "workflows.validate.recalibrate",
    "validate": "workflows.validate.validate",
}
__all__ = [
    "InputError",
    "Outcome",
    "VerificationError",
    "build",
    "diff",
    "export",
    "fit",
    "make_pack",
    "make_programme",
    "make_spec",
    "plan",
    "predict",
    "read_rule",
    "recalibrate",
    "render",
    "validate",
    "verify",
]


def build(card: str | Path, **options: Any) -> Outcome:
    """Fit, verify and print a card or a programme."""
    return _run_stage("build", card, options)


def fit(card: str | Path, **options: Any) -> Outcome:
    """Write rule.json."""
    return _run_stage("fit", card, options)


def verify(card: str | Path, **options: Any) -> Outcome:
    """Put the fitted rule through the gates; write verification.json and the report."""
    return _run_stage("verify", card, options)


def render(card: str | Path, **options: Any) -> Outcome:
    """Print the verified rule. `card` may be a rule.json, with its verification beside it."""
    return _run_stage("render", card, options)


def export(card: str | Path, to: str | Sequence[str], **options: Any) -> Outcome:
    """Write the verified card as a "phone" page, a "workbook" or an "xlsform"."""
    return _run_stage("export", card, options | {"to": to})


def __getattr__(name: str) -> Any:
    if name not in _LOADED_LATE:
        raise AttributeError(name)
    return getattr(import_module(f"fieldcard.{_LOADED_LATE[name]}"), name)


def _run_stage(stage: Stage, card: str | Path, options: dict[str, Any]) -> Outcome:
    (outcome,) = run(stage, [card], BuildOptions.of(**options))
    if outcome.error:
        raise outcome.error
    if outcome.folder and find_programme(card):
        outcome.programme = read_programme(outcome.folder)
    elif outcome.folder and not outcome.rule:  # nothing had changed, so nothing was loaded
        outcome.rule = read_rule(outcome.folder)
        outcome.verification = read_verification(outcome.folder, outcome.rule)
    return outcome
