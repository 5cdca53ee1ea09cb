"""The commands, from Python. Keywords are the command line's options; a failure raises FieldcardError."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from fieldcard.bundled import find_programme
from fieldcard.errors import InputError, VerificationError
from fieldcard.output.options import BuildOptions, Stage
from fieldcard.output.outcome import Outcome
from fieldcard.output.run import run
from fieldcard.rule.card import read_rule
from fieldcard.rule.programme import read_programme
from fieldcard.workflows.predict.prediction import predict

if TYPE_CHECKING:
    from fieldcard.output.form import form
    from fieldcard.output.new_card import new
    from fieldcard.output.recalibration import recalibrate
    from fieldcard.output.release import diff, release
    from fieldcard.output.translation import translate
    from fieldcard.output.validation import validate
    from fieldcard.spec.load import make_spec
    from fieldcard.spec.programme.load import make_programme
    from fieldcard.workflows.list_cards import list_cards as list
    from fieldcard.workflows.make_pack import make_pack
    from fieldcard.workflows.plan import plan

# These are imported when they are first used, since they bring in slow libraries.
_LOADED_LATE = {
    "diff": "output.release:diff",
    "form": "output.form:form",
    "list": "workflows.list_cards:list_cards",
    "make_pack": "workflows.make_pack:make_pack",
    "make_programme": "spec.programme.load:make_programme",
    "make_spec": "spec.load:make_spec",
    "new": "output.new_card:new",
    "new_programme": "output.new_card:new_programme",
    "plan": "workflows.plan:plan",
    "release": "output.release:release",
    "recalibrate": "output.recalibration:recalibrate",
    "translate": "output.translation:translate",
    "validate": "output.validation:validate",
}
__all__ = ["InputError", "Outcome", "VerificationError", "make_pack", "make_programme", "make_spec"]
__all__ += ["build", "export", "fit", "read_rule", "render", "verify"]
__all__ += [
    "diff",
    "form",
    "list",
    "new",
    "plan",
    "predict",
    "recalibrate",
    "release",
    "translate",
    "validate",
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
    """Write the verified card as a "phone" page, a "phone-site", a "workbook" or an "xlsform"."""
    return _run_stage("export", card, options | {"to": to})


def __getattr__(name: str) -> Any:
    if name not in _LOADED_LATE:
        raise AttributeError(name)
    return resolve_name(f"fieldcard.{_LOADED_LATE[name]}")


def _run_stage(stage: Stage, card: str | Path, options: dict[str, Any]) -> Outcome:
    (outcome,) = run(stage, [card], BuildOptions.of(**options))
    if outcome.error:
        raise outcome.error
    if outcome.folder and find_programme(card):
        outcome.programme = read_programme(outcome.folder)
    outcome.load_saved()
    return outcome
