"""The `open` command."""

import json
import webbrowser
from pathlib import Path
from threading import Thread

import click
from platformdirs import user_documents_path

from fieldcard.cli.options import json_option
from fieldcard.errors import InputError


@click.command("open")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), required=False)
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option("--shortcut", is_flag=True, help="Put an icon on the desktop that opens the page, and end.")
@json_option
def command(folder: Path | None, port: int, no_browser: bool, shortcut: bool, as_json: bool) -> None:
    """Make cards in a browser. The page works in FOLDER, or else in the current folder.

    The icon works in FOLDER, or else in Fieldcard among your documents.
    """
    folder = (folder or (user_documents_path() / "Fieldcard" if shortcut else Path())).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if shortcut:
        _make_shortcut(folder)
        said = f"The Fieldcard icon is on your desktop. Its work is saved in {folder}."
        click.echo(json.dumps({"folder": str(folder)}) if as_json else said)
        return
    from fieldcard.browser.server import start_server

    try:
        server, address = start_server(folder, port)
    except OSError:
        raise InputError.of("port taken", f"Port {port} cannot be used.", "Leave out --port.") from None
    click.echo(json.dumps({"address": address}) if as_json else address)
    click.echo(f"Work is saved in {folder}. Keep this window open, and press Ctrl+C to end.", err=True)
    if not no_browser:
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.run()


def _make_shortcut(folder: Path) -> None:
    from pyshortcuts import make_shortcut

    icon = Path(__file__).parents[1] / "browser" / "static" / "icon"
    make_shortcut(
        f'_ -m fieldcard open "{folder}"',
        name="Fieldcard",
        description="Make field cards in your browser",
        icon=str(icon),  # without its ending, since each system takes its own
        startmenu=False,
    )
