import shutil

import pytest

from fieldcard import api
from tests.exports.engines import fill_forms, read_sheet
from tests.programme import treatments
from tests.programme.examples import TEXT, write_programme


@pytest.fixture(scope="module")
def records(kit, tmp_path_factory):
    herds = {kit.folder / "xlsform.xlsx": treatments.list_treatments()}
    (filled,) = fill_forms(
        herds, tmp_path_factory.mktemp("form"), by_name=True, zone="Pacific/Auckland"
    ).values()
    return filled


def test_javarosa_gives_safe_dates_for_the_drugs_that_were_given(records):
    treatments.check_dates(records)


def test_javarosa_gives_each_cards_own_estimate_and_doses(kit, records):
    treatments.check_doses(kit.folder, records)


def test_javarosa_takes_an_animal_outside_the_limits_only_if_it_is_weighed(kit, records):
    treatments.check_special(kit.folder, records)


def test_a_draft_says_so_and_cannot_replace_the_form_in_the_field(tmp_path, monkeypatch):
    def export():
        path = api.export(folder, "xlsform", out=tmp_path / "out", lang="en").folder / "xlsform.xlsx"
        warned = [row[1] for row in read_sheet(path, "survey") if "DRAFT. Not for use." in str(row)]
        return dict(zip(*read_sheet(path, "settings"), strict=True)), warned

    monkeypatch.delenv("FIELDCARD_DATA", raising=False)
    text = TEXT.partition('[[species]]\ncard = "donkeys"')[0]
    folder = write_programme(tmp_path / "valley", text)
    issued, warned = export()
    assert not warned
    shutil.copytree(tmp_path / "out/valley", folder / "releases/2024-01-01")
    write_programme(folder, text.replace("meat = 14", "meat = 21"))
    draft, warned = export()
    assert draft["form_title"] == "DRAFT. Not for use. Valley animal health"
    assert draft["form_id"] != issued["form_id"] and draft["version"] != issued["version"]
    assert {"not_for_use", "goats_estimate_note", "goats_given", "dates_note"} <= {*warned}
