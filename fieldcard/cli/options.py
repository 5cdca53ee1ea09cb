"""Options that several commands take."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
data_option = click.option(
    "--data", type=click.Path(path_type=Path), help="A data file, in place of the spec's."
)
lang_option = click.option("--lang", multiple=True, metavar="CODE", help="A language, or `all`. Repeatable.")
workers_option = click.option(
    "--workers", type=click.IntRange(1), default=min(os.cpu_count() or 1, 4), help="Processes to use."
)
sheet_option = click.option("--sheet", help="The sheet of a workbook.")
encoding_option = click.option("--encoding", help="The encoding of a CSV file, such as cp1251.")
decimal_option = click.option(
    "--decimal", type=click.Choice([".", ","]), help="The decimal mark in the file."
)


def pair_option(flag: str, shape: str, example: str, description: str) -> Callable[[Any], Any]:
    """Make a repeatable option such as NAME=UNIT, which gives a dict."""

    def split(ctx: click.Context, parameter: click.Parameter, typed: tuple[str, ...]) -> dict[str, str]:
        for each in (each for each in typed if not each.rpartition("=")[0]):
            raise click.UsageError(f'{flag} "{each}" is not {shape}. Write it as in {flag} {example}.')
        return {name: value.strip() for name, _, value in (each.rpartition("=") for each in typed)}

    return click.option(flag, metavar=shape, multiple=True, callback=split, help=f"{description} Repeatable.")


def out_option(description: str) -> Callable[[Any], Any]:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("-o", "--out", type=folder, default="output", show_default=True, help=description)
