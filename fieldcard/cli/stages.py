"""The `build`, `fit`, `verify` and `render` commands."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from fieldcard.bundled import list_bundled_cards
from fieldcard.cli.options import json_option, out_option
from fieldcard.cli.terminal import progress_bar, show
from fieldcard.workflows.build.options import CHOICES, Options, Stage
from fieldcard.workflows.build.outcome import Outcome
from fieldcard.workflows.build.run import run


def _choice(name: str) -> click.Choice[str]:
    return click.Choice(CHOICES[name], case_sensitive=False)


def _complete_card(ctx: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    folders = [str(spec.parent) for spec in Path().glob("*/card.toml")]
    return [name for name in (*folders, *list_bundled_cards()) if name.startswith(start)]


def _options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


_common = _options(
    click.argument("cards", nargs=-1, metavar="[CARD]...", shell_complete=_complete_card),
    out_option("Each card gets a folder in here."),
    click.option("--units", type=_choice("units"), help="The system of units. By default, the spec's."),
    click.option(
        "--workers", type=click.IntRange(1), default=min(os.cpu_count() or 1, 4), help="Processes to use."
    ),
    json_option,
)
_data = click.option("--data", type=click.Path(path_type=Path), help="A data file, in place of the spec's.")
_printing = _options(
    click.option("--lang", multiple=True, metavar="CODE", help="A language, or `all`. Repeatable."),
    click.option("--only", multiple=True, type=_choice("only"), help="Print just this PDF. Repeatable."),
    click.option(
        "--paper", multiple=True, type=_choice("paper"), help="Used by each PDF it suits. Repeatable."
    ),
    click.option(
        "--impose",
        type=_choice("impose"),
        is_flag=False,
        flag_value="a4",
        help="Also lay cards out on this paper (a4 if not given), with cut marks.",
    ),
    click.option("--bleed", is_flag=True, help="Add bleed and crop marks, for a print shop."),
    click.option("--png", is_flag=True, help="Also write a picture of each page."),
    click.option("--draft", is_flag=True, help="Print an unfinished translation, watermarked."),
    click.option("--force", is_flag=True, help="Redo everything, changed or not."),
)


def _run(stage: Stage, cards: tuple[str, ...], as_json: bool, options: Options) -> list[Outcome]:
    started = time.perf_counter()
    with progress_bar() as progress:
        outcomes = run(stage, cards, options, progress)
    show(outcomes, time.perf_counter() - started, as_json=as_json)
    return outcomes


def _exit_code(outcomes: list[Outcome]) -> int:
    return max(outcome.error.exit_code if outcome.error else 0 for outcome in outcomes)


@click.command()
@_options(_common, _data, _printing)
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if the output is out of date.")
@click.option("--watch", is_flag=True, help="Build again whenever an input is saved.")
def build(cards: tuple[str, ...], as_json: bool, watch: bool, **options: Any) -> None:
    """Fit, verify and print cards, redoing only what has changed.

    CARD is a spec file, a folder that holds card.toml, or the name of a bundled card. With none, it is the
    card.toml here, or else every bundled card.
    """
    chosen = Options(**options)
    if not watch:
        raise SystemExit(_exit_code(_run("build", cards, as_json, chosen)))
    from fieldcard.workflows.build.watch import build_on_change

    for _ in build_on_change(partial(_run, "build", cards, as_json, chosen)):
        click.echo("Watching for changes. Press Ctrl+C to stop.", err=True)


@click.command()
@_options(_common, _data)
def fit(cards: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Fit and round a rule, and write rule.json. If the rule changes, the old one's PDFs are removed."""
    raise SystemExit(_exit_code(_run("fit", cards, as_json, Options(**options))))


@click.command()
@_options(_common, _data)
def verify(cards: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Put a fitted rule and its aids through the gates; write verification.json and report.pdf."""
    raise SystemExit(_exit_code(_run("verify", cards, as_json, Options(**options))))


@click.command()
@_options(_common, _printing)
def render(cards: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Print a verified rule. It needs no data."""
    raise SystemExit(_exit_code(_run("render", cards, as_json, Options(**options))))
