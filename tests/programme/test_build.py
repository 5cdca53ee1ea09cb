import shutil
import tomllib

import pytest

from fieldcard import api
from fieldcard.bundled import CARDS
from fieldcard.errors import FieldcardError, InputError
from fieldcard.workflows.programme import species
from tests.programme.examples import TEXT, find_line, settings, write_programme


@pytest.fixture(autouse=True)
def without_data(monkeypatch):
    monkeypatch.delenv("FIELDCARD_DATA", raising=False)


def read_all(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_species_is_the_same_card_as_its_spec_gives_alone():
    given = settings()
    goats, product = given["species"][0], given["product"][0]
    dose = goats["dose"][0] | product | {"drug": product["name"], "approved_by": given["approved_by"]}
    alone = tomllib.loads((CARDS / "goats/card.toml").read_text(encoding="utf-8"))
    alone["dose"] = [{key: value for key, value in dose.items() if key not in ("name", "product")}]
    # A programme fits only the system of units that it prints.
    alone["card"] |= {"organisation": given["organisation"], "units": ["metric"]}
    card = api.make_spec(alone, {"goat.svg": (CARDS / "goats/goat.svg").read_bytes()})
    pack = api.make_pack(api.make_programme(given | {"species": [goats]}), to="workbook")
    assert pack.files["goats/rule.json"] == api.make_pack(card, to="workbook").files["rule.json"]
    assert "goats/calculator.xlsx" in pack.files


def test_only_a_changed_species_is_redone_and_a_failure_replaces_nothing(tmp_path, monkeypatch):
    folder, out = write_programme(tmp_path / "valley"), tmp_path / "out"
    shutil.copytree(CARDS / "donkeys", folder / "donkeys")  # the user's own, without its data
    first = api.verify(folder, out=out).programme
    assert [(each.name, each.head) for each in first.species] == [("goats", 400), ("donkeys", None)]
    assert api.read_rule(out / "valley/donkeys").rule().code == first.species[1].code

    verified, verify = [], species._verify
    monkeypatch.setattr(
        species, "_verify", lambda spec, *rest: verified.append(spec.title) or verify(spec, *rest)
    )
    write_programme(folder, TEXT.replace("mg_per_kg = 8", "mg_per_kg = 7"))
    second = api.verify(folder, out=out).programme
    assert verified == ["Donkey weight"]
    assert [old.code == new.code for old, new in zip(first.species, second.species, strict=True)] == [
        True,
        False,
    ]

    before = read_all(out)
    write_programme(folder, TEXT.replace("[5, 10]", "[7.9, 8.1]").replace("meat = 14", "meat = 21"))
    with pytest.raises(FieldcardError, match=r"programme.toml, line \d+: donkeys: ") as caught:
        api.build(folder, out=out)
    assert caught.value.problems[0].setting[:2] == ("species", 1)
    assert read_all(out) == before

    write_programme(folder, "\n".join(TEXT.splitlines()[: find_line('card = "donkeys"') - 2]))
    assert {path.parent.name for path in api.verify(folder, out=out).removed} == {"donkeys"}

    with pytest.raises(InputError, match="which another spec made"):
        api.verify(write_programme(tmp_path / "other/valley"), out=out)


def test_options_that_suit_only_one_of_a_card_and_a_programme_are_refused(tmp_path):
    with pytest.raises(InputError, match="is for a programme"):
        api.build("goats", out=tmp_path, only="pack")
    with pytest.raises(InputError, match="takes no data file"):
        api.build("example-programme", out=tmp_path, data="goats.csv", check=True)
