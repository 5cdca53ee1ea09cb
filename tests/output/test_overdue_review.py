"""A build says when the day of a card's review has passed."""

import pytest

from fieldcard import api
from tests.herd import write_card


@pytest.mark.parametrize(("day", "overdue"), [("2001-02-03", True), ("2999-02-03", False)])
def test_a_first_and_an_unchanged_build_note_an_overdue_review(tmp_path, day, overdue):
    spec = write_card(tmp_path) / "card.toml"
    text = spec.read_text()
    if "[card]" not in text:
        text += "\n[card]\n"
    spec.write_text(text.replace("[card]", f"[card]\nreview_by = {day}"))
    first, unchanged = (api.build(spec, out=tmp_path / "out", only="nomogram") for _ in range(2))
    assert first.written and not unchanged.written
    for outcome in (first, unchanged):
        assert sum(f"due for review by {day}" in note for note in outcome.notes) == overdue
