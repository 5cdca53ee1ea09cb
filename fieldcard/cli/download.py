"""The `download` command."""

import json

import click

from fieldcard.cli.options import json_option


@click.command("download")
@click.argument("card")
@json_option
def command(card: str, as_json: bool) -> None:
    """Fetch a card's data file, and check it against its checksum.

    This is the only command that uses the network.
    """
    from fieldcard.bundled import find_spec
    from fieldcard.spec import load_spec
    from fieldcard.workflows.download import download

    spec = load_spec(find_spec(card))
    path, fetched = download(spec)
    if as_json:
        click.echo(json.dumps({"file": str(path), "downloaded": fetched}))
    else:
        click.echo(f"{'Downloaded' if fetched else 'Already downloaded:'} {path}")
        click.echo(f"Next: fieldcard build {spec.argument}")
