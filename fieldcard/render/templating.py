"""Jinja, sandboxed: templates get passed around, so they may lay out data and do nothing else."""

import traceback
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateNotFound,
)
from jinja2.sandbox import ImmutableSandboxedEnvironment

from fieldcard.bundled import TEMPLATES
from fieldcard.errors import FieldcardError, InputError


class _Sandbox(ImmutableSandboxedEnvironment):
    # These two can fill the memory in one expression.
    intercepted_binops = frozenset(("*", "**"))

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        raise InputError(f'A template uses "{operator}", but templates do no arithmetic. Remove it.')


class _OwnLoader(FileSystemLoader):
    """Loads a card's own templates, and follows no link out of its folder."""

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        source = super().get_source(environment, template)
        if not Path(source[1]).resolve().is_relative_to(Path(self.searchpath[0]).parent):
            raise InputError(f"{source[1]} leads outside the card's folder. Copy the template there instead.")
        return source


def make_environment(own: Path | None) -> Environment:
    """Make an environment that looks in the card's own folder of templates first, if it has one."""
    shipped = FileSystemLoader(TEMPLATES)
    loaders = [shipped, PrefixLoader({"fieldcard": shipped})]
    return _Sandbox(
        loader=ChoiceLoader([_OwnLoader(own, encoding="utf-8-sig"), *loaders] if own else loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@cache
def load_shipped_environment() -> Environment:
    environment = make_environment(None)
    environment.bytecode_cache = FileSystemBytecodeCache()  # so that each new process need not compile them
    return environment


def fill(environment: Environment, own: Path | None, template: str, context: Mapping[str, object]) -> str:
    """Fill in a template. A mistake in one of the card's `own` is reported by file and line."""
    try:
        return environment.get_template(template).render(context)
    except Exception as error:  # a user's template can fail in any way
        if not own or isinstance(error, FieldcardError):
            raise
        stack = traceback.extract_tb(error.__traceback__)
        frames = [frame for frame in stack if Path(frame.filename).is_relative_to(own)]
        place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else str(own)
        cause = f'there is no template "{error}"' if isinstance(error, TemplateNotFound) else str(error)
        raise InputError(
            f"{place}: {cause}. Correct the template, or delete it to use the shipped one."
        ) from None
