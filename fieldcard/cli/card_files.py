"""The commands that get one file for a card: `download`, `form` and `template`."""

import json
from typing import Any

import click

from fieldcard.bundled import CARDS, TEMPLATES, find_spec
from fieldcard.cli.options import json_option, out_option
from fieldcard.errors import InputError, did_you_mean
from fieldcard.render.paper import WALL
from fieldcard.shell_quoting import quote_argument


@click.command()
@click.argument("card")
@json_option
def download(card: str, as_json: bool) -> None:
    """Fetch a card's data file, and check it against its checksum.

    This is the only command that uses the network.
    """
    from fieldcard.output.download import download_data
    from fieldcard.spec import load_spec

    path, fetched = download_data(load_spec(find_spec(card)))
    if as_json:
        click.echo(json.dumps({"file": str(path), "downloaded": fetched}))
    else:
        click.echo(f"{'Downloaded' if fetched else 'Already downloaded:'} {path}")
        click.echo(f"Next: fieldcard build {quote_argument(card)}")


@click.command()
@click.argument("card")
@out_option("The folder to write it in.")
@click.option("--paper", type=click.Choice(WALL, case_sensitive=False), default=WALL[0], show_default=True)
@click.option("--lang", metavar="CODE", help="The form's language. By default, English.")
@json_option
def form(as_json: bool, **given: Any) -> None:
    """Print a blank form for recording weighed animals, to type up for `fieldcard validate`.

    CARD is a spec file, a folder that holds card.toml, the name of a bundled card, or a rule.json.
    """
    from fieldcard.output.form import form

    path = form(**given)
    click.echo(json.dumps({"written": str(path)}) if as_json else f"wrote {path}")


@click.command()
@click.argument("card")
@click.argument("name", required=False)
@json_option
def template(card: str, name: str | None, as_json: bool) -> None:
    """Copy the template NAME into templates/ beside CARD's spec, where it replaces the shipped one.

    Without NAME, list the templates.
    """
    spec = find_spec(card)
    names = sorted(path.relative_to(TEMPLATES).as_posix() for path in TEMPLATES.rglob("*.html"))
    if not name:
        click.echo(json.dumps({"templates": names}) if as_json else "\n".join(names))
        return
    spellings = (name, f"{name}.html", f"parts/{name}", f"parts/{name}.html")
    found = next((each for each in spellings if each in names), None)
    if not found:
        cause = f'There is no template "{name}".{did_you_mean(name, names)}'
        raise InputError.of("no template", cause, "Leave the name out to list them.")
    if spec.resolve().is_relative_to(CARDS):
        cure = f"Copy {spec.parent} to a folder of your own, and name that."
        raise InputError.of("bundled template", f"{card} is a bundled card.", cure)
    copy = spec.parent / "templates" / found
    if copy.exists():
        raise InputError.of("own template", f"{copy} is already there.", "Edit it, or delete it first.")
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes((TEMPLATES / found).read_bytes())
    click.echo(json.dumps({"written": str(copy)}) if as_json else f"wrote {copy}")
