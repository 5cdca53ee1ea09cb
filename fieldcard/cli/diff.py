"""The `diff` command."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fieldcard.cli.options import json_option
from fieldcard.cli.terminal import show_table

if TYPE_CHECKING:
    from fieldcard.workflows.diff.largest_change import LargestChange


@click.command()
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
@json_option
def command(old: Path, new: Path, as_json: bool) -> None:
    """Say whether the cards of OLD need replacing by those of NEW, and what changed.

    Each is a rule.json, or the folder that holds one. The exit status is 0 either way.
    """
    from fieldcard.dataset.reading.table import clip_text
    from fieldcard.rule.json_files import to_json
    from fieldcard.workflows.diff.verdict import diff

    found = diff(old, new)
    if as_json:
        click.echo(to_json(found), nl=False)
        return
    for card in found.cards:
        click.secho(card.verdict, bold=True)
        if card.changes:
            click.echo(f"  {_in_words(card.largest)}\n")
            short = [c for c in card.changes if (clip_text(c.old), clip_text(c.new)) == (c.old, c.new)]
            if short:
                show_table(("changed", "old", "new"), [(c.what, c.old, c.new) for c in short])
            for change in (c for c in card.changes if c not in short):
                click.echo(f"  {change.what}\n    old: {change.old!r}\n    new: {change.new!r}\n")
    for note in found.notes:
        click.echo(note)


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
