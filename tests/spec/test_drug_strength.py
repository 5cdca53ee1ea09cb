"""A strength in a drug's name must agree with mg_per_ml."""

import pytest

from fieldcard.errors import InputError
from fieldcard.spec import load_spec
from fieldcard.spec.drug_strength import find_disagreement
from tests.herd import DOSE, write_card

STRENGTHS = {
    "Examplazole 10%": [100],
    "Examplazole10% w/v": [100],
    "Examplazole 2,5 %": [25],
    "Examplazole .5 per cent": [5],
    "Examplazole ２.５％": [25],
    "مثال ٢٫٥٪": [25],
    "Examplomycin 200 mg/mL": [200],
    "Examplomycin LA 200MG/ML injection": [200],
    "Examplomycin 300 200 mg per ml": [200],
    "Examplomycin 1 g/10 mL": [100],
    "Examplomycin 125 mg in 5 mL": [25],
    "Examplomycin 25 g/L": [25],
    "Examplomycin 0.125 mg/cc": [0.125],
    "Fictidine 500 mcg/ml": [0.5],
    "Fictidine 500 µg/mL": [0.5],
    "Fictidine 1,500 mcg/mL": [1.5],
    "Fictaline 1:1000": [1],
    "Fictaline 1 : 10 000": [0.1],
    "Fictaline 1 in 100,000": [0.01],
    "Examplim 20%/4%": [200, 40, 240],
    "Examplim 200/40 mg/mL": [200, 40, 240],
    "Examplim 1 g + 200 mg per 5 mL": [200, 40, 240],
    "Examplim 20% and fictoprim 4%": [200, 40, 240],
    "Fictocaine 2% with fictaline 1:80,000": [20],
    "Examplazole 10% (100 mg/mL), 500 mL bottle": [100],
    "Fictocaine 2% (1:80,000)": [20],
    "Examplazole 1% in 5% dextrose": [10],
    "Examplazole 0·5%": [5],
    "Examplazole %10": [100],
    "Examplazole 10 p. 100": [100],
    "Examplomycin 250 mg pour 5 ml": [50],
    "Examplomycin 250 mg por cada 10 ml": [25],
    "Examplomycin 250 mg setiap 5 ml": [50],
    "Fictaline 1/1000": [1],
    "Fictaline 1:1000 (1 mg/mL)": [1],
    "Fictazine 2% diluted 1:10": [2],
    "Fictazine 2%, 1 in 10 dilution": [2],
    "Fictazine 20 mg/mL diluée au 1/10": [2],
    "Fictazine 2% diluted 1+3": [5],
    "Fictazine 2% diluted 1:1": [10],
    "Fictazine 2% diluted to 2 mg/mL": [2],
    "Fictazine 2 mg/mL (2% diluted 1:10)": [2],
    "Fictaline 1:1000 diluted 1:10": [0.1],
    "Fictaline diluted 1:10,000": [0.1],
}


@pytest.mark.parametrize("name", STRENGTHS)
def test_a_named_strength_admits_itself_and_no_tenfold_slip(name):
    for right in STRENGTHS[name]:
        assert not find_disagreement(name, right)
        assert find_disagreement(name, right * 10) and find_disagreement(name, right / 10)


@pytest.mark.parametrize(
    "name",
    [
        "Examplomycin 200 LA",
        "Examplomycin 500 mg LA",
        "Examplomycin 1 g vial",
        "Examplomycin 100 mL",
        "Examplomycin 5 mg/kg",
        "Examplomycin 10 mg/lb",
        "Fictacillin 300,000 IU/mL",
        "Examplim 5:1",
        "Examplim 1:5 LA",
        "Drench 3 in 1",
        "Drench 1/2 strength",
        "Examplomycin 200 mg LA 100 mL",
        "Fictazine in 0.9% saline",
    ],
)
def test_other_numbers_in_a_name_are_no_strength(name):
    assert not find_disagreement(name, 37)


@pytest.mark.parametrize(
    ("additive", "mg_per_ml"), [("1:100,000", 0.01), ("1:100,000", 10), ("5 mcg/mL", 0.005)]
)
def test_an_additive_is_not_the_drug(additive, mg_per_ml):
    assert find_disagreement(f"Fictocaine 2% with fictaline {additive}", mg_per_ml).mg == (20,)


def test_a_name_that_contradicts_itself_agrees_with_nothing():
    assert all(find_disagreement("Examplazole 10% (10 mg/mL)", mg_per_ml) for mg_per_ml in (10, 100, 110))


def test_the_refusal_gives_both_figures(tmp_path):
    card = write_card(tmp_path, DOSE.replace("Fictazine", "Fictazine 20%"))
    with pytest.raises(InputError, match=r'line \d+: "20%" .* means 200 mg/mL, but mg_per_ml is 20\.'):
        load_spec(card / "card.toml")
