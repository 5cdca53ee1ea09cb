"""Work the XLSForms in Enketo, which runs KoboToolbox's web forms. `make enketo` builds it and runs this."""

import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from pyxform.xls2xform import convert

from fieldcard import api
from tests.exports.engines import KIT, open_browser
from tests.programme import treatments
from tests.programme.conftest import kit  # noqa: F401

SCRIPT = Path(__file__).with_name("dist") / "enketo.js"


@contextmanager
def open_form(path, zone="UTC"):
    """Yield the page, and a function that answers the form. Earlier answers are cleared, as a user would."""
    with open_browser(timezone_id=zone) as browser:
        page, given = browser.new_page(), {}
        page.add_script_tag(path=SCRIPT)
        assert page.evaluate("openForm", convert(path).xform) == []

        def answer(animal):
            given.update(dict.fromkeys(given, "") | {name: str(value) for name, value in animal.items()})
            record = page.evaluate("answer", given)
            return record | {"screen": " ".join(record["screen"].split())}

        yield page, answer


@pytest.mark.parametrize("zone", ["Africa/Nairobi", "America/Los_Angeles", "Pacific/Auckland"])
def test_a_programmes_form_records_treatments(kit, zone):  # noqa: F811
    with open_form(kit.folder / "xlsform.xlsx", zone) as (_, answer):
        records = list(map(answer, treatments.list_treatments()))
    treatments.check_dates(records)
    treatments.check_doses(kit.folder, records)
    treatments.check_special(kit.folder, records)


def test_another_species_keeps_nothing_of_the_one_before(kit):  # noqa: F811
    goat = treatments.GOAT | {"goats_given": "dose_1"}
    with open_form(kit.folder / "xlsform.xlsx") as (_, answer):
        assert answer(goat)["meat_from"]
        record = answer(goat | {"species": "donkeys"})
    assert [record[name] for name in ("estimate", "band", "drugs", "meat_from")] == [""] * 4
    assert not [name for name in record if name.startswith("goats")]


@pytest.mark.parametrize("prefix", ["", "goats_"], ids=["card", "programme"])
def test_doses_are_written_as_on_paper(kit, tmp_path, prefix):  # noqa: F811
    folder = kit.folder
    if not prefix:
        (tmp_path / "card.toml").write_text(KIT, encoding="utf-8")
        folder = api.export(tmp_path, "xlsform", out=tmp_path / "out", lang=["en", "fr", "ar"]).folder
    found = api.predict(folder / prefix.strip("_"), {"Girth": [61], "Length": [55]})
    amounts = [f"{found.doses[drug.name][0]:g}" for drug in found.rule.doses.drugs if drug.unit == "mL"]
    assert any("." in amount for amount in amounts)
    with open_form(folder / "xlsform.xlsx") as (page, answer):
        for code, point in (("en", "."), ("fr", ","), ("ar", ".")):
            page.evaluate("chooseLanguage", code)
            record = answer({"species": "goats", f"{prefix}Girth": 61, f"{prefix}Length": 55})
            bold = page.locator(
                ".question:not(.disabled) > .question-label.active strong"
            ).all_text_contents()
            shown = " ".join(re.sub("[\u200e\u200f]", "", " | ".join(bold)).split())
            assert re.findall(r"\| ([\d.,]+) mL", shown) == [each.replace(".", point) for each in amounts]
            assert f"{found.estimate[0]:.3g} ".replace(".", point) in shown
            assert (float(record["estimate"]), record["version"]) == (found.estimate[0], found.rule.code)
