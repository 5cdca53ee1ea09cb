"""The advice for a formula whose pocket chart or table cannot be read finely enough."""

import re
from unittest.mock import patch

import pytest

from fieldcard import api
from fieldcard.cli.cures import word_problems
from fieldcard.verify import aids_and_doses
from tests.paper.random_cards import card


def _verify(folder, text, aid="pocket nomogram"):
    folder.mkdir()
    (folder / "card.toml").write_text(text, encoding="utf-8")
    api.fit(folder, out=folder / "out")
    kinds = {kind: aids_and_doses.AID_KINDS[kind] for kind in ("steps", aid)}
    with patch.object(aids_and_doses, "AID_KINDS", kinds):
        outcome = api.verify(folder, out=folder / "out")
    return outcome.verification.systems[outcome.rule.system].aids, " ".join(word_problems(outcome.notes))


@pytest.mark.parametrize(
    ("formula", "ranges", "options", "kept"),
    [
        ("(a - 4)^2 * b / 16", [(6, 40), (6, 20)], {}, [(10, 40), (6, 20)]),
        (
            "a^2 * b / 9000",
            [(10, 300), (10, 200)],
            {"units": ["cm", "cm"], "more": '[card]\nunits = ["imperial"]\n'},
            [(60, 300), (40, 200)],
        ),
    ],
)
def test_the_ranges_that_the_note_gives_get_a_pocket_chart(tmp_path, formula, ranges, options, kept):
    aids, notes = _verify(tmp_path / "wide", card(formula, ranges, **options))
    assert not aids["pocket nomogram"].passed
    given = re.findall(r'`range = \[(\S+), (\S+)]` under the \[\[measure]] "(.)"', notes)
    changed = dict(zip("ab", ranges, strict=True)) | {name: (low, high) for low, high, name in given}
    for (low, high), (least, most), needed in zip(changed.values(), ranges, kept, strict=True):
        assert least <= float(low) <= needed[0] and needed[1] <= float(high) <= most
    aids, notes = _verify(tmp_path / "narrow", card(formula, list(changed.values()), **options))
    assert aids["pocket nomogram"].passed
    assert "left out" not in notes


def test_the_note_says_why_a_formula_has_no_table(tmp_path):
    aids, notes = _verify(tmp_path / "card", card("(a*b + b*c + a*c + a^2)^2", [(1, 50)] * 3), "table")
    assert not aids["table"].passed
    assert "every combination of the measures needs a cell" in notes
