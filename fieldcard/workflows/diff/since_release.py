"""Say what has changed since the last release, and which of all the released versions to recall."""

from collections.abc import Iterator
from dataclasses import replace

from fieldcard.errors import InputError, Problem
from fieldcard.spec import Spec
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.workflows.diff.verdict import Difference, Recall, compare_cards
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.saved_cards import SavedCard
from fieldcard.workflows.pack.stages import fit_and_verify
from fieldcard.workflows.programme.species import collect_species, start_species
from fieldcard.workflows.releases import follow_renames, list_releases, read_release


def diff_since_release(spec: Spec | ProgrammeSpec, options: Options) -> Difference:
    """Compare the last release with the cards that a build would make now."""
    if not list_releases(spec.source.files):
        cause = "Nothing has been released yet, so there is nothing to compare with."
        raise InputError.of("no release", cause, "Release it when it is issued.")
    if isinstance(spec, Spec):
        fitted = {"": fit_and_verify(spec, options)}
    else:
        fitted = collect_species(start_species(spec, options, lambda job: job).items())
    cards = {
        name: SavedCard(each.saved, each.verification, spec.source.path) for name, each in fitted.items()
    }
    return compare_with_releases(spec, cards)


def compare_with_releases(spec: Spec | ProgrammeSpec, cards: dict[str, SavedCard]) -> Difference:
    files = spec.source.files
    releases = {name: follow_renames(read_release(files, name), cards) for name in list_releases(files)}
    last, released = [*releases.items()][-1]
    found = {name: compare_cards(released[name], card) for name, card in cards.items() if name in released}
    notes = [Problem("new species", f"{name} is new.") for name in cards if name not in released]
    notes += [Problem("species gone", f"{name} is gone.") for name in released if name not in cards]
    notes += dict.fromkeys(note for each in found.values() for note in each.notes)
    differences = tuple(replace(card, species=name) for name, each in found.items() for card in each.cards)
    recalls = {(each.species, each.code): each for each in reversed([*_list_recalls(releases, cards)])}
    outdated = any(each.replace for each in found.values()) or bool(released.keys() - cards.keys())
    return Difference(outdated, differences, tuple(notes), last, tuple(reversed(recalls.values())))


def _list_recalls(releases: dict[str, dict[str, SavedCard]], cards: dict[str, SavedCard]) -> Iterator[Recall]:
    for release, released in releases.items():
        for name, old in released.items():
            if name not in cards or compare_cards(old, cards[name]).cards[0].replace:
                yield Recall(name, old.card.rule().code, release)
