"""Jinja, sandboxed: templates get passed around, so they may lay out data and do nothing else."""

import traceback
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from fieldcard.bundled import TEMPLATES
from fieldcard.card_files import CardFiles
from fieldcard.errors import FieldcardError, InputError


class _Sandbox(ImmutableSandboxedEnvironment):
    # These two can fill the memory in one expression.
    intercepted_binops = frozenset(("*", "**"))

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        cause = f'A template uses "{operator}", but templates do no arithmetic.'
        raise InputError.of("bad template", cause, "Remove it.")


def make_environment(files: CardFiles | None) -> jinja2.Environment:
    """Make an environment that looks among a card's own templates first, if its files are given."""

    def load_own(name: str) -> tuple[str, str, None] | None:
        if files and (path := f"templates/{name}") in files.held:
            return files.read(path).decode("utf-8-sig"), str(files.locate(path)), None
        return None

    shipped = jinja2.FileSystemLoader(TEMPLATES)
    loaders = [shipped, jinja2.PrefixLoader({"fieldcard": shipped})]
    return _Sandbox(
        loader=jinja2.ChoiceLoader([jinja2.FunctionLoader(load_own), *loaders] if files else loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@cache
def load_shipped_environment() -> jinja2.Environment:
    environment = make_environment(None)
    environment.bytecode_cache = jinja2.FileSystemBytecodeCache()  # so that a new process compiles nothing
    return environment


def fill(
    environment: jinja2.Environment, own: Path | None, template: str, context: Mapping[str, object]
) -> str:
    """Fill in a template. A mistake in the folder `own`, of the card's templates, is reported by line."""
    try:
        return environment.get_template(template).render(context)
    except Exception as error:  # a user's template can fail in any way
        if not own or isinstance(error, FieldcardError):
            raise
        stack = traceback.extract_tb(error.__traceback__)
        frames = [frame for frame in stack if Path(frame.filename).is_relative_to(own)]
        place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else str(own)
        cause = (
            f'there is no template "{error}"' if isinstance(error, jinja2.TemplateNotFound) else str(error)
        )
        cure = "Correct the template, or delete it to use the shipped one."
        raise InputError.of("bad template", f"{cause}.", cure, place) from None
