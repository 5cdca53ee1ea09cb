"""Drugs as their labels give them, and the slips that would change a dose."""

from pathlib import Path

import pytest

from fieldcard.errors import InputError
from fieldcard.spec.load import parse_spec
from tests.herd import DOSE, DRUGS, SPEC


def parse(doses):
    return list(parse_spec(SPEC + doses, Path("card.toml")).drugs.values())


def test_each_way_to_give_a_strength_and_a_dose_comes_to_mg():
    found = [(drug.strength, drug.unit, drug.dose, drug.step) for drug in parse(DRUGS)]
    assert found == [(100, "mL", 10, 0.5), (200, "mL", 20, 0.2), (200, "tablet", 5, 0.5)]
    assert parse(DOSE) == parse(DOSE.replace("[dose]", "[[dose]]"))


@pytest.mark.parametrize(
    ("label", "mg_per_kg"),
    [
        ("1ml/10kg", 20),
        ("2,5 mL for each 50 kg body weight", 10),
        ("0.1 ML / kg", 20),
        ("½ cc per 5 kg", 20),
        ("1½ mL per 20 kg", 15),
        ("1 1/2 mL per 20 kg", 15),
        ("9 mg/lb", 9 / 0.45359237),
        ("1 g per 100 kg", 10),
        ("7500 µg/kg", 7.5),
        ("1 mL per 22 lbs", 200 / 22 / 0.45359237),
    ],
)
def test_a_dose_by_weight_is_read_as_labels_write_it(label, mg_per_kg):
    drugs = DRUGS.replace("1 mL per 10 kg", label).replace("[12, 30]", "[5, 30]")
    assert parse(drugs)[1].dose == pytest.approx(mg_per_kg)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("percent = 10", "mg_per_ml = 10", '"10%" in the drug.s name means 100 mg/mL, but mg_per_ml is 10'),
        ("percent = 10", "percent = 0.1", r"means 100 mg/mL, but percent is 0\.1 \(1 mg/mL\)"),
        ("percent = 10", "percent = 10\nmg_per_ml = 10", "percent = 10 means 100 mg/mL, not 10"),
        ("percent = 10", "", "line 27: Examplazole 10% has no strength"),
        ("mg_per_kg = 10", "", "has no dose"),
        (
            "mg_per_kg = 10",
            'mg_per_kg = 10\nper_weight = "1 mL per 20 kg"',
            "is 5 mg/kg, but mg_per_kg is 10",
        ),
        ("1 mL per 10 kg", "1 tablet per 10 kg", 'write per_weight as "1 mL per 10 kg"'),
        ("1 mL per 10 kg", "1 mL per 1,000 kg", "write per_weight as"),
        ("1 mL per 10 kg", "11/2 mL per 10 kg", "write per_weight as"),
        ("1 mL per 10 kg", "1-2 mL per 10 kg", "write per_weight as"),
        ("1 mL per 10 kg", "1 mL per 10", "write per_weight as"),
        ("1 mL per 10 kg", "1 mL per 1 kg", "around the dose of 200 mg/kg"),
        ('"Samplectin"', '"Samplectin 2.5 g bolus"', "means 2500 mg/tablet, but mg_per_tablet is 200"),
        ('"Samplectin"', '"Samplectin 20%"', "means 200 mg/mL, but mg_per_tablet is 200"),
        ('"Samplectin"', '"fictamycin"', 'the name "fictamycin" is taken'),
        ("tablet_step = 0.5", "tablet_step = 0.3", "must be 1, 0.5 or 0.25"),
        ("tablet_step", "syringe_step", "use tablet_step in place of syringe_step"),
        ("syringe_step = 0.2", "", 'no "syringe_step"'),
        ("meat = 28", "meet = 28", 'line 43: .* no setting "meet". Did you mean "meat"'),
        ('"never"', '"4 days"', 'milk must be a whole number or "never"'),
        ("meat = 1 ", "meat = -1 ", "meat must be at least 0"),
    ],
)
def test_a_slip_is_refused(old, new, message):
    assert old in DRUGS
    with pytest.raises(InputError, match=message):
        parse(DRUGS.replace(old, new))


def parse_one(**changes):
    usual = {"drug": "Wormazole", "mg_per_kg": 7.5, "route": "By mouth", "approved_by": "A vet"}
    usual |= {} if "mg_per_tablet" in changes else {"percent": 10, "syringe_step": 1}
    (drug,) = parse("[dose]\n" + "".join(f"{key} = {value!r}\n" for key, value in (usual | changes).items()))
    return drug


@pytest.mark.parametrize(
    ("slip", "message", "put_right"),
    [
        ({"percent": 100}, "write mg_per_ml = 100. If it says 100%", {"mg_per_ml": 1000}),
        ({"percent": 60}, "means 600 mg/mL", {"drug": "Wormazole 60%"}),
        ({"percent": 1, "mg_per_kg": 200}, "20 mL for each kg", {"per_weight": "20 mL/kg"}),
        ({"percent": 1, "mg_per_kg": 200, "per_weight": "200 mg/kg"}, "20 mL for each kg", {"percent": 5}),
        ({"mg_per_tablet": 2.5}, "3 tablets for each kg", {"mg_per_tablet": 2500}),
        ({"drug": "Wormazole 15 mg/kg"}, 'drug says "15 mg/kg", but .* 7.5 mg/kg', {"mg_per_kg": 15}),
        ({"route": "By mouth, 1 mL per 5 kg"}, 'route says "1 ml per 5 kg"', {"mg_per_kg": 20}),
        (
            {"mg_per_tablet": 150, "route": "IM"},
            "is an injection",
            {"route": "By mouth, up to 30 mg/kg a day"},
        ),
        ({"route": " "}, "route is blank", {"route": "IM, at most 10 mL at one site"}),
        ({"approved_by": " "}, "approved_by is blank", {"approved_by": "A"}),
    ],
)
def test_an_unlikely_dose_is_refused_until_it_is_corrected_or_confirmed(slip, message, put_right):
    with pytest.raises(InputError, match=message):
        parse_one(**slip)
    assert parse_one(**slip | put_right).dose == (slip | put_right).get("mg_per_kg", 7.5)


def test_a_tablets_name_may_state_its_strength_or_those_of_its_parts():
    for name in (
        "Samplectin 200 mg",
        "Samplectin 0.2 g",
        "Samplectin 150/50 mg",
        "Samplectin 150 mg + Other 50 mg",
    ):
        assert parse(DRUGS.replace("Samplectin", name))[2].strength == 200


def test_seven_drugs_are_too_many():
    with pytest.raises(InputError, match="7 drugs, and the limit is 6"):
        parse("".join(DOSE.replace("[dose]", "[[dose]]").replace("Fictazine", name) for name in "ABCDEFG"))
