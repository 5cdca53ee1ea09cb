"""Drugs as their labels give them, and the slips that would change a dose."""

from pathlib import Path

import pytest

from fieldcard.errors import InputError
from fieldcard.spec.load import parse_spec
from fieldcard.spec.toml_writing import write_toml
from tests.herd import DOSE, DRUGS, KIT, SPEC


def parse(doses):
    return list(parse_spec(SPEC + doses, Path("card.toml")).drugs.values())


def test_each_way_to_give_a_strength_and_a_dose_comes_to_mg():
    found = [(drug.content, drug.unit, drug.dose, drug.step) for drug in parse(DRUGS)]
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
        ('"never"', '"4"', 'milk must be a number of days, a period such as "60 hours", or "never"'),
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
    (drug,) = parse(write_toml({"dose": usual | changes}, {}))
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
        ({"percent": None, "mg_per_ml": 1200}, "more than almost any", {"drug": "Wormazole 1200 mg/mL"}),
        (
            {"drug": "Wormazole 100,000 IU/mL"},
            "use units_per_ml",
            {"drug": "Wormazole 100 mg/mL (100,000 IU)"},
        ),
        ({"drug": "Wormazole 3 million units"}, "use units_per_ml", {"drug": "Unity Wormazole"}),
        ({"drug": "Wormazole 10% sachet"}, "powder = ", {"drug": "Wormazole sachet, mixed to 100 mg/mL"}),
        ({"drug": "Wormazole Powder"}, "powder = ", {"drug": "Wormazole"}),
        ({"drug": "Wormazole 10 mg/g"}, "about 10 mg/mL, not 100", {"percent": 1.1}),
        ({"drug": "Wormazole 2 g per 100 g"}, "about 20 mg/mL, not 100", {"percent": 2}),
        ({"drug": "Wormazole 1000 LA"}, "ten times 100 mg/mL", {"drug": "Wormazole 1000 LA, 10%"}),
        ({"drug": "Wormazole-1000"}, "ten times 100 mg/mL", {"drug": "Wormazole, 1000 mL"}),
        ({"drug": "Bolus 3000", "mg_per_tablet": 300}, "ten times 300 mg/tablet", {"mg_per_tablet": 3000}),
        ({"drug": "Wormazole 2.5 SC", "percent": 25}, "a tenth of 25%", {"percent": 2.5}),
        ({"drug": "Wormazole 1"}, "a tenth of 10%", {"drug": "Wormazole 1, 100 mg/mL"}),
        ({"drug": "Bolus 30", "mg_per_tablet": 300}, "a tenth of 300 mg/tablet", {"mg_per_tablet": 30}),
        ({"drug": "Wormazole Topical", "route": "SC"}, 'name says "topical"', {"route": "On the skin"}),
        ({"note": "For external use only.", "route": "SC"}, '"external use only"', {"route": "Pour-on"}),
        (
            {"note": "Do not inject.", "route": "IM"},
            '"do not inject"',
            {"note": "Do not inject into a vein."},
        ),
        ({"note": "For external veterinary use only", "route": "IM"}, "veterinary use", {"route": "Pour-on"}),
        ({"note": "Usage externe uniquement", "route": "IM"}, '"usage externe"', {"route": "Sur la peau"}),
        ({"note": "FOR EXTERNAL ANIMAL USE ONLY"}, '"external animal use only"', {"route": "On the skin"}),
        ({"note": "Oral use only", "route": "Injection in the neck"}, '"oral use only"', {"route": "Drench"}),
        ({"drug": "Tickex pour-on", "route": "Inject in the neck"}, '"pour on"', {"route": "Along the back"}),
        ({"percent": 1, "route": "SC"}, "0.75 mL for each kg", {"per_weight": "0.75 mL/kg"}),
        ({"percent": 1, "route": "Into the belly"}, "0.75 mL for each kg", {"route": "Kwa mdomo"}),
        ({"note": "Give 1 mL per 5 kg."}, 'note says "1 ml per 5 kg', {"mg_per_kg": 20}),
        ({"drug": "Wormazole Pour-On", "route": "IM"}, 'name says "pour on"', {"route": "On the skin"}),
        ({"drug": "Wormazole injection"}, 'name says "injection"', {"route": "IM or SC"}),
        ({"drug": "Wormazole drench", "route": "SC"}, 'says "drench"', {"drug": "Wormazole oral/injectable"}),
        ({"max_ml_per_site": 10}, "is for an injection", {"route": "s/c"}),
        ({"from_kg": 50, "to_kg": 20}, "to_kg must be above from_kg", {"to_kg": 200}),
        ({"safe_range": [90, 160]}, 'such as ."90%", "160%"', {"safe_range": ["90%", "160 %"]}),
        (
            {"course": {"doses": 3, "every": "24"}},
            "every must be",
            {"course": {"doses": 3, "every": "1 day"}},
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
        assert parse(DRUGS.replace("Samplectin", name))[2].content == 200


def test_a_kit_is_read_as_its_labels_give_it():
    drench, shaken, pour_on, _, _, units, sachet, mixture = (dose.to_drug() for dose in parse(KIT))
    assert drench.withdrawal == (("meat", 14), ("milk", 3)) and drench.exclusions == ("pregnant",)
    assert shaken.safe_range == (4.875, 10.125) and shaken.exclusions == ("milking",)
    assert pour_on.withdrawal == (("meat", 28), ("milk", "never"))
    assert (units.strength, units.mg_per_kg, units.dose_unit.amount) == (300_000, 12_000, "units")
    assert (units.course.every_hours, dict(units.withdrawal)["milk"], sachet.strength) == (24, 2, 70)
    assert (mixture.mg_per_kg, mixture.safe_range, mixture.dose_unit) == (
        0.04,
        (0.03, 0.064),
        ("mL", 25, "kg"),
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("units_per_kg", "mg_per_kg", "the dose cannot be mg_per_kg. Use units_per_kg"),
        ("mg_per_kg = 20", "units_per_kg = 20", "the dose cannot be units_per_kg"),
        ('"Fictacillin"', '"Fictacillin 30,000 IU/mL"', "30000 units/mL, but units_per_ml is 300000"),
        ("units_per_ml = 300000", "units_per_ml = 300000\nmax_mg = 5", "not dosed in mg"),
        (", makes_ml = 15", "", 'powder has no "makes_ml"'),
        ("water_ml = 12.5, makes_ml = 15", "water_ml = 15, makes_ml = 12.5", "cannot make 12.5 mL"),
        ("mg = 1050", "mg = 2360", "often the weight of the powder"),
        ("1 mL per 25 kg", "25 mL per 1 kg", "25 mL for each kg.*say so in note"),
        ("mg = 1050", "mg = 10500", "2360 mg/sachet, but powder is 10500 mg"),
        ("2.36 g sachet", "2.36 g sachet, 22%", "519.2 mg/sachet, but powder is 1050 mg"),
        ("mg_per_kg = 3.5", 'mg_per_kg = 3.5\nper_weight = "1 sachet per 100 kg"', "is 10.5 mg/kg"),
        ('per_weight = "1 mL per 25 kg"', "mg_per_kg = 8", "the dose cannot be mg_per_kg. Use per_weight"),
        ("1 mL per 25 kg", "8 mg/kg", 'write per_weight as "1 mL per 10 kg".'),
        ('["75%", "160%"]', "[6, 12]", r"must be .lowest, highest. in shares"),
        ('strength = "200', 'percent = 20\nstrength = "200', "different kinds of product"),
    ],
)
def test_a_slip_in_a_kit_is_refused(old, new, message):
    assert old in KIT
    with pytest.raises(InputError, match=message):
        parse(KIT.replace(old, new))


