"""The `new` command."""

import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fieldcard.cli.options import encoding_option, sheet_option
from fieldcard.errors import InputError

if TYPE_CHECKING:
    from fieldcard.workflows.new.draft import Draft, DraftColumn

LOSSES = ("relative", "anaesthetic", "antibiotic", "least-squares")


@click.command("new")
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--target", metavar="COLUMN", help="What the card estimates.")
@click.option("--measure", "measures", metavar="COLUMN", multiple=True, help="What is measured. Repeatable.")
@click.option("--adjust", "adjusts", metavar="COLUMN", multiple=True, help="What is ticked. Repeatable.")
@click.option("--loss", type=click.Choice(LOSSES), help="Which kind of miss does more harm.")
@click.option("--unit", "units", metavar="COLUMN=UNIT", multiple=True, help="A column's unit. Repeatable.")
@sheet_option
@encoding_option
@click.option(
    "-o", "--output", metavar="DIR", type=Path, default=".", help="Where card.toml goes. By default, here."
)
@click.option("--json", "as_json", is_flag=True, help="Write the result as JSON, and ask nothing.")
def command(
    data: Path,
    target: str | None,
    measures: tuple[str, ...],
    adjusts: tuple[str, ...],
    loss: str | None,
    units: tuple[str, ...],
    sheet: str | None,
    encoding: str | None,
    output: Path,
    as_json: bool,
) -> None:
    """Write a commented card.toml for your own data file."""
    from fieldcard.dataset.reading.data_file import read_table
    from fieldcard.dataset.reading.delimited import check_words
    from fieldcard.workflows.new.column_kinds import survey_columns
    from fieldcard.workflows.new.draft import check_unwritten, write_draft
    from fieldcard.workflows.new.proposal import choose_target, propose_draft

    check_unwritten(output)
    asking = _at_terminal() and not as_json
    wanted = [*filter(None, [target]), *measures, *adjusts]
    table = read_table(data, wanted, sheet=sheet, encoding=encoding)
    columns = survey_columns(table, dict(map(_parse_unit, units)))
    target = target or choose_target(columns, _ask_target if asking else None)
    draft = propose_draft(table, columns, target, measures, adjusts)
    check_words(table, [part.column for part in (draft.target, *draft.measures, *draft.adjustments)])
    if asking:
        draft = replace(draft, target=_ask_unit(draft.target), measures=tuple(map(_ask_unit, draft.measures)))
        loss = loss or _ask_purpose(draft.loss)
    draft = replace(draft, loss=loss or draft.loss)
    spec = write_draft(draft, data, {"sheet": table.sheet, "encoding": encoding}, output)
    following = f"fieldcard build {spec.argument}"
    if as_json:
        click.echo(json.dumps({"spec": str(spec.path), **asdict(draft), "next": following}))
    else:
        _summarise(draft, spec.path)
        click.echo(f"Next: {following}")


def _at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _parse_unit(option: str) -> tuple[str, str]:
    column, _, unit = option.rpartition("=")
    if not column:
        raise InputError(f'--unit "{option}" is not COLUMN=UNIT. Write it as in --unit Girth=cm.')
    return column, unit.strip()


def _ask_target(headers: list[str], guess: str | None) -> str:
    choice = click.Choice(headers, case_sensitive=False)
    return str(click.prompt("Which column should the card estimate?", type=choice, default=guess))


def _ask_unit(part: "DraftColumn") -> "DraftColumn":
    question = f'The unit of "{part.column}", such as kg or cm (Enter for none)'
    return replace(part, unit=part.unit or click.prompt(question, default="", show_default=False).strip())


def _ask_purpose(default: str) -> str:
    click.echo(
        "  anaesthetic: for dosing, where too much does more harm than too little\n"
        "  antibiotic: for dosing, where too little does more harm than too much\n"
        "  relative, least-squares: neither side is worse"
    )
    return str(click.prompt("What is the card for?", type=click.Choice(LOSSES), default=default))


def _summarise(draft: "Draft", path: Path) -> None:
    def names(parts: "tuple[DraftColumn, ...]") -> str:
        return ", ".join(f"{p.column} (optional)" if p.optional else p.column for p in parts) or "none"

    click.echo(f"Wrote {path}")
    chosen = {"target": draft.target.column, "measures": names(draft.measures)}
    chosen |= {"adjustments": names(draft.adjustments), "loss": draft.loss, "together": draft.together or ""}
    unused = [("not used", f'"{column}" {why}') for column, why in draft.passed_over.items()]
    click.echo("\n".join(f"  {key:<13}{text}" for key, text in (*chosen.items(), *unused) if text))
    for warning in draft.warnings:
        click.echo(f"Warning: {warning}", err=True)
    if bare := [part.column for part in (draft.target, *draft.measures) if not part.unit]:
        cure = f"Set each unit in {path}, so the card shows it."
        click.echo(f"The file gives no unit for {', '.join(bare)}. {cure}")
