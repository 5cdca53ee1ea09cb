"""Build cards again whenever one of their inputs is saved."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fieldcard.bundled import find_spec
from fieldcard.errors import FieldcardError
from fieldcard.spec import load_spec
from fieldcard.workflows.build.card_build import study_inputs, translation_inputs
from fieldcard.workflows.build.options import Options
from fieldcard.workflows.build.outcome import Outcome
from fieldcard.workflows.build.output.stamp import read_state
from fieldcard.workflows.build.run import list_default_cards

INTERVAL = 0.2  # seconds


def watch(cards: Sequence[str], options: Options, build: Callable[[], list[Outcome]]) -> Iterator[None]:
    """Build now and after each change, and yield after each build.

    It looks at paths, so it sees an editor that saves by renaming.
    """
    paths = [find_spec(card) for card in cards or list_default_cards()]
    read: set[str] = set()
    with suppress(KeyboardInterrupt):
        while True:
            watched = {*map(str, paths), *read}
            for path in paths:
                with suppress(FieldcardError):  # the build will report it; the spec itself is still watched
                    spec = load_spec(path)
                    watched |= {*study_inputs(spec, options), *translation_inputs(spec)}
            started, built = time.time(), _states(watched)
            read = {path for outcome in build() for path in outcome.inputs}
            # Only the build can tell which files its pages read, and one may have been saved meanwhile.
            built |= {
                path: "" if _saved_since(path, started) else read_state([path]) for path in read - watched
            }
            yield
            seen = built
            # Changed, and then still for a moment: a save can take several steps.
            while (now := _states({*built})) == built or now != seen:
                seen = now
                time.sleep(INTERVAL)


def _states(paths: set[str]) -> dict[str, str]:
    return {path: read_state([path]) for path in paths}


def _saved_since(path: str, moment: float) -> bool:
    try:
        return Path(path).stat().st_mtime >= moment
    except (OSError, ValueError):
        return False
