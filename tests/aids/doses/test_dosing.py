"""Dose charts: their bands by plain arithmetic, and the doses that animals really get."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations, islice, pairwise
from random import Random

import numpy as np
import pytest

from fieldcard import api
from fieldcard.aids.doses.dosing import Dosing
from fieldcard.aids.doses.fine_bands import make_fine_chart
from fieldcard.aids.doses.safe_bands import find_safe_charts
from fieldcard.aids.registry import make_aid
from fieldcard.aids.sample_animals import sample_animals
from fieldcard.errors import InputError, VerificationError
from fieldcard.spec import load_spec
from fieldcard.spec.dose import DoseSpec
from fieldcard.verify.aid_results import AidVerifier
from fieldcard.workflows.build.format_1_verification import migrate_result
from tests.herd import DOSE, DRUGS, SPEC, run, write_card

KG = {"kg": 1, "lb": 0.45359237, "g": 0.001}


def dosing(lightest, heaviest, side=None, unit="kg", **drug):
    usual = {"drug": "Fictazine", "mg_per_kg": 2.0, "mg_per_ml": 20.0, "route": "IV", "syringe_step": 0.1}
    return Dosing(DoseSpec(**usual | drug, approved_by="Nobody"), side, KG[unit], lightest, heaviest)


def random_dosings(seed, ranged):
    """One to four drugs for the same animals. `ranged` is the chance that each has a safe range."""
    random = Random(seed)
    unit, light, cases = random.choice(list(KG)), random.uniform(2, 150), []
    heavy = light * random.uniform(1.5, 12)
    for number in range(1 + seed % 4):
        dose, step = random.choice([0.2, 1.125, 2.0, 7.5, 20.0]), random.choice([0.05, 0.1, 0.25, 1.0])
        strength = light * dose / step / random.uniform(4, 40)
        drug = {"drug": f"Drug {number}", "mg_per_kg": dose, "syringe_step": step, "mg_per_ml": strength}
        if step >= 0.25 and random.random() < 0.5:
            drug |= {"syringe_step": None, "mg_per_ml": None, "tablet_step": step, "mg_per_tablet": strength}
        if random.random() < 0.4:
            drug["max_mg"] = dose * random.uniform(1.3 * light, 1.2 * heavy)
        if random.random() < ranged or (ranged and not number):
            drug["safe_range"] = dose * random.choice([0.5, 0.8, 1]), dose * random.choice([1.1, 1.3, 2.5])
        side = random.choice(["low", "high", None])
        cases.append(dosing(light / KG[unit], heavy / KG[unit], side, unit, **drug))
    return cases


def check_bands(case, chart, drug, seed):
    """Check one drug's amounts in each band by plain arithmetic."""
    stated, last = case.drug, chart.spans[-1][1]
    mark, dose = stated.step * stated.strength, stated.mg_per_kg
    assert chart.edges[0] <= case.lightest and drug.amounts[0] > 0
    covered = len(drug.amounts) == len(chart.spans) and last + chart.resolution > case.heaviest
    assert covered or (drug.ends_at_maximum and stated.max_mg)
    room = (stated.max_mg or np.inf) - drug.amounts[-1] * stated.strength
    assert drug.last_is_maximum == (room < mark) and room > -1e-9
    outside = np.array([0.999 * chart.edges[0], 1.001 * last, np.nan])
    assert np.isnan(drug.amount_in(chart.find_bands(outside))).all()
    for (first, end), amount in zip(chart.spans, drug.amounts, strict=False):
        assert first <= end and Fraction(str(amount)) % Fraction(str(stated.step)) == 0
        between = min(end + 0.9 * chart.resolution, last)
        assert drug.amount_in(chart.find_bands(np.array([first, end, between]))).tolist() == [amount] * 3
        mg, light, heavy = amount * stated.strength, first * case.kg, (end + chart.resolution) * case.kg
        if stated.safe_range:
            assert stated.safe_range[0] - 1e-9 <= mg / heavy and mg / light <= stated.safe_range[1] + 1e-9, (
                seed
            )
            continue
        # Without a range, a band strays only by its own width and one mark.
        held_down = drug.last_is_maximum and amount == drug.amounts[-1]
        assert mg <= 1.12 * dose * light + mark and (held_down or mg >= dose * heavy / 1.12 - mark), seed
        assert case.side != "low" or mg <= dose * light * (1 + 1e-9), seed
        assert case.side != "high" or mg >= dose * heavy * (1 - 1e-9), seed


@pytest.mark.parametrize("ranged", [1, 0.5])
def test_both_ends_of_every_shared_band_are_within_each_safe_range(ranged):
    made = 0
    for seed in range(24):
        cases = random_dosings(seed, ranged)
        charts = [chart for chart, _ in islice(find_safe_charts(cases), 2)]
        made += bool(charts)
        # With no chart, some drug's steps must be too coarse to leave the lightest animals much choice.
        assert charts or any(
            np.ptp(c.drug.safe_range) * c.lightest * c.kg < 1.3 * c.drug.step * c.drug.strength
            for c in cases
            if c.drug.safe_range
        ), seed
        for chart in charts:
            for case, drug in zip(cases, chart.drugs, strict=True):
                check_bands(case, chart, drug, seed)
    assert made > 17


