"""The `form` command."""

import json
from pathlib import Path

import click

from fieldcard.cli.options import json_option, out_option
from fieldcard.render.paper import WALL


@click.command()
@click.argument("card")
@out_option("The folder to write it in.")
@click.option("--paper", type=click.Choice(WALL, case_sensitive=False), default=WALL[0], show_default=True)
@json_option
def command(card: str, out: Path, paper: str, as_json: bool) -> None:
    """Print a blank form for recording weighed animals, to type up for `fieldcard validate`.

    CARD is a spec file, a folder that holds card.toml, the name of a bundled card, or a rule.json.
    """
    from fieldcard.workflows.form import print_form

    path = print_form(card, out, paper)
    click.echo(json.dumps({"written": str(path)}) if as_json else f"wrote {path}")
