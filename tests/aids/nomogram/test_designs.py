"""Each chart is designed for its page: how closely it reads, and how it is labelled and lettered."""

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cache

import numpy as np
import pytest

from fieldcard import api
from fieldcard.aids.aid import Unsuitable, sweep_measures
from fieldcard.aids.nomogram import NOMOGRAM, POCKET_NOMOGRAM, SHEET_NOMOGRAM
from fieldcard.aids.nomogram.graduation import ChartGraduation
from fieldcard.aids.nomogram.straightedge import has_turn
from fieldcard.aids.registry import make_aid
from fieldcard.bundled import CARDS
from fieldcard.fit.published import build_formula_rule
from fieldcard.rule.digits import plain, significant
from fieldcard.spec import load_spec
from fieldcard.verify.aid_results import AidVerifier
from fieldcard.verify.gates.reading import ReadingTest
from fieldcard.verify.verification import read_verification
from tests.aids.made_up import random_rule, rule_of
from tests.paper.reader.counting import count_ticks

FITTED = ("donkeys", "donkeys-antibiotic", "cattle")
READY = (*FITTED, "goats", "sheep", "pigs", "horses", "zebu", "calves")
KINDS = (POCKET_NOMOGRAM, SHEET_NOMOGRAM, NOMOGRAM)


@cache
def ready_chart(card, kind, system="metric"):
    if card in FITTED:
        saved = api.read_rule(CARDS / card)
        result = read_verification(CARDS / card, saved).systems[system].aids[kind]
        assert result.passed
        rule = saved.rule(system)
        return make_aid(
            kind, result.design, replace(rule, exact=rule.printed)
        )  # a chart is of the rounded rule
    spec = load_spec(CARDS / card / "card.toml")
    rule = build_formula_rule(spec, system)
    return make_aid(kind, AidVerifier(rule, None, 10, 90, None)._choose_design(kind, ""), rule)


def list_scales(chart):
    if chart.kind == "rulers":
        return [scale for ruler in chart.all for scale in (ruler.given, ruler.found)]
    return [*chart.scales, *chart.carry, chart.result]


@pytest.mark.parametrize("system", ["metric", "imperial"])
@pytest.mark.parametrize("card", READY)
def test_the_worst_reading_of_a_ready_card(card, system):
    for kind, limit in zip(KINDS, (4.5, 3, 3), strict=True):
        chart = ready_chart(card, kind.id, system)
        assert ReadingTest(chart.rule, None).read(chart).worst <= limit, kind.id


@pytest.mark.parametrize("card", READY)
def test_a_ready_chart_ends_at_round_numbers(card):
    for kind in KINDS:
        chart = ready_chart(card, kind.id)
        for scale in [ruler.found for ruler in chart.all] if chart.kind == "rulers" else [chart.result]:
            assert all(end == round(end) or end == significant(end, 2) for end in scale.values[[0, -1]])


def test_the_goats_scale_of_7_48_to_91_6_kg_runs_from_7_5_to_95():
    assert ready_chart("goats", NOMOGRAM.id).result.values[[0, -1]].tolist() == [7.5, 95]


def test_the_donkeys_pocket_chart_counts_in_twos_and_is_used_in_the_order_of_its_letters():
    assert set(np.diff(ready_chart("donkeys", POCKET_NOMOGRAM.id).result.values)) == {2}
    for kind in KINDS:
        chart = ready_chart("donkeys", kind.id)
        assert (chart.order, chart.turns) == ((0, 1), [0, 1])


@pytest.mark.parametrize("formula", ["3 * a + b + c", "a + 3 * b + 2 * c", "a + b + 3 * c"])
def test_three_measures_are_joined_in_the_order_of_their_letters(formula):
    assert make_aid("nomogram", "straightedge-190x146-2", rule_of(formula, [(10, 50)] * 3)).order == (0, 1, 2)


@pytest.mark.parametrize("seed", range(200, 220))
def test_no_stretch_of_20_mm_lacks_a_label_on_the_tallest_page(seed):
    rule, charts = random_rule(seed), []
    for kind in KINDS:
        for make in (kind.preferred | kind.designs[0]).values():
            with suppress(Unsuitable):
                charts.append(make(rule))
    assert charts
    # At the peak of an effect that turns, there may be no further value to label.
    limit = 25 if any(map(has_turn, sweep_measures(rule))) else 20
    for chart in charts:
        for scale in list_scales(chart):
            widest = np.diff([tick.at for tick in scale.ticks if tick.labelled]).max()
            assert widest * chart.size.tallest / chart.size.length <= limit


@pytest.mark.parametrize("seed", range(150))
def test_any_scale_can_be_counted_and_marks_each_change_of_step(seed):
    draw = np.random.RandomState(seed)
    low, power, length = (
        10 ** draw.uniform(-2, 3),
        draw.choice([-1, 0, 0.5, 1, 2]),
        draw.choice([56, 104, 190]),
    )
    low, high = significant(low, 3), significant(low * (1.05 + 10 ** draw.uniform(-2, 3)), 3)
    spread = (lambda x: x**power) if power else np.log

    def place(x):
        return length * spread(x) / (spread(high) - spread(low))

    ticks = ChartGraduation(place, low, high, 3.7, reach=13).ticks()
    places, values = np.array([(tick.at, tick.value) for tick in ticks]).T
    assert (values[0], values[-1]) == (low, high)
    assert np.diff(places).min() >= 0.8 - 1e-6
    assert np.diff([tick.at for tick in ticks if tick.labelled]).min() >= 3.7 - 1e-6
    counted = count_ticks(places, [Decimal(plain(t.value)) if t.labelled else None for t in ticks])
    assert counted == pytest.approx(values)
    for before, tick, after in zip(ticks[1:], ticks[2:], ticks[3:-1], strict=False):
        if not (before.labelled and after.labelled):
            changes = after.value - tick.value != pytest.approx(tick.value - before.value)
            assert tick.changes_step == changes
            assert tick.labelled or not changes
