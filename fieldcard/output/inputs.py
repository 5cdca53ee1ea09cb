"""List the files on which a card depends, so that a change to one is noticed and a build replaces none."""

import os
from pathlib import Path

from fieldcard.dataset.locate import list_data_paths
from fieldcard.rule.card import FILE_NAME as RULE
from fieldcard.spec import Spec
from fieldcard.verify.verification import FILE_NAME as VERIFICATION
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.stages import can_verify


def list_inputs(spec: Spec, options: Options) -> list[str]:
    """List the files that can change a card, but for those that only its pages load."""
    named = (spec.folder / name for name in (*spec.named_files.values(), "templates"))
    paths = (*named, spec.source.translations.locate("*.po"))
    return [*list_fit_inputs(spec, options), *(str(path.absolute()) for path in paths)]


def list_fit_inputs(spec: Spec, options: Options) -> list[str]:
    """List the files that can change a card's rule or its verification."""
    data = (str(path.absolute()) for path in list_data_files(spec, options))
    return [*data, *_list_parent_files(spec), *_list_saved_files(spec.folder)]


def list_data_files(spec: Spec, options: Options) -> list[Path]:
    return [options.data] if isinstance(options.data, Path) else list_data_paths(spec)


def list_replaceable_inputs(spec: Spec, options: Options, *, was_built: bool) -> set[str]:
    """List the rule and verification beside a spec, if a build may replace them without losing the card."""
    is_output = was_built or can_verify(spec, options)
    return {*_list_saved_files(spec.folder)} - {*_list_parent_files(spec)} if is_output else set()


def _list_parent_files(spec: Spec) -> list[str]:
    """List the rule that is being recalibrated, and its verification."""
    if not spec.model.recalibrate:
        return []
    path = spec.folder / spec.model.recalibrate
    if os.path.isdir(path):  # noqa: PTH112
        return _list_saved_files(path)
    return _list_saved_files(path.parent) if path.name == RULE else [str(path)]


def _list_saved_files(folder: Path) -> list[str]:
    return [str(folder / RULE), str(folder / VERIFICATION)]