def test_without_a_range_the_bands_are_fine():
    for seed in range(150):
        cases = random_dosings(seed, ranged=0)
        chart = make_fine_chart(cases)
        rows = list(zip(*(drug.amount_in(np.arange(len(chart.spans))) for drug in chart.drugs), strict=True))
        assert len(set(map(str, rows))) == len(rows)
        for case, drug in zip(cases, chart.drugs, strict=True):
            check_bands(case, chart, drug, seed)


@pytest.mark.parametrize(("side", "limits"), [("low", (1.2, 2)), ("high", (2, 3.2)), (None, (1.2, 3.2))])
def test_a_safe_range_gives_the_fewest_bands_on_the_safe_side(side, limits):
    chart, _ = next(find_safe_charts([dosing(20, 79, side, safe_range=(1.2, 3.2))]))

    def volumes(light, heavy):
        return [n / 10 for n in range(200) if limits[0] * heavy <= 2 * n <= limits[1] * light]

    for count in range(4):
        choices = combinations(range(25, 80, 5), count)
        if any(all(volumes(*band) for band in pairwise([20, *inner, 80])) for inner in choices):
            break
    assert len(chart.spans) <= count + 1
    for (light, heavy), ml in zip(pairwise(chart.edges), chart.drugs[0].amounts, strict=True):
        assert ml == min(volumes(light, heavy), key=lambda each: abs(each - (light + heavy) / 20))


def test_a_drug_that_must_err_high_ends_at_its_maximum_and_the_others_go_on():
    capped = dosing(65, 290, "high", mg_per_kg=20.0, mg_per_ml=200.0, syringe_step=0.5, max_mg=2000.0)
    for chart in (make_fine_chart([capped]), make_fine_chart([capped, dosing(65, 290, "high")])):
        drug = chart.drugs[0]
        assert (chart.spans[len(drug.amounts) - 1], drug.amounts[-1]) == ((95, 99), 10)
        assert drug.ends_at_maximum and drug.last_is_maximum
    assert chart.edges[-1] > 290 and not chart.drugs[1].ends_at_maximum


def look_up(chart, drug, weight):
    return chart.drugs[drug].amounts[sum(edge <= weight + 1e-9 for edge in chart.edges) - 1]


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
        ("0.5", r"no chart stays within 1\.9–2\.1 mg/kg.*needs marks of 0\.[12] mL"),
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
    assert not result.aids["table"].passed and result.aids["table"].reason.startswith("Fictazine ")
    assert result.aids["nomogram"].passed
    rows = np.genfromtxt(card / "goats.csv", delimiter=",", names=True, dtype=None)
    rows = rows[np.random.RandomState(42).permutation(300)[240:]]
    estimates = outcome.rule.rule().printed(
        {name: rows[name] * 1.0 for name in ("Girth", "Length")}, [(rows["Sex"] == "buck") * 1]
    )
    given = [
        look_up(result.dose_chart, 0, estimate) * 20 / weight
        for estimate, weight in zip(estimates, rows["Weight"], strict=True)
    ]
    safe = sum(1.5 <= dose <= 2.05 for dose in given)
    # The verified figure is that of the worst aid that is printed.
    assert safe - 3 <= result.doses[0].score.within <= safe
    assert result.doses[0].accuracy <= 100 * safe / 60
    assert result.doses[0].given[2] == pytest.approx(np.median(given), rel=0.02)


def test_a_drug_that_fails_is_named(tmp_path):
    with pytest.raises(
        VerificationError, match=r"failed\. Samplectin: no chart .* whole tablets\. It needs quarter"
    ):
        verify(tmp_path, dose=DRUGS.replace("tablet_step = 0.5", "").replace("[4, 12]", "[4, 7]"))


def test_predict_gives_the_band_and_each_dose_as_the_aid_reads_them(tmp_path):
    _, outcome, result = verify(tmp_path, dose=DRUGS)
    rule, chart = outcome.rule.rule(), result.dose_chart
    herd = sample_animals(rule, 50)
    expected = [[look_up(chart, drug, weight) for weight in rule.estimate(herd)] for drug in range(3)]
    assert make_aid("doses", "bands", rule).read(herd).tolist() == expected
    (tmp_path / "new.csv").write_text("Girth,Length,Sex\n80,68,buck\n200,68,doe\n")
    head, dosed, outside = run("predict", outcome.folder, tmp_path / "new.csv").stdout.splitlines()
    assert head.endswith("status,band,Examplazole 10%,Fictamycin,Samplectin") and outside.endswith(",,,,")
    weight, *_, band, first, second, third = dosed.split(",")[3:]
    assert chart.edges[int(band) - 1] <= float(weight) < chart.edges[int(band)]
    assert list(map(float, (first, second, third))) == [look_up(chart, n, float(weight)) for n in range(3)]


def test_a_chart_that_format_1_did_not_save_is_printed_only_if_it_is_still_sound(tmp_path):
    card, outcome, result = verify(tmp_path)
    spec, rule = load_spec(card / "card.toml"), outcome.rule.rule()

    def saved(table):
        return replace(result, dose_chart=None, doses=(replace(result.doses[0], table=table),))

    old = saved(result.dose_chart.format_1_fingerprint)
    assert migrate_result(spec, rule, old).dose_chart == result.dose_chart
    narrow = spec.model_copy(update={"dose": spec.dose.model_copy(update={"safe_range": (1.95, 2.1)})})
    for changed in ((narrow, rule, old), (spec, rule, saved("another"))):
        with pytest.raises(VerificationError, match="fieldcard verify"):
            migrate_result(*changed)
