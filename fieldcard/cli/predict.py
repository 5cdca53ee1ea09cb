"""The `predict` command."""

import os.path
from pathlib import Path

import click

from fieldcard.cli.cures import word_problems
from fieldcard.cli.options import decimal_option, encoding_option, sheet_option
from fieldcard.errors import InputError


@click.command("predict")
@click.argument("rule", metavar="RULE.json", type=click.Path(path_type=Path))
@click.argument("animals", metavar="FILE | NAME=VALUE...", nargs=-1, required=True)
@click.option("--units", type=click.Choice(["metric", "imperial"]), help="Which of the card's rules to use.")
@click.option("--rank", is_flag=True, help="Sort by difference, with the furthest below expected first.")
@click.option("--range", "with_range", is_flag=True, help="Add the likely range, as low and high.")
@sheet_option
@encoding_option
@decimal_option
@click.option("--json", "as_json", is_flag=True, help="Write JSON in place of CSV.")
def command(
    rule: Path, animals: tuple[str, ...], rank: bool, with_range: bool, as_json: bool, **options: str | None
) -> None:
    """Estimate for each row of a file, or for one animal.

    \b
    fieldcard predict output/donkeys/rule.json herd.xlsx
    fieldcard predict output/donkeys/rule.json Girth=116 Length=96 BCS=3 Age=7
    """
    from fieldcard.workflows.predict.output import write_csv, write_json
    from fieldcard.workflows.predict.prediction import predict

    given = _parse_animals(animals)
    found = predict(rule, given, **options)
    columns, order = found.columns(with_range=with_range), found.ranking() if rank else None
    about: dict[str, object]
    about = {"code": found.rule.code, "unit": found.rule.target.unit, "verified": found.verified}
    if as_json and (chart := found.rule.doses):
        about |= {"dose_units": {drug.name: drug.unit for drug in chart.drugs}, "drugs": found.drug_facts}
    # Bytes, so that the output is UTF-8 whatever the terminal's encoding is.
    for chunk in write_json(about, columns, order) if as_json else write_csv(columns, order):
        click.echo(chunk, nl=False)
    for note in word_problems(found.list_notes(one_animal=isinstance(given, dict), with_range=with_range)):
        click.echo(note, err=True)


def _parse_animals(arguments: tuple[str, ...]) -> Path | dict[str, str]:
    if len(arguments) == 1 and ("=" not in arguments[0] or os.path.isfile(arguments[0])):  # noqa: PTH113
        return Path(arguments[0])
    values: dict[str, str] = {}
    for argument in arguments:
        name, equals, value = argument.encode(errors="replace").decode().partition("=")
        if not (name and equals):
            cure = 'Give one file, or values such as Girth=116. Quote a space or <, as in "Age=<2".'
            raise InputError.of("not a value", f'"{argument}" is not NAME=VALUE.', cure)
        if name in values:
            raise InputError.of("value twice", f"{name} is given twice.", "For several animals, give a file.")
        values[name] = value
    return values
