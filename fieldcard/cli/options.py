"""Options that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
sheet_option = click.option("--sheet", help="The sheet of a workbook.")
encoding_option = click.option("--encoding", help="The encoding of a CSV file, such as cp1251.")
decimal_option = click.option(
    "--decimal", type=click.Choice([".", ","]), help="The decimal mark in the file."
)


def out_option(description: str) -> Callable[[Any], Any]:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("-o", "--out", type=folder, default="output", show_default=True, help=description)
