"""The `validate` command."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fieldcard.cli.cures import word_problems
from fieldcard.cli.options import decimal_option, encoding_option, json_option, out_option, sheet_option
from fieldcard.cli.terminal import show, show_gates, show_table
from fieldcard.errors import Problem
from fieldcard.workflows.pack.options import CHOICES

if TYPE_CHECKING:
    from fieldcard.workflows.validate.programme import ProgrammeValidation
    from fieldcard.workflows.validate.validate import Validation

_RECALIBRATE = "Scale the rule to these animals: write a new card folder, and build it."


def _pairs(ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = {name.strip(): value.strip() for name, _, value in (text.partition("=") for text in given)}
    if len(pairs) < len(given) or not all((*pairs, *pairs.values())):
        raise click.BadParameter(f"write it as {parameter.metavar}, once for each name.")
    return pairs


_pair_option = partial(click.option, multiple=True, callback=_pairs)
_HERD_OPTIONS = (
    _pair_option("--column", metavar="NAME=HEADER", help="Your column for one of the rule's."),
    _pair_option("--unit", metavar="NAME=UNIT", help="The unit of a column of yours."),
    click.option("--not-recorded", multiple=True, metavar="NAME", help="Take this adjustment's baseline."),
    click.option("--keep", metavar="LIMITS", help="Which rows to use, as in '{ Girth = { min = 80 } }'."),
    sheet_option,
    encoding_option,
    decimal_option,
    click.option("--units", type=click.Choice(CHOICES["units"]), help="Which of the card's rules to try."),
    click.option("--tolerance", type=float, help="Percent. By default, the card's own."),
    click.option("--within", type=float, help="A tolerance in the card's own unit, in place of percent."),
    click.option("--share", type=float, help="Percent of animals that must be within the tolerance."),
)


def herd_options(command: Any) -> Any:
    """Add the options that say how to read a file of weighed animals, and how to judge a card on them."""
    for add_option in reversed(_HERD_OPTIONS):
        command = add_option(command)
    return command


@click.command()
@click.argument("rule", type=click.Path(path_type=Path))
@click.argument("data", type=click.Path(path_type=Path))
@herd_options
@click.option("--recalibrate", "folder", type=Path, metavar="DIR", help=_RECALIBRATE)
@click.option("--population", default="", help='With --recalibrate, such as "Made for donkeys in Morocco."')
@out_option("With --recalibrate, the new card gets a folder in here.")
@click.option("--pdf", type=Path, metavar="FILE", help="Write the verdict as a PDF too.")
@json_option
def command(
    rule: Path,
    data: Path,
    folder: Path | None,
    population: str,
    out: Path,
    pdf: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """See how RULE (a rule.json, its folder, or a bundled card) does on the weighed animals in DATA.

    RULE may also be a programme, whose species are all checked at once. Given a card's or a programme's own
    folder, it checks the last release.

    --column, --unit and --not-recorded are repeatable. Exit status 1 means that the card does not fit.
    """
    from fieldcard.api import recalibrate, validate
    from fieldcard.dataset.split import MIN_TEST_ROWS
    from fieldcard.output.validation import names_programme
    from fieldcard.rule.json_files import to_json
    from fieldcard.workflows.validate.validate import Validation

    if folder and pdf:
        raise click.UsageError("--recalibrate writes a report of its own, so it takes no --pdf.")
    if folder and names_programme(rule):
        raise click.UsageError(
            "--recalibrate scales one card. Name one species' folder in a release or the output."
        )
    if folder:
        started = time.perf_counter()
        outcome = recalibrate(rule, data, folder, population, out, **options)
        show([outcome], time.perf_counter() - started, as_json=as_json)
        raise SystemExit(outcome.error.exit_code if outcome.error else 0)
    if population:
        raise click.UsageError("--population names the animals of a new card, so it needs --recalibrate DIR.")
    found = validate(rule, data, pdf, **options)
    found = replace(found, verdict=word_sentences(found.verdict))
    if as_json:
        click.echo(to_json(found), nl=False)
    elif isinstance(found, Validation):
        _show(found)
        if not found.passed and found.score.rows >= MIN_TEST_ROWS:
            click.echo(
                'To scale the rule to these animals, add: --recalibrate DIR --population "Made for ..."'
            )
    else:
        _show_programme(found)
    if pdf and not as_json:
        click.echo(f"wrote {pdf}")
    raise SystemExit(int(not found.passed))


def word_sentences(sentences: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word_problems([each])[0] if isinstance(each, Problem) else each for each in sentences)


def show_sentences(sentences: tuple[str, ...], colour: str | None = None) -> None:
    click.secho(sentences[0], bold=True, fg=colour)
    click.echo("".join(f"  {sentence}\n" for sentence in sentences[1:]))


def _show(found: "Validation") -> None:
    from fieldcard.dataset.filters.row_filter import list_reasons

    show_sentences(found.verdict, "green" if found.passed else "red")
    show_gates(found.gates, f"{found.system} version {found.code}")
    rows = [
        (name, f"{aid.score.within} of {aid.score.rows}", "pass" if aid.passed else "FAIL")
        if aid.score
        else (name, "not tried: build the card again", "")
        for name, aid in found.aids.items()
    ]
    if rows:
        show_table(("aid", "within tolerance", ""), rows)
    columns = ", ".join(f'{name} is "{header}"' for name, header in found.columns.items())
    click.echo(f"  Columns: {columns}.")
    for line in (*list_reasons("with no estimate", found.outside), *list_reasons("left out", found.left_out)):
        click.echo(f"  {line}")


def _show_programme(found: "ProgrammeValidation") -> None:
    """Show each species in full, and then the summary, which stays on the screen."""
    from fieldcard.dataset.filters.row_filter import list_reasons

    for name, each in found.species.items():
        if each.records:
            click.secho(name, underline=True)
            if each.validation:
                _show(replace(each.validation, verdict=word_sentences(each.validation.verdict)))
            click.echo(each.reason and f"  {each.reason}\n")
    rows = [(name, each.code, str(each.records), each.answer) for name, each in found.species.items()]
    show_table(("species", "version", "records", ""), rows)
    show_sentences(
        (*found.verdict, *list_reasons("left out", found.left_out)), "green" if found.passed else "red"
    )
