"""fieldcard predict"""

import os.path
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fieldcard.errors import InputError

if TYPE_CHECKING:
    from fieldcard.workflows.predict.prediction import Prediction


@click.command("predict")
@click.argument("rule", metavar="RULE.json", type=click.Path(path_type=Path))
@click.argument("animals", metavar="FILE | NAME=VALUE...", nargs=-1, required=True)
@click.option("--units", type=click.Choice(["metric", "imperial"]), help="Which of the card's rules to use.")
@click.option("--rank", is_flag=True, help="Sort by difference, with the furthest below expected first.")
@click.option("--range", "with_range", is_flag=True, help="Add the likely range, as low and high.")
@click.option("--sheet", help="The sheet of a workbook.")
@click.option("--encoding", help="Such as cp1251, if the text comes out wrong.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if it is ambiguous.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON in place of CSV.")
def command(
    rule: Path, animals: tuple[str, ...], rank: bool, with_range: bool, as_json: bool, **options: str | None
) -> None:
    """Estimate for each row of a file, or for one animal.

    \b
    fieldcard predict output/donkeys/rule.json herd.xlsx
    fieldcard predict output/donkeys/rule.json Girth=116 Length=96 BCS=3 Age=7
    """
    import numpy as np

    from fieldcard.rule.json_files import to_json
    from fieldcard.workflows.predict.csv_output import write_csv_chunks
    from fieldcard.workflows.predict.prediction import predict

    given = _given(animals)
    found = predict(rule, given, **options)
    order = found.ranking() if rank else np.arange(len(found.table))
    columns = found.columns(with_range=with_range)
    # Bytes, so that the output is UTF-8 whatever the terminal's encoding is.
    if as_json:
        headers = [column.header for column in columns]
        across = [np.array(column.cells, dtype=object)[column.codes[order]].tolist() for column in columns]
        rows = [dict(zip(headers, row, strict=True)) for row in zip(*across, strict=True)]
        about = {"code": found.rule.code, "unit": found.rule.target.unit, "verified": found.verified}
        click.echo(to_json({**about, "rows": rows}, indent=None), nl=False)
    else:
        for chunk in write_csv_chunks(columns, order):
            click.echo(chunk.encode(), nl=False)
    for note in _notes(found, one_animal=isinstance(given, dict), with_range=with_range):
        click.echo(note, err=True)


def _given(arguments: tuple[str, ...]) -> Path | dict[str, str]:
    if len(arguments) == 1 and ("=" not in arguments[0] or os.path.isfile(arguments[0])):  # noqa: PTH113
        return Path(arguments[0])
    values: dict[str, str] = {}
    for argument in arguments:
        name, equals, value = argument.encode(errors="replace").decode().partition("=")
        if not (name and equals):
            raise InputError(
                f'"{argument}" is not NAME=VALUE. Give one file, or values such as Girth=116. '
                'Put quotes around one that holds a space or a <, as in "Heart girth=116".'
            )
        if name in values:
            raise InputError(f"{name} is given twice. For more than one animal, give a file.")
        values[name] = value
    return values


def _notes(found: "Prediction", *, one_animal: bool, with_range: bool) -> list[str]:
    from fieldcard.rule.digits import plain

    notes = []
    missed = len(found.table) - found.status.count("ok")
    if not found.verified:
        notes.append("This rule is unverified: do not dose by it. `fieldcard verify` checks a rule.")
    if (due := found.rule.wording and found.rule.wording.review_by) and due < date.today():
        notes.append(f"This card was due for review by {due}. Ask its maker for a current one.")
    if one_animal and found.likely and not missed:
        low, high = (plain(end[0]) for end in found.likely_range)
        notes.append(f"Likely range, for 9 in 10: {low} to {high} {found.rule.target.unit}".strip())
    if with_range and not found.likely:
        notes.append("There is no likely range, because this rule's accuracy has not been checked.")
    if missed:
        count = f"No estimate for {missed:,} of {len(found.table):,} rows; the status column says why."
        notes.append(f"No estimate: {found.status[0]}." if one_animal else count)
    return notes
