"""Saved ids keep their meaning."""

import pytest

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.registry import AID_KINDS, make_aid, migrate_design_id
from tests.aids.made_up import rule_of


@pytest.mark.parametrize(
    ("kind", "saved", "design"),
    [
        ("pocket nomogram", "straightedge 56 × 90 mm", "straightedge-56x90"),
        ("nomogram", "rulers 216 × 146 mm, between steps", "rulers-216x146-between-steps"),
        ("table", "100 divisions", "100-divisions"),
        ("steps", "calculator", "calculator"),
    ],
)
def test_a_design_that_the_first_release_saved_is_found(kind, saved, design):
    assert migrate_design_id(saved) == migrate_design_id(design) == design
    assert design in AID_KINDS[kind].all_designs
    assert make_aid(kind, saved, rule_of("2 * a + b", [(90, 134), (68, 112)]))


@pytest.mark.parametrize(("kind", "design"), [("table", "7-divisions"), ("dial", "plain")])
def test_an_aid_that_cannot_be_made_is_unsuitable(kind, design):
    with pytest.raises(Unsuitable):
        make_aid(kind, design, rule_of("2 * a", [(90, 134)]))
