"""The dose gates, with weighed data, with a saved check, and with neither."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from fieldcard import api
from fieldcard.aids.registry import make_aid
from fieldcard.aids.sample_animals import sample_animals
from fieldcard.errors import InputError, VerificationError
from fieldcard.spec import load_spec
from fieldcard.verify.aid_results import AidVerifier
from fieldcard.verify.failure_messages import explain_rule_failure
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.stages import fit_and_verify
from tests.herd import DOSE, DRUGS, SPEC, edit, goats, run, text, write_card

ONE_BAND = Path(__file__).parents[1] / "formats" / "2-one-band"
ZEBU = (ONE_BAND / "card.toml").read_text()
BOLUS = """[[dose]]
drug = "Bolusan"
mg_per_tablet = 4000
mg_per_kg = 5
route = "By mouth"
approved_by = "Example Animal Aid"
"""


def verify(tmp_path, dose=DOSE, spec=SPEC):
    fitted = fit_and_verify(load_spec(write_card(tmp_path, dose, spec) / "card.toml"), Options())
    return fitted.saved.rule(), fitted.verification.systems["metric"]


def look_up(chart, drug, weight):
    return chart.drugs[drug].amounts[sum(edge <= weight + 1e-9 for edge in chart.edges) - 1]


@pytest.mark.parametrize(
    ("spec", "dose", "message"),
    [
        (SPEC, DOSE + 'safe_side = "high"', "should err high, but the loss makes this rule err low"),
        (SPEC, DOSE + "safe_range = [2, 6]", "must err low.* at the bottom of its safe range"),
        (SPEC, DOSE + "max_mg = 20", r"20 mg is too little for even the lightest .* dose is [\d.]+ mg"),
        (SPEC, DOSE + "from_kg = 200", "line \\d+: this limit leaves Fictazine no animal"),
        (SPEC, DOSE + "[card]\nscale_from = 3000", "the scale is for young stock"),
        (ZEBU.replace("By mouth", "IM"), "", r"up to 3\d[.\d]* mL .* add max_ml_per_site"),
        (ZEBU.replace("By mouth", "As the vet says"), "", "add max_ml_per_site.* word the route plainly"),
        (ZEBU.replace("4.55 * Girth - 409", "(Girth - 127)^2 / 5"), "", "at most 1000 times its lightest"),
    ],
)
def test_a_dose_that_cannot_work_is_refused(tmp_path, spec, dose, message):
    with pytest.raises(InputError, match=message):
        verify(tmp_path, dose, spec)


@pytest.mark.parametrize(
    ("spec", "dose", "message"),
    [
        (SPEC, DOSE + "safe_range = [1.85, 2.05]", r"Fictazine: accuracy: \d+ of 60 "),
        (ZEBU.replace("[7.5, 20]", "[7, 9]"), "", "No tape can hold that range"),
        (ZEBU, BOLUS, "Bolusan: no band can stay within .* with whole tablets. It needs half tablets"),
    ],
)
def test_a_drug_that_fails_is_named(tmp_path, spec, dose, message):
    rule, result = verify(tmp_path, dose, spec)
    assert not result.passed and not rule.doses
    with pytest.raises(VerificationError, match=message):
        raise VerificationError(*explain_rule_failure(None, result, "metric"))


def test_a_unit_that_only_the_header_gives_is_enough_for_doses(tmp_path):
    card = write_card(tmp_path, DOSE, SPEC.replace('unit = "kg"\n', ""))
    with pytest.raises(InputError, match="needs a weight"):
        fit_and_verify(load_spec(card / "card.toml"), Options())
    edit(card / "goats.csv", "Weight", "Weight (kg)")
    assert fit_and_verify(load_spec(card / "card.toml"), Options()).saved.rule().doses


@pytest.mark.parametrize("scatter", [12, 5])
def test_a_formula_that_was_never_checked_leaves_room_for_error(tmp_path, scatter):
    rule, result = verify(tmp_path, f"[verify]\nscatter = {scatter}\n" * (scatter != 12), ZEBU)
    random = np.random.RandomState(3)
    estimates = 4.55 * random.uniform(128, 175, 20_000) - 409
    mg = 100 * np.array([look_up(rule.doses, 0, each) for each in estimates])
    assert (mg / estimates).min() >= 7.5 and (mg / estimates).max() <= 11.25
    safe = np.mean(mg / estimates / np.exp(random.normal(0, scatter / 100, len(mg))) >= 7.5)
    assert 0.9 <= safe <= 0.97 and result.doses[0].score.share == pytest.approx(100 * safe, abs=2)
    assert (result.doses[0].basis, result.doses[0].accuracy) == ("assumed", None)


def test_the_gates_count_what_the_test_animals_really_get(tmp_path, monkeypatch):
    reader = AidVerifier.make_reader

    def with_a_heavy_table(verifier, name, *more):
        read = reader(verifier, name, *more)
        return lambda rule, animals: read(rule, animals) * (1.15 if name == "table" else 1)

    monkeypatch.setattr(AidVerifier, "make_reader", with_a_heavy_table)
    rule, result = verify(tmp_path, DOSE + "safe_range = [1.4, 2.05]", SPEC + "[verify]\ntolerance = 25\n")
    assert not result.aids["table"].passed and result.aids["table"].reason.startswith("Fictazine ")
    assert result.aids["nomogram"].passed
    rows = np.genfromtxt(tmp_path / "goats/goats.csv", delimiter=",", names=True, dtype=None)
    rows = rows[np.random.RandomState(42).permutation(300)[240:]]
    estimates = rule.printed(
        {name: rows[name] * 1.0 for name in ("Girth", "Length")}, [(rows["Sex"] == "buck") * 1]
    )
    given = [
        look_up(rule.doses, 0, each) * 20 / kg for each, kg in zip(estimates, rows["Weight"], strict=True)
    ]
    safe = sum(1.4 <= dose <= 2.05 for dose in given)
    # The verified figure is that of the worst aid that is printed.
    assert safe - 3 <= result.doses[0].score.within <= safe
    assert result.doses[0].accuracy <= 100 * safe / 60
    assert result.doses[0].given[2] == pytest.approx(np.median(given), rel=0.02)


def test_the_test_rows_have_no_say_in_the_chart(tmp_path):
    rule, _ = verify(tmp_path / "a", DRUGS)
    card = write_card(tmp_path / "b", DRUGS)
    head, *lines = goats().splitlines()
    for row in np.random.RandomState(42).permutation(300)[240:]:
        *measures, weight = lines[row].split(",")
        lines[row] = ",".join([*measures, f"{float(weight) * 1.02:.1f}"])
    (card / "goats.csv").write_text("\n".join([head, *lines]))
    assert fit_and_verify(load_spec(card / "card.toml"), Options()).saved.rule().doses == rule.doses


def test_predict_gives_the_band_and_each_dose_as_the_aid_reads_them(tmp_path):
    outcome = api.build(write_card(tmp_path, DRUGS), out=tmp_path / "out", only="report")
    rule = outcome.rule.rule()
    herd, chart = sample_animals(rule, 50), rule.doses
    expected = [[look_up(chart, drug, weight) for weight in rule.estimate(herd)] for drug in range(3)]
    bands = chart.find_bands(make_aid("steps", "calculator", rule).read(herd))
    np.testing.assert_equal([drug.amount_in(bands) for drug in chart.drugs], np.array(expected, float))
    (tmp_path / "new.csv").write_text("Girth,Length,Sex\n80,68,buck\n200,68,doe\n")
    head, dosed, outside = run("predict", outcome.folder, tmp_path / "new.csv").stdout.splitlines()
    assert head.endswith("status,band,Examplazole 10%,Fictamycin,Samplectin") and outside.endswith(",,,,")
    weight, *_, band, first, second, third = dosed.split(",")[3:]
    assert chart.edges[int(band) - 1] <= float(weight) < chart.edges[int(band)]
    assert [float(each) if each else None for each in (first, second, third)] == [
        look_up(chart, n, float(weight)) for n in range(3)
    ]


def test_a_card_that_was_handed_on_takes_doses_without_its_data(tmp_path):
    card = write_card(tmp_path)
    for name in ("rule.json", "verification.json"):
        shutil.copy(api.build(card, out=tmp_path / "first", only="nomogram").folder / name, card)
    (card / "goats.csv").unlink()
    undosed = api.read_rule(card).rule().code
    (card / "card.toml").write_text(SPEC + DRUGS)
    outcome = api.build(card, out=tmp_path / "out", only="card")
    rule, doses = outcome.rule.rule(), outcome.verification.systems["metric"].doses
    assert rule.code != undosed and rule.code in text(outcome.folder / "en/card.pdf")
    # The claim must hold for other animals of the same kind.
    herd = np.genfromtxt(goats(5000, seed=9).splitlines(), delimiter=",", names=True, dtype=None)
    found = api.predict(outcome.folder, {name: herd[name] for name in ("Girth", "Length", "Sex")})
    for drug, result in zip(rule.doses.drugs, doses, strict=True):
        given = found.doses[drug.name] * drug.strength / herd["Weight"]
        given = given[np.isfinite(given)]
        assert result.basis == "saved check" and result.accuracy >= 90
        assert result.accuracy - 1 <= 100 * np.mean((result.low <= given) & (given <= result.high))
    edit(card / "card.toml", "[6, 15]", "[8.7, 10]")
    with pytest.raises(VerificationError, match=r"Examplazole.*saved check"):
        api.build(card, out=tmp_path / "out", only="card")
    (card / "card.toml").write_text(SPEC + DRUGS + "[verify]\ntolerance = 5")
    with pytest.raises(VerificationError, match="Undo that, or get its data"):
        api.build(card, out=tmp_path / "out", only="card")


def test_a_saved_chart_that_breaks_the_limits_is_never_printed_again(tmp_path):
    card = shutil.copytree(ONE_BAND, tmp_path / "zebu")
    saved = shutil.copytree(ONE_BAND, tmp_path / "out/zebu", ignore=shutil.ignore_patterns("*.toml"))
    found = api.predict(saved, {"Girth": 128})
    assert found.verified and found.doses["Examplazole 10%"].tolist() == [30]
    with pytest.raises(VerificationError, match="cannot be held to today's limits"):
        api.render(card, out=tmp_path / "out", only="card")
    alone = api.diff(saved, saved).cards[0]
    assert alone.replace and "breaks today's limits" in alone.verdict
    assert [change.old for change in alone.changes][:2] == [
        "one band's heaviest weight is 2.35 times its lightest",
        "bands give 7.5–17.6 mg/kg",
    ]
    both = api.diff(saved, api.build(card, out=tmp_path / "new", only="card").folder).cards[0]
    assert both.replace and both.old_code != both.new_code
