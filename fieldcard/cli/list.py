"""The `list` command."""

import json

import click

from fieldcard.cli.options import json_option
from fieldcard.workflows.list_cards import ListedCard, list_cards


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show the cards that come with fieldcard, with whom each is for and how accurate it is."""
    cards = list_cards()
    if as_json:
        listed = [card._asdict() | {"accuracy": card.accuracy and card.accuracy._asdict()} for card in cards]
        click.echo(json.dumps({"cards": listed}))
        return
    for ready, heading in ((True, "Ready cards"), (False, "Samples and teaching examples")):
        rows = [(card.name, _write_accuracy(card), _write_use(card)) for card in cards if card.ready == ready]
        name_width, accuracy_width = (max(len(row[column]) for row in rows) for column in (0, 1))
        click.secho(heading, bold=True)
        for name, accuracy, use in rows:
            click.echo(f"  {name:{name_width}}  {accuracy:{accuracy_width}}  {use}")
        click.echo()
    click.echo("Print one:                fieldcard build goats")
    click.echo("Check it on your animals: fieldcard validate goats herd.xlsx")
    click.echo("Print a whole programme:  fieldcard build example-programme")
    click.echo("Get an example's data:    fieldcard download milk")


def _write_accuracy(card: ListedCard) -> str:
    if card.accuracy:
        return f"{card.accuracy.in_100} in 100 within {card.accuracy.within_percent:g}%"
    if card.needs_download:
        return "needs its data"
    return "checked when built" if card.has_data else "not checked"


def _write_use(card: ListedCard) -> str:
    return card.population + " Not for use." * card.not_for_use
