"""Every aid of a dosing card leads an animal to the band that the calculator steps give."""

from dataclasses import replace
from itertools import product
from random import Random

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from fieldcard.aids.pictures import suits_pictures
from fieldcard.aids.registry import make_aid
from fieldcard.aids.sample_animals import make_example
from fieldcard.aids.steps.steps import Steps
from fieldcard.render.tape.geometry import Geometry
from fieldcard.rule import Animals, Levels
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.verify.aid_results import AidVerifier
from fieldcard.verify.gates.same_band import apply_same_band_gate, find_band_margin
from tests.aids.made_up import animals, rule_of
from tests.paper.random_cards import adjustment

ADDED = [{"thin": -6.5, "usual": 0, "fat": 7}, {"young": -9, "old": 0}, {"jenny": 0, "jack": 2.25}]
FACTORS = [{"thin": 0.93, "usual": 1, "fat": 1.07}, {"young": 0.91, "old": 1}, {"jenny": 1, "jack": 1.035}]


def with_bands(rule, ratio=1.15):
    """Give the rule bands with whole edges, which stop short of its heaviest animals."""
    estimates = rule.estimate(list_animals(rule, 1))
    edges = [float(int(estimates.min()))]
    while edges[-1] < 0.85 * estimates.max():
        edges.append(float(int(edges[-1] * ratio)))
    return replace(rule, doses=DoseChart(tuple(edges), 1, ()))


def list_animals(rule, parts):
    """Make an animal for every way to tick the boxes, at this many values to each step."""
    values = [np.linspace(m.low, m.high, round((m.high - m.low) / m.step * parts) + 1) for m in rule.measures]
    boxes = [range(len(each.groups)) for each in rule.adjustments]
    columns = np.array(list(product(*values, *boxes))).round(9).T
    levels = {
        each.column: Levels(tuple(group.sample for group in each.groups), codes.astype(int))
        for each, codes in zip(rule.adjustments, columns[len(values) :], strict=True)
    }
    return Animals(dict(zip(rule.ranges, columns, strict=False)), levels)