def test_a_second_figure_confirms_an_unusual_sachet_or_mixture():
    pure = KIT.replace("mg = 1050", "mg = 2360").replace("= 3.5", '= 3.5\nper_weight = "1 mL per 45 kg"')
    assert parse(pure)[6].content == pytest.approx(2360 / 15)
    assert parse(KIT.replace('"1 mL per 25 kg"', '"1 mL/kg"\nnote = "Give 1 mL/kg, warm."'))[7].dose == 1


def test_thirteen_drugs_are_too_many():
    with pytest.raises(InputError, match="13 drugs, and the limit is 12"):
        parse("".join(DOSE.replace("[dose]", "[[dose]]").replace("Fictazine", n) for n in "ABCDEFGHIJKLM"))


@pytest.mark.parametrize(
    ("slip", "message", "put_right"),
    [
        ('strength = "10 mg/mL"', '"10%" in the drug.s name means 100 mg/mL', 'strength = "100 + 5 mg/mL"'),
        ('strength = "1% + 2%"', '"10%" in the drug.s name means 100 mg/mL', 'strength = "4% + 6%"'),
        (
            "units_per_ml = 10",
            "is not a strength in units",
            "units_per_ml = 100_000",
        ),
    ],
)
def test_a_percentage_in_the_name_is_held_against_a_mixture_and_against_units(slip, message, put_right):
    dose = '[[dose]]\ndrug = "Wormex 10%"\nper_weight = "1 mL per 10 kg"\nsyringe_step = 0.2\n'
    dose += 'route = "By mouth"\napproved_by = "A"\n'
    with pytest.raises(InputError, match=message):
        parse(dose + slip)
    assert len(parse(dose + put_right)) == 1
