import re

import numpy as np
import pytest

from fieldcard import api
from fieldcard.aids.doses import BAND_WIDTHS, Doses
from fieldcard.errors import InputError, VerificationError
from fieldcard.spec import load_spec
from tests.herd import DOSE, SPEC, pages, write_card


def doses(tmp_path, extra="", loss="anaesthetic", dose=DOSE, width=BAND_WIDTHS[0]):
    card = write_card(tmp_path, dose + extra, SPEC.replace("anaesthetic", loss))
    return Doses.of(api.fit(card, out=tmp_path / "out").rule.rule(), load_spec(card / "card.toml"), width)


@pytest.mark.parametrize("width", BAND_WIDTHS)
@pytest.mark.parametrize(("loss", "side"), [("anaesthetic", -1), ("antibiotic", 1)])
def test_volumes_round_toward_the_safe_side(tmp_path, loss, side, width):
    table = doses(tmp_path, loss=loss, width=width)
    weights = np.arange(table.edges[0], table.edges[-1], 0.05)
    volumes, exact = table.volume(weights), weights * 2 / 20
    assert (side * (volumes - exact) >= -1e-9).all()
    assert (np.abs(volumes - exact) <= 0.1 + 0.13 * exact).all()
    np.testing.assert_allclose(volumes * 10, np.round(volumes * 10))


def test_the_maximum_is_never_passed_even_when_rounding_up(tmp_path):
    assert doses(tmp_path, "max_mg = 91", "antibiotic").volumes.max() == 4.5


def test_a_drug_whose_safe_side_contradicts_the_loss_is_refused(tmp_path):
    with pytest.raises(InputError, match="should err high, but the loss makes this rule err low"):
        doses(tmp_path, 'safe_side = "high"')


def test_a_coarse_syringe_is_refused(tmp_path):
    with pytest.raises(InputError, match="marks of 1 mL are too coarse"):
        doses(tmp_path, dose=DOSE.replace("0.1", "1"))


def test_a_safe_range_that_the_chain_misses_prints_nothing(tmp_path):
    with pytest.raises(VerificationError, match=r"dose table failed.*within 1\.98–2\.02 mg/kg"):
        api.build(write_card(tmp_path, DOSE + "safe_range = [1.98, 2.02]"), out=tmp_path / "out")
    assert not list(tmp_path.rglob("card.pdf"))


def test_the_printed_table_gives_the_verified_share(tmp_path):
    card = write_card(tmp_path, DOSE + "safe_range = [1.65, 2.1]")
    outcome = api.build(card, out=tmp_path / "out", only="card")
    page = pages(outcome.folder / "en/card.pdf")[-1]
    assert "Fictazine" in page and "20 mg/mL" in page and "Example Veterinary Board" in page
    assert not re.search(r"\.\d*0 mL|(?<!\d)\.\d|\dmL", page)
    bands = sorted((float(a), float(v)) for a, v in re.findall(r"([\d.]+)(?:–[\d.]+)? ([\d.]+) mL", page))
    rows = np.genfromtxt(card / "goats.csv", delimiter=",", names=True, dtype=None)
    rows = rows[np.random.RandomState(42).permutation(300)[240:]]
    rule = outcome.rule.rule().printed
    estimates = rule([rows["Girth"] * 1.0, rows["Length"] * 1.0], [(rows["Sex"] == "buck") * 1])
    given = [
        [v for start, v in bands if start <= e + 1e-9][-1] * 20 / w
        for e, w in zip(estimates, rows["Weight"], strict=True)
    ]
    safe = sum(1.65 <= dose <= 2.1 for dose in given)
    # The verified figure is the worse of the calculator's and the chart's.
    assert safe - 3 <= outcome.verification.systems["metric"].dose.score.within <= safe
