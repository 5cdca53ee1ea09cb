"""Wait for a card's inputs to be saved."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from fieldcard.bundled import find_spec
from fieldcard.errors import FieldcardError
from fieldcard.output.stamp import state
from fieldcard.pipeline.card import page_inputs, study_inputs
from fieldcard.pipeline.options import Options
from fieldcard.pipeline.run import default_cards
from fieldcard.spec import load_spec

INTERVAL = 0.2  # seconds


def saves(cards: Sequence[str], options: Options) -> Iterator[None]:
    """Yields now, and after each change. It looks at paths, so it sees an editor that saves by renaming."""
    paths = [find_spec(card) for card in cards or default_cards()]
    with suppress(KeyboardInterrupt):
        while True:
            watched = list(map(str, paths))
            for path in paths:
                with suppress(FieldcardError):  # the build will report it; the spec itself is still watched
                    spec = load_spec(path)
                    watched += [*study_inputs(spec, options), *page_inputs(spec)]
            built = seen = state(watched)
            yield
            # Changed, and then still for a moment: a save can take several steps.
            while (now := state(watched)) == built or now != seen:
                seen = now
                time.sleep(INTERVAL)
