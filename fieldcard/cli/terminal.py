"""Show what a build did."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fieldcard.bundled import list_bundled_cards
from fieldcard.cli.cures import word_problems
from fieldcard.output.outcome import Outcome

if TYPE_CHECKING:
    from fieldcard.verify.record import Gate, SystemResult


def show_progress(jobs: list[Any], label: str) -> Iterable[Any]:
    """Go through the jobs, and count them in a bar if there are several and a terminal to show it."""
    if len(jobs) < 2 or not sys.stderr.isatty():
        return jobs
    from rich import console, progress

    # With no thread of its own, since the workers are forked.
    return progress.track(
        jobs, label, auto_refresh=False, console=console.Console(stderr=True), transient=True
    )


def show(outcomes: Sequence[Outcome], seconds: float, *, as_json: bool, verbose: bool = False) -> None:
    for each in outcomes:
        each.notes = word_problems(each.notes, each.card)
        each.error = each.error and type(each.error)(*word_problems(each.error.problems, each.card))
    if as_json:
        from fieldcard.rule.json_files import to_json

        cards = [vars(each) | {"inputs": [*each.inputs]} for each in outcomes]
        click.echo(to_json({"cards": cards}), nl=False)
    for outcome in outcomes:
        if not as_json and (len(outcomes) == 1 or (verbose and not outcome.passed_over)):
            _show(outcome, verbose)
        elif not (as_json or outcome.passed_over):
            _show_line(outcome, max(len(each.card) for each in outcomes))
        if outcome.error:
            click.secho(str(outcome.error), fg="red", err=True)
    if not as_json and (absent := ", ".join(each.card for each in outcomes if each.passed_over)):
        click.echo(f"Passed over, with no data here: {absent}. `fieldcard download CARD` gets it.")
    if not as_json and any(outcome.written for outcome in outcomes):
        click.secho(f"Took {seconds:.1f} s.", dim=True)


def _show_line(outcome: Outcome, width: int) -> None:
    """Show one of several cards in a single line. Its notes go to the error stream."""
    rule, said = outcome.rule and outcome.rule.rule(), []
    if rule:
        said.append(f"version {rule.code}")
    if rule and outcome.verification and not outcome.error:
        result = outcome.verification.systems[rule.system]
        said.append(_write_claim(result))
    state = f"{len(outcome.written)} written" + f", {len(outcome.removed)} removed" * bool(outcome.removed)
    state = state if outcome.written or outcome.removed else "up to date"
    said.append(_verdict(False) if outcome.error else f"{outcome.folder}: {state}")
    click.echo("  ".join([click.style(outcome.card.ljust(width), bold=True), *said]))
    notes = [] if outcome.card in list_bundled_cards() and not Path(outcome.card).exists() else outcome.notes
    notes = [note for note in notes if note.kind != "rows used" or note.values["left_out"]]
    for line in (*notes, *(f"out of date: {path}" for path in outcome.stale)):
        click.echo(f"{outcome.card}: {line}", err=True)


def _write_claim(result: "SystemResult") -> str:
    from fieldcard.verify.record import YARDSTICK

    if result.steps.accuracy is None:
        return "not checked"
    claim = f"{result.steps.accuracy} in 100 within {result.error_unit.write(result.tolerance)}"
    near = result.yardstick if result.tolerance != YARDSTICK else None
    return claim + (f" ({int(near.share)} within {YARDSTICK}%)" if near else "")


def _show(outcome: Outcome, verbose: bool) -> None:
    if outcome.error and not (outcome.rule or outcome.programme):
        return
    if verbose:
        outcome.load_saved()
    rule = outcome.rule.rule() if outcome.rule else None
    version = f"  {rule.form}, {rule.system}, version {rule.code}" if rule else ""
    click.secho(outcome.card + version, bold=True)
    for line in outcome.summary:
        click.echo(f"  {line}")
    if outcome.verification and rule and (verbose or not outcome.verification.systems[rule.system].passed):
        _show_gates(outcome.verification.systems[rule.system])
    for note in outcome.notes:
        click.echo(f"  {note}")
    listed = {"wrote": outcome.written, "removed": outcome.removed, "out of date:": outcome.stale}
    for verb, paths in listed.items():
        for path in paths:
            pages = outcome.pages.get(path, 0) if verb == "wrote" else 0
            click.echo(f"  {verb} {path}" + (f" ({pages} pages)" if pages > 1 else ""))
    if outcome.folder and not (outcome.written or outcome.removed or outcome.error):
        click.echo(f"  {outcome.folder} is up to date.")


def _show_gates(result: "SystemResult") -> None:
    click.echo()
    show_gates(result.gates, f"on {result.method}")
    rows = []
    for name, aid in result.aids.items():
        if aid.score:
            claim = f"{aid.accuracy} in 100" if aid.passed else "–"
            claim = "–" if name == "steps" and result.is_too_long_to_key else claim
            rows.append((name, f"{aid.score.within} of {aid.score.rows}", claim, _verdict(aid.passed)))
    if rows:
        show_table(("aid", "within tolerance", "printed as", ""), rows)


def show_gates(gates: Sequence["Gate"], judged: str) -> None:
    rows = [(gate.name, gate.figure, gate.limit, _verdict(gate.passed)) for gate in gates]
    show_table(("gate", judged, "limit", ""), rows)


def show_table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(len(click.unstyle(cell)) for cell in column) for column in zip(heads, *rows, strict=True)]
    for index, row in enumerate((heads, *rows)):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        click.secho(f"  {line.rstrip()}", dim=not index or None)
    click.echo()


def _verdict(passed: bool) -> str:
    return click.style("pass", fg="green") if passed else click.style("FAIL", fg="red", bold=True)
