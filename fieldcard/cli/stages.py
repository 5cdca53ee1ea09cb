"""The `build`, `fit`, `verify`, `render` and `export` commands."""

import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fieldcard.bundled import list_bundled_cards
from fieldcard.cli.options import data_option, json_option, lang_option, out_option, workers_option
from fieldcard.cli.terminal import show, show_progress
from fieldcard.output.options import BuildOptions, Stage
from fieldcard.output.outcome import Outcome
from fieldcard.output.run import build_on_change, run
from fieldcard.workflows.pack.options import CHOICES

if TYPE_CHECKING:
    from fieldcard.output.watching import Watch

_CHOICES = {name: click.Choice(values, case_sensitive=False) for name, values in CHOICES.items()}


def _complete_card(ctx: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    folders = [str(spec.parent) for spec in Path().glob("*/card.toml")]
    return [name for name in (*folders, *list_bundled_cards()) if name.startswith(start)]


_COMMON = (
    click.argument("cards", nargs=-1, metavar="[CARD]...", shell_complete=_complete_card),
    out_option("Each card gets a folder in here."),
    click.option("--units", type=_CHOICES["units"], help="The system of units. By default, the spec's."),
    workers_option,
    json_option,
)
_REPORT_LANG = click.option("--report-lang", type=_CHOICES["report_lang"], help="The language of report.pdf.")
_TO = click.option("--to", multiple=True, required=True, type=_CHOICES["to"], help="The export. Repeatable.")
_VERBOSE = click.option("-v", "--verbose", is_flag=True, help="Show every gate, even those that pass.")
_PRINTING = (
    lang_option,
    click.option("--only", multiple=True, type=_CHOICES["only"], help="Print just this PDF. Repeatable."),
    click.option("--paper", multiple=True, type=_CHOICES["paper"], help="For each PDF it suits. Repeatable."),
    click.option(
        "--impose",
        type=_CHOICES["impose"],
        is_flag=False,
        flag_value="a4",
        help="Also lay cards out on this paper (a4 if not given), with cut marks.",
    ),
    click.option("--bleed", is_flag=True, help="Add bleed and crop marks, for a print shop."),
    click.option("--png", is_flag=True, help="Also write a picture of each page."),
    click.option("--draft", is_flag=True, help="Print an unfinished translation, watermarked."),
    click.option("--force", is_flag=True, help="Redo everything, changed or not."),
)
_REBUILDING = (
    click.option("--check", is_flag=True, help="Write nothing; exit 1 if the output is out of date."),
    click.option("--watch", is_flag=True, help="Build again whenever an input is saved."),
)


def _run(
    stage: Stage,
    cards: tuple[str, ...],
    as_json: bool,
    watch: bool = False,
    verbose: bool = False,
    **chosen: Any,
) -> None:
    options = BuildOptions(**chosen)

    def run_once(watcher: "Watch | None" = None) -> list[Outcome]:
        started = time.perf_counter()
        outcomes = run(stage, cards, options, show_progress, watcher)
        show(outcomes, time.perf_counter() - started, as_json=as_json, verbose=verbose)
        return outcomes

    if not watch:
        raise SystemExit(max(outcome.error.exit_code if outcome.error else 0 for outcome in run_once()))
    for _ in build_on_change(run_once, options):
        click.echo("Watching for changes. Press Ctrl+C to stop.", err=True)


def _make_command(stage: Stage, options: list[Any], description: str) -> click.Command:
    command = click.Command(stage, callback=partial(_run, stage), help=description)
    for add_option in (*_COMMON, *options):
        add_option(command)
    return command


build = _make_command(
    "build",
    [data_option, _REPORT_LANG, _VERBOSE, *_PRINTING, *_REBUILDING],
    "Fit, verify and print cards, redoing only what has changed.\n\n"
    "CARD is a spec file, a folder that holds card.toml, or the name of a bundled card. With none, it is the "
    "card.toml here, or else every bundled card. CARD may also be a programme.toml, or its folder.",
)
fit = _make_command(
    "fit",
    [data_option],
    "Fit and round a rule, and write rule.json. The PDFs of a rule it replaces are removed.",
)
verify = _make_command(
    "verify",
    [data_option, _REPORT_LANG, _VERBOSE],
    "Put a rule and its aids through the gates; write verification.json and report.pdf.",
)
render = _make_command(
    "render",
    [*_PRINTING],
    "Print a verified rule. It needs no data.\n\nCARD may also be a rule.json, which prints with no spec.",
)
export = _make_command(
    "export",
    [_TO, lang_option, data_option],
    "Write a verified card as a phone page, a workbook or an XLSForm, or a programme's order.\n\n"
    "It takes the rule in the output folder. If there is none, it fits and verifies one first. "
    "By default it holds all the card's languages; a workbook has only the first.",
)
