"""The `new` command."""

import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fieldcard.bundled import find_spec
from fieldcard.cli.options import encoding_option, sheet_option
from fieldcard.errors import InputError
from fieldcard.shell_quoting import quote_argument

if TYPE_CHECKING:
    from fieldcard.workflows.new.draft import Draft, DraftColumn

LOSSES = ("relative", "anaesthetic", "antibiotic", "least-squares")


@click.command("new")
@click.argument("data", type=click.Path(path_type=Path), required=False)
@click.option("--like", metavar="CARD", help="Start from this card, such as goats. With no DATA, copy it.")
@click.option("--match", "matches", metavar="NAME=COLUMN", multiple=True, help="For --like. Repeatable.")
@click.option("--formula", help='A published formula, in place of DATA: "BMI = Weight / Height^2".')
@click.option("--range", "ranges", metavar="NAME=LOW..HIGH", multiple=True, help="For --formula. Repeatable.")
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
    data: Path | None,
    like: str | None,
    matches: tuple[str, ...],
    formula: str | None,
    ranges: tuple[str, ...],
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
    """Write a commented card.toml for your own data file, for a formula, or like another card."""
    from fieldcard.dataset.reading.data_file import read_table
    from fieldcard.dataset.reading.delimited import check_words
    from fieldcard.workflows.new.column_kinds import check_formulas_saved, survey_columns
    from fieldcard.workflows.new.draft import check_unwritten, write_draft
    from fieldcard.workflows.new.proposal import choose_target, propose_draft

    check_unwritten(output)
    asking = _at_terminal() and not as_json
    if like or matches:
        about_data = matches or units or loss or sheet or encoding
        if not like or formula or ranges or target or measures or adjusts or (about_data and not data):
            raise InputError(
                "--like CARD takes its columns from that card. With a data file, it also takes "
                "--match, --unit, --loss, --sheet and --encoding."
            )
        named = dict(_parse_pair("--match", each, "Girth=HG") for each in matches)
        _start_from_card(
            like, data, named, _parse_units(units), loss, sheet, encoding, output, asking, as_json
        )
        return
    if formula and not (data or adjusts or loss):
        given = dict(_parse_pair("--range", each, "Girth=90..134") for each in ranges)
        _start_from_formula(
            formula, target, measures, _parse_units(units), given, output, asking=asking, as_json=as_json
        )
        return
    if not data or formula or ranges:
        raise InputError(
            "Give either a data file, or --formula, or --like. "
            "Only the first takes --adjust and --loss, and only the second --range."
        )
    wanted = [*filter(None, [target]), *measures, *adjusts]
    table = read_table(data, wanted, sheet=sheet, encoding=encoding)
    columns = survey_columns(table, _parse_units(units))
    check_formulas_saved(table, columns)
    target = target or choose_target(columns, _ask_target if asking else None)
    draft = propose_draft(table, columns, target, measures, adjusts)
    check_words(table, [part.column for part in (draft.target, *draft.measures, *draft.adjustments)])
    if asking:
        draft = replace(draft, target=_ask_unit(draft.target), measures=tuple(map(_ask_unit, draft.measures)))
        loss = loss or _ask_purpose(draft.loss)
    draft = replace(draft, loss=loss or draft.loss)
    path = write_draft(draft, data, {"sheet": table.sheet, "encoding": encoding}, output)
    following = f"fieldcard build {quote_argument(path)}"
    if as_json:
        click.echo(json.dumps({"spec": str(path), **asdict(draft), "next": following}))
    else:
        _summarise(draft, path)
        _list_bare_columns(draft, path)
        click.echo(f"Next: {following}")


