"""Keep a dated copy of what is issued beside its spec, and compare with it. No command changes a release."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any

from fieldcard.bundled import find_programme, find_spec
from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError
from fieldcard.output.atomic_write import write_to_disk
from fieldcard.output.manifest import read_manifest
from fieldcard.output.options import BuildOptions, Progress
from fieldcard.output.publish import lock_folder
from fieldcard.output.run import run
from fieldcard.spec import Spec, load_spec
from fieldcard.spec.programme.load import load_programme
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.workflows.diff.since_release import compare_with_releases, diff_since_release
from fieldcard.workflows.diff.verdict import Difference, Recall, compare_cards
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.saved_cards import SavedCard
from fieldcard.workflows.releases import FOLDER, SPEC_PREFIX, list_releases, read_release


@dataclass(frozen=True)
class Release:
    folder: Path
    is_new: bool  # if not, the last release holds these very files
    versions: dict[str, str]  # the code of each species' card; a single card has an empty name
    recall: tuple[Recall, ...]


def load_card_or_programme(card: str | Path) -> Spec | ProgrammeSpec:
    return load_programme(path) if (path := find_programme(card)) else load_spec(find_spec(card))


def diff(old: str | Path, new: str | Path | None = None, **options: Any) -> Difference:
    """Compare two saved rules. Given only a card or a programme, compare its last release with its spec."""
    if new is None:
        return diff_since_release(load_card_or_programme(old), Options.of(**options))
    return compare_cards(SavedCard.at(Path(old)), SavedCard.at(Path(new)))


def release(card: str | Path, *, track: Progress = lambda jobs, _: jobs, **options: Any) -> Release:
    """Build a card or a programme with no draft mark, and keep a copy of its files under releases/."""
    source = (spec := load_card_or_programme(card)).source
    if source.is_bundled:
        cause = f"{card} comes with fieldcard, so it has no folder of yours to keep a release in."
        raise InputError.of("bundled release", cause, "Start a copy of your own, and release that.")
    earlier = list_releases(source.files)
    for name in earlier:  # a damaged release must stop this one before anything is written
        read_release(source.files, name)
    (outcome,) = run("build", [card], BuildOptions.of(**options, is_release=True), track)
    if outcome.error:
        raise outcome.error
    assert outcome.folder
    with lock_folder(outcome.folder):
        files = _read_issued(outcome.folder) | {SPEC_PREFIX + source.path.name: source.text.encode()}
        home = source.path.resolve().parent / FOLDER
        is_new = not (earlier and _holds(home / earlier[-1], files))
        name = _keep(home, files, earlier) if is_new else earlier[-1]
    cards = read_release(source.files, name)
    versions = {species: each.card.rule().code for species, each in cards.items()}
    return Release(
        source.path.parent / FOLDER / name, is_new, versions, compare_with_releases(spec, cards).recall
    )


def _read_issued(folder: Path) -> dict[str, bytes]:
    """Read the files that the build wrote, but for the drafts of unfinished translations."""
    entries = (
        each for each in read_manifest(folder).entries.values() if not (each.settings and each.settings.draft)
    )
    return {path: (folder / path).read_bytes() for entry in entries for path in entry.files}


def _holds(folder: Path, files: Mapping[str, bytes]) -> bool:
    kept = CardFiles(folder=folder)
    return all(kept.has(path) and (folder / path).read_bytes() == content for path, content in files.items())


def _keep(home: Path, files: Mapping[str, bytes], earlier: list[str]) -> str:
    """Write a release aside, and then give it a name that sorts after every earlier one."""
    day = max([date.today().isoformat(), *(name[:10] for name in earlier)])
    number = max((int(name[11:] or 1) for name in earlier if name.startswith(day)), default=0)
    names = (f"{day}-{each}" if each > 1 else day for each in count(number + 1))
    name, scratch = next(each for each in names if not (home / each).exists()), home / ".writing"
    shutil.rmtree(scratch, ignore_errors=True)
    for path, content in files.items():
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        write_to_disk(scratch / path, content)
    scratch.rename(home / name)
    return name
