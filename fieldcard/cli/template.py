"""The `template` command."""

import json

import click

from fieldcard.bundled import TEMPLATES, find_spec, is_bundled
from fieldcard.cli.options import json_option
from fieldcard.errors import InputError, did_you_mean


@click.command()
@click.argument("card")
@click.argument("name", required=False)
@json_option
def command(card: str, name: str | None, as_json: bool) -> None:
    """Copy the template NAME into templates/ beside CARD's spec, where it replaces the shipped one.

    Without NAME, list the templates.
    """
    spec = find_spec(card)
    names = sorted(path.relative_to(TEMPLATES).as_posix() for path in TEMPLATES.rglob("*.html"))
    if not name:
        click.echo(json.dumps({"templates": names}) if as_json else "\n".join(names))
        return
    found = next(
        (n for n in (name, f"{name}.html", f"parts/{name}", f"parts/{name}.html") if n in names), None
    )
    if not found:
        raise InputError(
            f'There is no template "{name}".{did_you_mean(name, names)} Leave the name out to list them.'
        )
    if is_bundled(spec):
        raise InputError(
            f"{card} is a bundled card. Copy {spec.parent} to a folder of your own, and name that."
        )
    copy = spec.parent / "templates" / found
    if copy.exists():
        raise InputError(f"{copy} is already there. Edit it, or delete it to start again.")
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes((TEMPLATES / found).read_bytes())
    click.echo(json.dumps({"written": str(copy)}) if as_json else f"wrote {copy}")