def _at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _start_from_card(
    like: str,
    data: Path | None,
    matches: dict[str, str],
    units: dict[str, str],
    loss: str | None,
    sheet: str | None,
    encoding: str | None,
    output: Path,
    asking: bool,
    as_json: bool,
) -> None:
    from fieldcard.dataset.reading.data_file import read_table
    from fieldcard.spec import load_spec
    from fieldcard.workflows.new.card_copy import copy_card
    from fieldcard.workflows.new.like_draft import LikeRequest, write_like_draft

    card, draft = load_spec(find_spec(like)), None
    if data:
        table = read_table(data, [], sheet=sheet, encoding=encoding)
        asks = (_ask_column, _ask_for_unit) if asking else (None, None)
        request = LikeRequest(card, data, table, encoding, matches, units, loss, *asks)
        path, draft, remarks = write_like_draft(request, output)
    else:
        path, remarks = copy_card(card, output)
    following = f"fieldcard build {quote_argument(path)}"
    if as_json:
        chosen = asdict(draft) if draft else {}
        click.echo(json.dumps({"spec": str(path), **chosen, "remarks": remarks, "next": following}))
        return
    if draft:
        _summarise(draft, path)
    else:
        click.echo(f"Wrote {path}")
    click.echo("\n".join([*remarks, f"Next: add any logo and doses in that file, then run {following}"]))


def _ask_column(name: str, headers: list[str]) -> str:
    choice = click.Choice(headers, case_sensitive=False)
    return str(click.prompt(f'Which column is the card\'s "{name}"?', type=choice))


def _start_from_formula(
    formula: str,
    target: str | None,
    measures: tuple[str, ...],
    units: dict[str, str],
    typed: dict[str, str],
    output: Path,
    *,
    asking: bool,
    as_json: bool,
) -> None:
    from fieldcard.workflows.new.formula_draft import FormulaDraft, parse_range

    draft = FormulaDraft.of(formula, target, measures)
    draft.check_names(units | typed)
    ranges = {name: parse_range(text) for name, text in typed.items()}
    for name in (*draft.measures, draft.target) if asking else ():
        units[name] = units.get(name) or _ask_for_unit(name)
        while name not in (*ranges, draft.target):
            try:
                ranges[name] = parse_range(click.prompt(f'The range of "{name}", such as 10..120'))
            except InputError as error:
                click.echo(error)
    path = draft.write(units, ranges, output)
    following, missing = (
        f"fieldcard build {quote_argument(path)}",
        [m for m in draft.measures if m not in ranges],
    )
    if as_json:
        click.echo(
            json.dumps({"spec": str(path), **asdict(draft), "needs_range": missing, "next": following})
        )
    else:
        first = f"set the range of {', '.join(missing)} in that file, then run " if missing else ""
        click.echo(f"Wrote {path}\nNext: {first}{following}")


def _parse_units(options: tuple[str, ...]) -> dict[str, str]:
    return dict(_parse_pair("--unit", each, "Girth=cm") for each in options)


def _parse_pair(option: str, typed: str, example: str) -> tuple[str, str]:
    column, _, value = typed.rpartition("=")
    if not column:
        shape = "NAME=COLUMN" if option == "--match" else f"COLUMN={option[2:].upper()}"
        raise InputError(f'{option} "{typed}" is not {shape}. Write it as in {option} {example}.')
    return column, value.strip()


def _ask_target(headers: list[str], guess: str | None) -> str:
    choice = click.Choice(headers, case_sensitive=False)
    return str(click.prompt("Which column should the card estimate?", type=choice, default=guess))


def _ask_unit(part: "DraftColumn") -> "DraftColumn":
    return replace(part, unit=part.unit or _ask_for_unit(part.column))


def _ask_for_unit(name: str) -> str:
    question = f'The unit of "{name}", such as kg or cm (Enter for none)'
    return str(click.prompt(question, default="", show_default=False)).strip()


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


def _list_bare_columns(draft: "Draft", path: Path) -> None:
    if bare := [part.column for part in (draft.target, *draft.measures) if not part.unit]:
        cure = f"Set each unit in {path}, so the card shows it."
        click.echo(f"The file gives no unit for {', '.join(bare)}. {cure}")
