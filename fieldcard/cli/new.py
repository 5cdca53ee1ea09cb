"""The `new` command."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from fieldcard.bundled import SPEC_NAME
from fieldcard.cli.cures import word_problems
from fieldcard.cli.options import encoding_option, pair_option, sheet_option
from fieldcard.errors import InputError
from fieldcard.shell_quoting import quote_argument
from fieldcard.workflows.pack.options import CHOICES

LOSSES = ("relative", "anaesthetic", "antibiotic", "least-squares")
_QUESTIONS = {
    "target": "Which column should the card estimate?",
    "column": 'Which column is the card\'s "{}"?',
    "unit": 'The unit of "{}", such as kg or cm (Enter for none)',
    "range": 'The range of "{}", such as 10..120',
    "loss": "  anaesthetic: for dosing, where too much does more harm than too little\n"
    "  antibiotic: for dosing, where too little does more harm than too much\n"
    "  relative, least-squares: neither side is worse\n"
    "What is the card for?",
}


@click.command("new")
@click.argument("data", type=click.Path(path_type=Path), required=False)
@click.option(
    "--like",
    metavar="CARD",
    multiple=True,
    help="Start from this card, such as goats. With no DATA, copy it.",
)
@click.option("--programme", is_flag=True, help="Write programme.toml, with a species for each --like.")
@pair_option("--match", "NAME=COLUMN", "Girth=HG", "For --like.")
@click.option("--formula", help='A published formula, in place of DATA: "BMI = Weight / Height^2".')
@pair_option("--range", "NAME=LOW..HIGH", "Girth=90..134", "For --formula.")
@click.option("--target", metavar="COLUMN", help="What the card estimates.")
@click.option("--measure", metavar="COLUMN", multiple=True, help="What is measured. Repeatable.")
@click.option("--adjust", metavar="COLUMN", multiple=True, help="What is ticked. Repeatable.")
@click.option("--loss", type=click.Choice(LOSSES), help="Which kind of miss does more harm.")
@pair_option("--unit", "COLUMN=UNIT", "Girth=cm", "A column's unit.")
@click.option("--units", multiple=True, type=click.Choice(CHOICES["units"]), help="For --like. Repeatable.")
@sheet_option
@encoding_option
@click.option(
    "-o", "--output", metavar="DIR", type=Path, default=".", help="Where card.toml goes. By default, here."
)
@click.option("--json", "as_json", is_flag=True, help="Write the result as JSON, and ask nothing.")
def command(output: Path, as_json: bool, programme: bool, like: tuple[str, ...], **given: Any) -> None:
    """Write a commented card.toml for your own data file, for a formula, or like another card."""
    from fieldcard.output.new_card import new

    if programme:
        _start_programme(like, output, as_json, given)
        return
    if like[1:]:
        raise click.UsageError("A card is --like one other. For several species, add --programme.")
    given["like"] = like[0] if like else None
    card = new(out=output, ask=_ask if _at_terminal() and not as_json else None, **given)
    path, notes = output / SPEC_NAME, word_problems(card.notes, given["like"] or "CARD")
    following = f"fieldcard build {quote_argument(path)}"
    if as_json:
        click.echo(json.dumps({"spec": str(path), **card.choices, "remarks": notes, "next": following}))
        return
    click.echo(f"Wrote {path}")
    if given["data"]:
        _summarise(card.choices)
    first = "add any logo and doses" if given["like"] else ""
    if missing := card.choices.get("needs_range"):
        first = f"set the range of {', '.join(missing)}"
    click.echo("\n".join([*notes, f"Next: {first and f'{first} in that file, then run '}{following}"]))


def _start_programme(like: tuple[str, ...], output: Path, as_json: bool, given: dict[str, Any]) -> None:
    from fieldcard.output.new_card import new_programme

    if any(given.values()):
        raise click.UsageError("--programme takes only --like and -o. Make each card of your own first.")
    if not like:
        raise click.UsageError("Name each species' card, as in: --programme --like goats --like zebu")
    path = new_programme(like, output)
    following = f"fieldcard build {quote_argument(output)}"
    said = f"Wrote {path}\nNext: add the products and doses in that file, then run {following}"
    click.echo(json.dumps({"spec": str(path), "next": following}) if as_json else said)


def _at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _ask(topic: str, name: str, choices: Sequence[str], default: str | None) -> str:
    from fieldcard.workflows.new.formula_draft import parse_range

    choices = LOSSES if topic == "loss" else choices
    kind = click.Choice(choices, case_sensitive=False) if choices else None
    answer = str(click.prompt(_QUESTIONS[topic].format(name), default, type=kind, show_default=bool(default)))
    if topic == "range":
        try:
            parse_range(answer)
        except InputError as error:
            click.echo(error)
            return _ask(topic, name, choices, default)
    return answer if choices else answer.strip()


def _summarise(draft: dict[str, Any]) -> None:
    rows = [("target", draft["target"]["column"])]
    for key in ("measures", "adjustments"):
        names = (part["column"] + " (optional)" * part["optional"] for part in draft[key])
        rows.append((key, ", ".join(names) or "none"))
    rows += [(key, draft[key]) for key in ("loss", "together") if draft[key]]
    rows += [("not used", f'"{column}" {why}') for column, why in draft["passed_over"].items()]
    click.echo("\n".join(f"  {key:<13}{text}" for key, text in rows))
    for warning in draft["warnings"]:
        click.echo(f"Warning: {warning}", err=True)
