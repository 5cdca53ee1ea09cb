"""The `diff` and `release` commands."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fieldcard.cli.options import data_option, json_option, lang_option, out_option, workers_option
from fieldcard.cli.terminal import show_table

if TYPE_CHECKING:
    from fieldcard.workflows.diff.largest_change import LargestChange
    from fieldcard.workflows.diff.verdict import Recall


@click.command()
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path), required=False)
@data_option
@json_option
def command(old: Path, new: Path | None, data: Path | None, as_json: bool) -> None:
    """Say whether the cards of OLD need replacing by those of NEW, and what changed.

    Each is a rule.json, or the folder that holds one. The exit status is 0 either way.

    Given only a card or a programme, it lists the changes since the last release, and the versions to recall.
    """
    from fieldcard.dataset.reading.table import clip_text
    from fieldcard.output.release import diff
    from fieldcard.rule.json_files import to_json

    found = diff(old, new, data=data)
    if as_json:
        click.echo(to_json(found), nl=False)
        return
    if found.release:
        click.echo(f"Compared with the release of {found.release}.")
    for card in found.cards:
        click.secho(f"{card.species}: " * bool(card.species) + card.verdict, bold=True)
        if card.changes:
            click.echo(f"  {_in_words(card.largest)}\n")
            short = [c for c in card.changes if (clip_text(c.old), clip_text(c.new)) == (c.old, c.new)]
            if short:
                show_table(("changed", "old", "new"), [(c.what, c.old, c.new) for c in short])
            for change in (c for c in card.changes if c not in short):
                click.echo(f"  {change.what}\n    old: {change.old!r}\n    new: {change.new!r}\n")
    for note in found.notes:
        click.echo(note)
    if found.release:
        _show_recall(found.recall)


@click.command()
@click.argument("card", default=".")
@out_option("The card is built in a folder in here first.")
@lang_option
@data_option
@workers_option
@json_option
def release(card: str, as_json: bool, **options: Any) -> None:
    """Build a card or a programme, and keep a dated copy in releases/ beside its spec.

    From then on, a build whose doses differ is marked as a draft, until it is released in turn.
    """
    from fieldcard.output.release import release
    from fieldcard.rule.json_files import to_json

    made = release(card, **options)
    if as_json:
        click.echo(to_json(made), nl=False)
        return
    click.secho(
        f"Released in {made.folder}" if made.is_new else f"{made.folder} holds this already.", bold=True
    )
    for species, code in made.versions.items():
        click.echo(f"  {species}{' ' * bool(species)}version {code}")
    _show_recall(made.recall)


def _show_recall(recall: "Sequence[Recall]") -> None:
    click.secho("Recall these versions:" if recall else "No version needs to be recalled.", bold=bool(recall))
    for each in recall:
        click.echo(f"  {each.species}{' ' * bool(each.species)}{each.code}, released {each.release}")


def _in_words(largest: "LargestChange | None") -> str:
    from fieldcard.rule.digits import plain, significant

    if not largest:
        return "No animal gets an estimate from both, so estimates cannot be compared."
    if not largest.change:
        return "No estimate changes where both cards are valid."
    change, old, new = (plain(significant(value, 4)) for value in (largest.change, largest.old, largest.new))
    amount = f"{'+' * (largest.change > 0)}{change} {largest.unit}".strip()
    share = f" ({100 * largest.change / abs(largest.old):+.1f}%)" if largest.old else ""
    place = ", ".join(f"{name} {value}" for name, value in largest.at.items())
    return f"Largest change where both are valid: {amount}{share}, from {old} to {new}, at {place}."
