from dataclasses import replace

import numpy as np
import pytest

from fieldcard.dataset.filters.rare_levels import leave_out_rare_levels
from fieldcard.errors import InputError
from fieldcard.fit.procedure import fit_rule
from tests.fit.herds import BOOK, dataset_of, donkeys, herd, spec_of


def study(kinds, rare, *, size=300, effect=0.85, **adjust):
    """The first rows have the rare levels, and are lighter."""
    data = herd(size)
    data["kind"] = np.array([*rare, *np.resize(kinds, size - len(rare))])
    data["weight"][: len(rare)] *= effect
    spec = spec_of("weight", ["girth", "length"], [{"column": "kind"} | adjust])
    if adjust.get("optional"):
        spec = spec.model_copy(update={"adjust": (spec.adjust[0].model_copy(update={"optional": True}),)})
    return spec, dataset_of(spec, data)


@pytest.mark.parametrize(
    ("kinds", "rare", "adjust"),
    [
        (["Adult", "Young"], ["Emaciated"] * 2, {}),
        (["Adult"], ["Emaciated"] * 4, {}),
        (["Adult", "Young"], ["Emaciated"] * 2, {"baseline": "Emaciated"}),
        ([2, 3, 4], [1, 5, 5], {}),
        ([2, 3, 4], [1], {"groups": [[1], [2], [3, 4]], "baseline": 1}),
        ([2, 3, 4], [1], {"groups": [[1], [2, 3, 4]]}),
        (range(3, 15), [0.5, 28, 30], {"unit": "years"}),
    ],
)
def test_a_rare_level_is_counted_out_and_gets_no_estimate(kinds, rare, adjust):
    spec, rows = study(list(kinds), rare, **adjust)
    kept = leave_out_rare_levels(spec, rows)
    assert [out.rows for out in kept.left_out] == [tuple(range(2, 2 + len(rare)))]
    groups = fit_rule(spec, kept)[0].groups(rows.animals)[0]
    assert np.flatnonzero(groups < 0).tolist() == list(range(len(rare)))


def test_animals_are_counted_and_not_rows():
    spec, rows = study(["Adult", "Young"], ["Emaciated"] * 8)
    assert len(leave_out_rare_levels(spec, rows)) == 300
    assert len(leave_out_rare_levels(spec, replace(rows, individuals=np.arange(300) // 4))) == 292


def test_a_small_herd_keeps_a_level_of_three_and_the_inside_of_a_scale():
    spec, rows = study([2, 3, 4], [2.5, 5, 5, 5], size=18)
    assert len(leave_out_rare_levels(spec, rows)) == 18


def test_an_optional_adjustment_with_no_effect_costs_no_rows():
    spec, rows = study(["a", "b"], ["c"] * 2, effect=1, optional=True)
    assert len(leave_out_rare_levels(spec, rows)) == 300
    spec, rows = study(["a", "b"], ["c"] * 2, effect=0.6, optional=True)
    assert len(leave_out_rare_levels(spec, rows)) == 298


def test_many_farms_with_few_animals_each():
    farms = [f"farm {number}" for number in range(100)]
    with pytest.raises(InputError, match="Join its levels with `groups`"):
        leave_out_rare_levels(*study(farms, []))
    spec, rows = study(farms, [], optional=True)
    assert len(leave_out_rare_levels(spec, rows)) == 300
    assert not fit_rule(spec, rows)[0].adjustments


def test_a_sample_of_a_large_table_loses_no_level():
    spec, rows = study(["a", "b"], np.repeat(list("cdefgh"), 2), size=60_000, effect=1)
    assert (fit_rule(spec, rows)[0].groups(rows.animals)[0] >= 0).all()


def test_the_donkeys_keep_every_row(data_dir):
    spec = spec_of("Weight", ["Girth", "Length"], BOOK)
    assert len(leave_out_rare_levels(spec, dataset_of(spec, donkeys(data_dir)))) == 541


def test_names_never_change_the_fit():
    plain, named = (study(range(1, 20), [], names=names) for names in ({}, {"1": "Yearling"}))
    assert fit_rule(*plain) == fit_rule(*named)
