"""The `plan` command."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from fieldcard.cli.options import json_option
from fieldcard.cli.terminal import show_table
from fieldcard.cli.validate import herd_options, show_sentences, word_sentences


@click.command()
@click.argument("card")
@click.argument("pilot", required=False, type=click.Path(path_type=Path))
@click.option(
    "--certainty", default=90.0, show_default=True, help="The wanted chance of passing, in percent."
)
@click.option("--scatter", type=float, help="The errors' standard deviation, in the tolerance's unit.")
@herd_options
@json_option
def command(card: str, pilot: Path | None, as_json: bool, **options: Any) -> None:
    """Say how many animals to weigh, and of what sizes, to check CARD, to rescale it or to fit a new one.

    CARD is a ready card, a spec with its data, or a rule.json. PILOT is a file of some weighed animals.
    """
    from fieldcard.rule.digits import plain
    from fieldcard.rule.json_files import to_json
    from fieldcard.workflows.plan import plan

    found = plan(card, pilot, **options)
    found = replace(found, summary=word_sentences(found.summary))
    if as_json:
        click.echo(to_json(found), nl=False)
        return
    show_sentences(found.summary)
    columns = zip(found.bands, found.check.per_band, found.rescale.per_band, found.fit.per_band, strict=True)
    rows = [(f"{plain(a)} to {plain(b)} {found.unit}", *map(str, counts)) for (a, b), *counts in columns]
    show_table((found.measure, "check", "rescale", "fit"), rows)
    click.echo("  Take the animals from many herds. If you have none of one size, take more of the others.")
