"""Dose tables: their bands by plain arithmetic, and the doses that animals really get."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise
from random import Random

import numpy as np
import pytest
from fieldcard.aids.doses.bands import find_safe_tables

from fieldcard import api
from fieldcard.aids.doses.dosing import Dosing, read_volumes
from fieldcard.aids.registry import make_aid
from fieldcard.aids.sample_animals import sample_animals
from fieldcard.errors import InputError, VerificationError
from fieldcard.spec import load_spec
from fieldcard.spec.dose import DoseSpec
from fieldcard.verify.aid_results import AidVerifier
from fieldcard.verify.gates.doses import find_verified_table
from tests.herd import DOSE, SPEC, write_card

KG = {"kg": 1, "lb": 0.45359237, "g": 0.001}


def dosing(lightest, heaviest, side=None, unit="kg", **drug):
    usual = {"drug": "Fictazine", "mg_per_kg": 2.0, "mg_per_ml": 20.0, "route": "IV", "syringe_step": 0.1}
    return Dosing(DoseSpec(**usual | drug, approved_by="Nobody"), side, KG[unit], lightest, heaviest)


def random_dosing(seed, ranged):
    random = Random(seed)
    unit, dose = random.choice(list(KG)), random.choice([0.2, 1.125, 2.0, 7.5, 20.0])
    light = random.uniform(2, 150)
    heavy, step = light * random.uniform(1.5, 12), random.choice([0.05, 0.1, 0.25, 1.0])
    drug = {"mg_per_kg": dose, "syringe_step": step, "mg_per_ml": light * dose / step / random.uniform(4, 40)}
    if random.random() < 0.4:
        drug["max_mg"] = dose * random.uniform(1.3 * light, 1.2 * heavy)
    if ranged:
        drug["safe_range"] = dose * random.choice([0.5, 0.8, 0.93, 1]), dose * random.choice([1.1, 1.3, 2.5])
    return dosing(light / KG[unit], heavy / KG[unit], random.choice(["low", "high", None]), unit, **drug)


def check_rows(case, table):
    """Check what holds for every table, and return the mg and both end weights in kg of each row."""
    drug, last = case.drug, table.rows[-1][1]
    assert table.edges[0] <= case.lightest
    assert table.ends_at_maximum or last + table.resolution > case.heaviest
    assert all(a < b for a, b in pairwise(table.volumes)) and table.volumes[0] > 0
    for first, end, ml in table.rows:
        assert first <= end and Fraction(str(ml)) % Fraction(str(drug.syringe_step)) == 0
        assert ml * drug.mg_per_ml <= (drug.max_mg or np.inf) * (1 + 1e-9)
        between = min(end + 0.9 * table.resolution, last)
        assert read_volumes(table, np.array([first, end, between])).tolist() == [ml] * 3
    assert np.isnan(read_volumes(table, np.array([0.999 * table.edges[0], 1.001 * last, np.nan]))).all()
    room = (drug.max_mg or np.inf) / drug.mg_per_ml - table.volumes[-1]
    assert table.last_is_maximum == (room < drug.syringe_step)
    ends = pairwise(edge * case.kg for edge in table.edges)
    return [(ml * drug.mg_per_ml, *pair) for ml, pair in zip(table.volumes, ends, strict=True)]


def test_both_ends_of_every_band_are_within_the_safe_range():
    made = 0
    for seed in range(60):
        case = random_dosing(seed, ranged=True)
        (low, high), mark = case.drug.safe_range, case.drug.syringe_step * case.drug.mg_per_ml
        tables = [table for _, (table, _) in zip(range(2), find_safe_tables(case), strict=False)]
        made += bool(tables)
        # With no table, the marks must be too coarse to leave the lightest animals much choice.
        assert tables or (high - low) * case.lightest * case.kg < 1.1 * mark, seed
        for table in tables:
            for mg, light, heavy in check_rows(case, table):
                assert low - 1e-9 <= mg / heavy and mg / light <= high + 1e-9, seed
    assert made > 45


def test_without_a_range_a_row_strays_only_by_its_band_and_one_mark():
    for seed in range(200):
        case = random_dosing(seed, ranged=False)
        table, dose, mark = (
            case.fine_table(),
            case.drug.mg_per_kg,
            case.drug.syringe_step * case.drug.mg_per_ml,
        )
        rows = check_rows(case, table)
        for mg, light, heavy in rows:
            held_down = table.last_is_maximum and mg == rows[-1][0]
            assert mg <= dose * heavy + mark and (held_down or mg >= dose * light - mark), seed
            assert case.side != "low" or mg <= dose * light * (1 + 1e-9), seed
            assert case.side != "high" or mg >= dose * heavy * (1 - 1e-9), seed


@pytest.mark.parametrize(("side", "limits"), [("low", (1.2, 2)), ("high", (2, 3.2)), (None, (1.2, 3.2))])
def test_a_safe_range_gives_the_fewest_bands_on_the_safe_side(side, limits):
    table, _ = next(find_safe_tables(dosing(20, 79, side, safe_range=(1.2, 3.2))))

    def volumes(light, heavy):
        return [n / 10 for n in range(200) if limits[0] * heavy <= 2 * n <= limits[1] * light]

    for count in range(4):
        choices = combinations(range(25, 80, 5), count)
        if any(all(volumes(*band) for band in pairwise([20, *inner, 80])) for inner in choices):
            break
    assert len(table.volumes) <= count + 1
    for (light, heavy), ml in zip(pairwise(table.edges), table.volumes, strict=True):
        assert ml == min(volumes(light, heavy), key=lambda each: abs(each - (light + heavy) / 20))


def test_a_drug_that_must_err_high_ends_at_its_maximum():
    table = dosing(
        65, 290, "high", mg_per_kg=20.0, mg_per_ml=200.0, syringe_step=0.5, max_mg=2000.0
    ).fine_table()
    assert table.rows[-1] == (95, 99, 10) and table.ends_at_maximum and table.last_is_maximum


def verify(tmp_path, extra="", dose=DOSE, spec=SPEC):
    card = write_card(tmp_path, dose + extra, spec)
    outcome = api.build(card, out=tmp_path / "out", only="card")
    return card, outcome, outcome.verification.systems["metric"]


@pytest.mark.parametrize(
    ("dose", "message"),
    [
        (DOSE + 'safe_side = "high"', "should err high, but the loss makes this rule err low"),
        (DOSE.replace("0.1", "1"), "marks of 1 mL are too coarse"),
        (DOSE + "max_mg = 2\nsafe_range = [1, 3]", "max_mg = 2 is too little for even the lightest"),
        (DOSE + "max_mg = 20", r"max_mg = 20 is too little for even the lightest .* dose is [\d.]+ mg"),
    ],
)
def test_a_dose_that_cannot_work_is_refused(tmp_path, dose, message):
    with pytest.raises(InputError, match=message):
        verify(tmp_path, dose=dose)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("0.5", r"no table stays within 1\.9–2\.1 mg/kg.*needs marks of 0\.[12] mL"),
        ("0.1", r"accuracy: \d+ of 60"),
    ],
)
def test_a_safe_range_that_is_missed_prints_nothing(tmp_path, step, message):
    with pytest.raises(VerificationError, match=message):
        verify(tmp_path, "safe_range = [1.9, 2.1]", DOSE.replace("0.1", step))
    assert not list(tmp_path.rglob("card.pdf"))


def test_the_gates_count_what_the_test_animals_really_get(tmp_path, monkeypatch):
    reader = AidVerifier.make_reader

    def with_a_heavy_table(verifier, name, *more):
        read = reader(verifier, name, *more)
        return lambda rule, animals: read(rule, animals) * (1.12 if name == "table" else 1)

    monkeypatch.setattr(AidVerifier, "make_reader", with_a_heavy_table)
    card, outcome, result = verify(
        tmp_path, "safe_range = [1.5, 2.05]", spec=SPEC + "[verify]\ntolerance = 25\n"
    )
    assert not result.aids["table"].passed and result.aids["table"].reason.startswith("dose ")
    assert result.aids["nomogram"].passed
    rows = np.genfromtxt(card / "goats.csv", delimiter=",", names=True, dtype=None)
    rows = rows[np.random.RandomState(42).permutation(300)[240:]]
    estimates = outcome.rule.rule().printed(
        {name: rows[name] * 1.0 for name in ("Girth", "Length")}, [(rows["Sex"] == "buck") * 1]
    )
    given = [
        [ml for first, _, ml in result.dose.printed.rows if first <= estimate + 1e-9][-1] * 20 / weight
        for estimate, weight in zip(estimates, rows["Weight"], strict=True)
    ]
    safe = sum(1.5 <= dose <= 2.05 for dose in given)
    # The verified figure is that of the worst aid that is printed.
    assert safe - 3 <= result.dose.score.within <= safe
    assert result.dose.accuracy <= 100 * safe / 60


def test_doses_are_read_as_an_aid(tmp_path):
    rule = verify(tmp_path)[1].rule.rule()
    herd, rows = sample_animals(rule, 50), rule.doses[0].rows
    expected = [[ml for first, _, ml in rows if first <= weight + 1e-6][-1] for weight in rule.estimate(herd)]
    assert make_aid("doses", "bands", rule).read(herd).tolist() == expected


def test_a_table_that_format_1_did_not_save_is_printed_only_if_it_is_still_sound(tmp_path):
    card, outcome, result = verify(tmp_path)
    spec, rule, old = load_spec(card / "card.toml"), outcome.rule.rule(), replace(result.dose, printed=None)
    assert find_verified_table(spec, rule, old) == result.dose.printed
    narrow = spec.model_copy(update={"dose": spec.dose.model_copy(update={"safe_range": (1.95, 2.1)})})
    for changed in ((narrow, rule, old), (spec, rule, replace(old, table="another"))):
        with pytest.raises(VerificationError, match="fieldcard verify"):
            find_verified_table(*changed)
