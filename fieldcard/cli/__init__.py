"""The `fieldcard` command. Each subcommand is imported only when it is used, to start quickly."""

import atexit
import gc
import json
import os
import sys
from importlib import import_module
from typing import Any

import click
from click.shell_completion import get_completion_class

from fieldcard.cli.cures import word_problems
from fieldcard.errors import FieldcardError

# For each command: its module (none for this one) and name, and its line in --help.
COMMANDS = {
    "open": ("open:command", "Do the whole job in a browser."),
    "list": ("list:command", "Show the ready cards and the examples."),
    "new": ("new:command", "Write a commented card.toml for your own data file."),
    "build": ("stages:build", "Fit, verify and print cards."),
    "fit": ("stages:fit", "Fit and round a rule."),
    "verify": ("stages:verify", "Put a fitted rule through the gates."),
    "render": ("stages:render", "Print a verified rule."),
    "export": ("stages:export", "Write a card for a phone, a spreadsheet or KoboToolbox."),
    "predict": ("predict:command", "Estimate from a rule, for one animal or a file of them."),
    "validate": ("validate:command", "See how a rule does on other animals, or rescale it to them."),
    "plan": ("plan:command", "Say how many animals to weigh, and of what sizes."),
    "form": ("card_files:form", "Print a blank form for recording weighed animals."),
    "release": ("diff:release", "Keep a dated copy of what is issued."),
    "diff": ("diff:command", "Say whether cards in the field need replacing."),
    "translate": ("translate:command", "Write or update the file that holds a card's translation."),
    "template": ("card_files:template", "Copy a template beside your spec, to change it."),
    "download": ("card_files:download", "Fetch a card's data. No other command uses the network."),
    "completion": (":completion", "Print a script that completes commands in your shell."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name][0].split(":")
        command: click.Command = getattr(import_module(f".{module}", __name__), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        as_json, card = "--json" in ctx.args, next((x for x in ctx.args[:1] if not x.startswith("-")), "CARD")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except click.UsageError as error:
            if as_json:
                click.echo(json.dumps({"error": error.format_message()}))
            raise
        except (FieldcardError, OSError) as error:
            message = str(error)
            if isinstance(error, FieldcardError):
                message = "\n".join(word_problems(error.problems, card))
            if isinstance(error, OSError) and error.filename:
                message = f"{error.filename}: {error.strerror}."
            if as_json:
                click.echo(json.dumps({"error": message}))
            click.echo(message, err=True)
            ctx.exit(getattr(error, "exit_code", 2))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fieldcard")
def cli() -> None:
    """Fit a rule to measured animals, verify it, and print it as field cards.

    Exit status: 0 done, 1 verification failed, 2 bad input or usage.
    """


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def completion(shell: str, as_json: bool) -> None:
    """Print a script that completes commands in your shell.

    For bash, add this to ~/.bashrc:  eval "$(fieldcard completion bash)"
    """
    kind = get_completion_class(shell)
    assert kind
    script = kind(cli, {}, "fieldcard", "_FIELDCARD_COMPLETE").source()
    click.echo(json.dumps({"script": script}) if as_json else script)


def main() -> None:
    # The matrices are small, and worker processes use the cores better than threads do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    # Imports make a great many objects that live to the end; searching them for garbage is wasted time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    cli(prog_name="fieldcard")