def dosing_rule(seed, measures):
    random, (unit, size) = Random(seed), [("cm", 1), ("in", 2.5)][seed % 2]
    slope, multiplies = round(size * random.uniform(2, 3), 2), seed // 2 % 2
    shapes = [f"{slope} * a - 95", f"a^2 * {slope * size} / 190", f"480 - {slope} * a"]
    formula = shapes[seed % 3] + f" + {round(size * random.uniform(0.5, 1), 2)} * b" * (measures - 1)
    boxes = "".join(map(adjustment, "XYZ", (FACTORS if multiplies else ADDED)[: seed // 4]))
    ranges = [(90 / size, 130 / size), (70 / size, 100 / size)][:measures]
    more = f'adjust = "{"multiply" if multiplies else "add"}"\n{boxes}'
    return with_bands(rule_of(formula, ranges, units=[unit] * 2, more=more))


def verify(rule, name):
    return AidVerifier(rule, None, 15, 90, None).result(name)


def find_bands(aid, rule, herd):
    return rule.doses.find_bands(aid.read(herd)).tolist()


@pytest.fixture(autouse=True)
def short_search_for_the_worst_reading(monkeypatch):
    monkeypatch.setattr("fieldcard.verify.aid_results.TRIED_FOR_PRINT", 3000)


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.parametrize(("measures", "parts"), [(1, 10), (2, 1)])
def test_a_table_and_the_pictures_give_the_band_of_the_steps(seed, measures, parts):
    rule = dosing_rule(seed, measures)
    herd = list_animals(rule, parts)
    for name in ("table", "pictures")[: 1 + suits_pictures(rule)]:
        result = verify(rule, name)
        assert result.passed, result.reason
        aid = make_aid(name, result.design, rule)
        assert find_bands(aid, rule, herd) == find_bands(Steps.of(rule), rule, herd)
        assert apply_same_band_gate(name, result.design, rule).passed


def test_a_cell_is_not_rounded_up_into_the_next_band():
    rule = replace(
        rule_of("4.55 * a - 409", [(128, 175)], units=["cm"]), doses=DoseChart((170, 219, 400), 1, ())
    )
    table = make_aid("table", verify(rule, "table").design, rule)
    # The steps give 218.9, 219.355 and 223.45.
    assert table.read(animals([138, 138.1, 138.9, 139])).tolist() == [218, 219, 219, 223]


def test_the_gate_fails_a_table_that_rounds_to_the_nearest():
    rule = dosing_rule(0, 1)
    assert not apply_same_band_gate("table", "56-lines", rule).passed


@pytest.mark.parametrize(
    ("formula", "ranges", "reason"),
    [("a + b + c", [(40, 90)] * 3, "three measures or more"), ("a + b", [(50, 250)] * 2, "14,000 cells")],
)
def test_a_table_that_cannot_hold_every_mark_is_left_out(formula, ranges, reason):
    rule = rule_of(formula, ranges, units=["cm"] * 3)
    assert verify(rule, "table").passed
    result = verify(replace(rule, doses=DoseChart((100, 200, 300), 1, ())), "table")
    assert not result.passed and reason in result.reason


@pytest.mark.parametrize("seed", range(12))
def test_the_bands_on_a_tape_change_where_those_of_the_steps_do(seed):
    rule = dosing_rule(seed, 1)
    result = verify(rule, "tape")
    assert result.passed, result.reason
    tape, herd = make_aid("tape", result.design, rule), list_animals(rule, 37)
    assert tape.plan.summed or apply_same_band_gate("tape", result.design, rule).passed
    geometry, groups = Geometry(tape), rule.groups(herd)
    assert geometry.has_bands != bool(tape.plan.summed)
    at = herd.measures["a"] * (25.4 if seed % 2 else 10)
    if tape.plan.started is not None:
        at = at + np.array(tape.starts)[groups[tape.plan.started]]
    true = np.array(find_bands(Steps.of(rule), rule, herd))
    for lane, runs in zip(tape.lanes, geometry.bands, strict=True):
        in_lane = np.ones(len(herd), bool)
        for index, boxes in zip(tape.plan.laned, lane.boxes, strict=True):
            in_lane &= np.isin(groups[index], boxes)
        for run in runs:
            assert (true[in_lane & (at > run.start + 0.001) & (at < run.stop - 0.001)] == run.band).all()


@pytest.mark.parametrize("seed", [0, 5, 7, 10, 13])
@pytest.mark.parametrize("name", ["nomogram", "pocket nomogram", "table"])
def test_beyond_its_stated_margin_an_aid_gives_the_band_of_the_steps(seed, name):
    rule = dosing_rule(seed, 2)
    aid, herd = make_aid(name, verify(rule, name).design, rule), list_animals(rule, 3)
    found, margin = aid.read(herd), find_band_margin(aid, rule)
    clear = np.abs(found[:, None] / np.array(rule.doses.edges) - 1).min(axis=1) > margin / 100
    same = np.equal(find_bands(aid, rule, herd), find_bands(Steps.of(rule), rule, herd))
    assert same[clear].all() and not same.all()
    assert margin <= 4
    example = make_example(rule)
    assert find_bands(aid, rule, example) == find_bands(Steps.of(rule), rule, example)


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 6, 7])
@pytest.mark.parametrize("name", ["nomogram", "pocket nomogram"])
def test_a_chart_has_each_edge_where_its_equation_does(seed, name):
    rule = dosing_rule(seed, 2)
    chart = make_aid(name, verify(rule, name).design, rule)
    values, at = np.array([tick[:2] for tick in chart.result.ticks]).T
    edges = [edge for edge in rule.doses.edges if values[0] < edge < values[-1]]
    # An edge is drawn in proportion between two ticks, and a spline through all the ticks follows the curve.
    assert np.abs(np.interp(edges, values, at) - CubicSpline(values, at)(edges)).max() < 0.02
