"""The `completion` command."""

import json

import click
from click.shell_completion import get_completion_class

from fieldcard.cli.options import json_option


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@json_option
@click.pass_context
def command(ctx: click.Context, shell: str, as_json: bool) -> None:
    """Print a script that completes commands in your shell.

    For bash, add this to ~/.bashrc:  eval "$(fieldcard completion bash)"
    """
    completion = get_completion_class(shell)
    assert completion
    script = completion(ctx.find_root().command, {}, "fieldcard", "_FIELDCARD_COMPLETE").source()
    click.echo(json.dumps({"script": script}) if as_json else script)
