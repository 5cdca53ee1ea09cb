"""Neighbouring tick boxes with the same number become one, and no estimate changes."""

from dataclasses import replace

import numpy as np
import pytest

from fieldcard import api
from fieldcard.aids.sample_animals import sample_animals
from fieldcard.fit.procedure import merge_equal_boxes
from fieldcard.render.summary import write_equation
from fieldcard.rule import Adjustment, Animals, Group, Levels
from fieldcard.workflows.pack import stages
from tests.aids.steps.test_steps import rule_of
from tests.equations import linear, make_equation

NAMED = tuple(Group((level,)) for level in "abcd")
BANDS = tuple(Group((), low, high) for low, high in ((0, 2), (2, 5), (6, 8), (8, 9)))
SPEC = """
title = "Goat weight"
target = { column = "Weight", unit = "kg" }
measure = [{ column = "Girth", unit = "cm", range = [60, 90] }]
adjust = [{ column = "Score", groups = [[1.5, 2], [2.5], [3], [4]], values = [-2, -2, 0, 3] }]
model = { formula = "Girth - 40", citation = "A handbook" }
"""


def boxed(groups, effects):
    equation = make_equation("identity", 30, (linear(2),), effects=(effects,))
    return rule_of(equation, adjustments=(Adjustment("Kind", groups, 2),))


@pytest.mark.parametrize(
    ("groups", "effects", "merged", "baseline"),
    [
        (NAMED, (-6, -6, 0, -6), (Group(("a", "b")), *NAMED[2:]), 1),
        (NAMED, (0, 0, 0, 5), (Group(("a", "b", "c")), NAMED[3]), 0),
        (NAMED, (0, 0, 0, 0), NAMED, 2),
        (BANDS, (0, 0, 0, 5), (Group((), 0, 5), *BANDS[2:]), 1),
    ],
)
def test_only_neighbours_merge_and_every_estimate_stays(groups, effects, merged, baseline):
    before = boxed(groups, effects)
    after, animals = merge_equal_boxes(before, None), sample_animals(before, 40)
    assert after.adjustments == (Adjustment("Kind", merged, baseline),)
    np.testing.assert_array_equal(after.estimate(animals), before.estimate(animals))


def test_the_exact_effect_is_the_mean_over_the_training_animals():
    rule = boxed(NAMED, (-6, -6, 0, 5))
    rule = replace(rule, exact=replace(rule.exact, effects=((-6.4, -5.6, 0, 5.1),)))
    train = Animals({"x0": np.full(5, 5.0)}, {"Kind": Levels(tuple("abc"), np.array([0, 1, 1, 1, 2]))})
    assert merge_equal_boxes(rule, train).exact.effects[0] == pytest.approx((-5.8, 0, 5.1))


def test_a_new_rule_is_merged_and_a_saved_one_is_verified_as_it_is(tmp_path, monkeypatch):
    (card := tmp_path / "card.toml").write_text(SPEC)
    new = api.fit(card, out=tmp_path / "new").rule.rule()
    assert write_equation(new)[1] == "Score  1.5–2.5: −2,  3: 0,  4: +3"
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(stages, "merge_equal_boxes", lambda rule, train: rule)
        old = api.fit(card, out=tmp_path / "old").rule.rule()
    assert len(old.adjustments[0].groups) == 4
    for name, rule in (("new", new), ("old", old)):
        assert api.verify(card, out=tmp_path / name, only="card").rule.rule().code == rule.code
