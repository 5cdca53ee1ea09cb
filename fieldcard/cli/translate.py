"""The `translate` command."""

import json
from pathlib import Path
from typing import Any

import click

from fieldcard.cli.options import json_option, out_option, workers_option
from fieldcard.shell_quoting import quote_argument
from fieldcard.workflows.pack.options import CHOICES

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("card")
@click.option("--lang", "codes", required=True, multiple=True, metavar="CODE", help="Such as so, or pt-BR.")
@click.option("--export", "sheet_out", type=_FILE, help="Also write the text to this .xlsx spreadsheet.")
@click.option("--import", "sheet_in", type=_FILE, help="Take the translations in this spreadsheet.")
@click.option("--reviewed-by", metavar="NAME", help="Record who has checked the text as it now stands.")
@click.option("--form", is_flag=True, help="Also list the sentences of the recording form.")
@click.option("--exports", is_flag=True, help="Also list those of the phone page, workbook and XLSForm.")
@click.option("--data", type=_FILE, help="A data file, in place of the spec's.")
@click.option("--units", type=click.Choice(CHOICES["units"]), help="Also cover this system of units.")
@out_option("Where the card was built. It is only read, and only if the data are not here.")
@workers_option
@json_option
def command(card: str, codes: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Write or update CODE.po, which holds every text that CARD, or a programme, prints. Work in it is kept.

    The file goes beside the spec, or in the current folder for a bundled card. Fill it in with Poedit or
    Weblate, or through a spreadsheet.
    """
    from fieldcard.output.translation import translate

    if len(codes) > 1:
        raise click.UsageError("Give one --lang at a time.")
    done = translate(card, codes[0], **given)
    lines = [f"wrote {path}" for path in done.written] or [f"{done.file} is up to date."]
    made = f", {done.model_made} of them by a model" if done.model_made else ""
    lines += [f"{done.entries - done.untranslated} of {done.entries} texts are translated{made}."]
    if like := done.numbers_like:
        lines.append(f'Numbers are written as in "{like}". X-Numbers-Like in the file sets this.')
    lines += done.problems
    if done.review_void:
        lines.append("The text has changed since it was reviewed, so that review is void.")
    if done.untranslated or done.problems:
        lines.append("Finish the file in Poedit, or in a spreadsheet with --export and --import.")
    elif done.reviewed_by:
        lines.append(f"Reviewed by {done.reviewed_by}.")
    else:
        lines.append("Cards say that it is not reviewed until you record who checked it, with --reviewed-by.")
    lines.append(f"Then print it: fieldcard build {quote_argument(card)} --lang {done.language}")
    click.echo(json.dumps(vars(done), default=str) if as_json else "\n".join(lines))
