"""The stages, from Python. Keywords are the command line's options; a failure raises FieldcardError."""

import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fieldcard.rule.card import read_rule
from fieldcard.verify.verification import read_verification
from fieldcard.workflows.pack.options import Options, Stage
from fieldcard.output.outcome import Outcome
from fieldcard.output.run import run
from fieldcard.workflows.diff.verdict import diff
from fieldcard.workflows.predict.prediction import predict

if TYPE_CHECKING:
    from fieldcard.workflows.plan import plan
    from fieldcard.workflows.validate.recalibrate import recalibrate
    from fieldcard.workflows.validate.validate import validate

__all__ = [
    "Outcome",
    "build",
    "diff",
    "export",
    "fit",
    "plan",
    "predict",
    "read_rule",
    "recalibrate",
    "render",
    "validate",
    "verify",
]


def build(card: str | Path, **options: Any) -> Outcome:
    """Fit, verify and print."""
    return _run_stage("build", card, options)


def fit(card: str | Path, **options: Any) -> Outcome:
    """Write rule.json."""
    return _run_stage("fit", card, options)


def verify(card: str | Path, **options: Any) -> Outcome:
    """Put the fitted rule through the gates; write verification.json and the report."""
    return _run_stage("verify", card, options)


def render(card: str | Path, **options: Any) -> Outcome:
    """Print the verified rule."""
    return _run_stage("render", card, options)


def export(card: str | Path, to: str | Sequence[str], **options: Any) -> Outcome:
    """Write the verified card as a "phone" page, a "workbook" or an "xlsform"."""
    return _run_stage("export", card, options | {"to": to})


def __getattr__(name: str) -> Any:
    """Load `plan`, `validate` and `recalibrate` when they are first used, since they bring in pandas."""
    if name == "plan":
        return import_module("fieldcard.workflows.plan").plan
    if name not in ("validate", "recalibrate"):
        raise AttributeError(name)
    return getattr(import_module(f"fieldcard.workflows.validate.{name}"), name)


def _run_stage(stage: Stage, card: str | Path, options: dict[str, Any]) -> Outcome:
    for key, value in options.items():
        if key in ("out", "data") and isinstance(value, str | os.PathLike):
            options[key] = Path(value)
        elif key in ("lang", "only", "paper", "to"):
            options[key] = (value,) if isinstance(value, str) else tuple(value)
    (outcome,) = run(stage, [card], Options(**options))
    if outcome.error:
        raise outcome.error
    if outcome.folder and not outcome.rule:  # nothing had changed, so nothing was loaded
        outcome.rule = read_rule(outcome.folder)
        outcome.verification = read_verification(outcome.folder, outcome.rule)
    return outcome
