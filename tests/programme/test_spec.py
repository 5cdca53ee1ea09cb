import shutil

import pytest

from fieldcard import api
from fieldcard.bundled import CARDS, find_programme
from fieldcard.errors import InputError
from fieldcard.spec.programme.load import load_programme
from tests.programme.examples import TEXT, find_line, settings, write_programme


def refuse(tmp_path, text):
    with pytest.raises(InputError) as caught:
        load_programme(write_programme(tmp_path, text) / "programme.toml")
    return caught.value.problems


def test_each_species_is_an_ordinary_spec_with_the_products_strength():
    specs = api.make_programme(settings()).specs
    assert list(specs) == ["goats", "donkeys"]
    goats, donkeys = (spec.drugs["dose", 0] for spec in specs.values())
    assert (goats.drug, goats.content, goats.dose, donkeys.dose) == ("Examplazole 10%", 100, 7.5, 8)
    assert goats.approved_by == "Example Vet Office"
    assert specs["donkeys"].card.organisation == "Example Animal Aid"


@pytest.mark.parametrize(
    ("old", "new", "setting", "words"),
    [
        ("percent = 10", "percent = 1", ("product", 0, "percent"), "in the drug's name means 100"),
        ("mg_per_kg = 8", "mg_per_kg = 80", ("species", 1, "dose", 0, "safe_range"), "donkeys: safe_range"),
        (
            "mg_per_kg = 8",
            "percent = 5",
            ("species", 1, "dose", 0, "percent"),
            "It belongs under [[product]]",
        ),
        (
            "mg_per_kg = 8",
            'mg_per_kg = "8"',
            ("species", 1, "dose", 0, "mg_per_kg"),
            "donkeys: mg_per_kg must",
        ),
        ('card = "donkeys"', 'card = "donkies"', ("species", 1, "card"), 'Did you mean "donkeys"?'),
        ('card = "donkeys"', 'card = "goats"', ("species", 1, "card"), "two species have this name"),
        ("head = 400", "scatter = 90", ("species", 0, "scatter"), "goats: scatter must be at most 50"),
        ("organisation =", "wastage = 0.1 #", ("wastage",), "write 10 for a tenth"),
        ("organisation =", 'logo = "none.png" #', ("logo",), "must be a file beside"),
        ("name = ", "drug = ", ("product", 0, "drug"), "It belongs|The choices here are: name"),
    ],
)
def test_a_mistake_names_its_setting_and_its_line(tmp_path, old, new, setting, words):
    problems = refuse(tmp_path, TEXT.replace(old, new))
    (problem,) = (each for each in problems if each.setting == setting)
    line = find_line("safe_range = [5" if "safe_range" in setting else old)
    assert problem.place.endswith(f"programme.toml, line {line}")
    assert any(each in problem for each in words.split("|"))


def test_a_dose_needs_a_known_product_and_an_approver(tmp_path):
    assert (
        'Did you mean "Examplazole 10%"?'
        in refuse(tmp_path, TEXT.replace('t = "Examplazole 10', 't = "Examplazole 1'))[0]
    )
    assert "nobody has approved" in refuse(tmp_path, TEXT.replace("approved_by", "contact"))[0]


@pytest.mark.parametrize(("table", "most"), [("species", 12), ("product", 24), ("dose", 12)])
def test_the_limits(table, most):
    given = settings()
    holder = given["species"][0] if table == "dose" else given
    holder[table] = holder[table][:1] * (most + 1)
    with pytest.raises(InputError, match=f"there are {most + 1} .*the limit is {most}"):
        api.make_programme(given)


def test_a_mistake_in_an_own_card_names_both_files(tmp_path):
    shutil.copytree(CARDS / "sheep", tmp_path / "ewes")
    card = tmp_path / "ewes/card.toml"
    card.write_text("colour = 1\n" + card.read_text(encoding="utf-8"), encoding="utf-8")
    (problem,) = refuse(tmp_path, TEXT.replace('"donkeys"', '"ewes"'))
    line = find_line('card = "donk')
    assert f"programme.toml, line {line}: ewes: {card}, line 1: " in problem
    assert problem.setting == ("species", 1, "card")


def test_an_own_card_can_be_held_in_memory_and_an_example_stays_marked():
    given, files = (
        settings(),
        {f"ewes/{path.name}": path.read_bytes() for path in (CARDS / "sheep").iterdir()},
    )
    given["species"][1]["card"], given["not_for_use"] = "ewes", False
    files["ewes/card.toml"] += b"not_for_use = true\n"
    spec = api.make_programme(given, files).specs["ewes"]
    assert (spec.title, spec.card.not_for_use, spec.source.files.folder) == ("Sheep weight", True, None)


def test_a_programme_is_found_by_its_file_its_folder_or_its_bundled_name(tmp_path):
    path = write_programme(tmp_path) / "programme.toml"
    other = shutil.copy(path, tmp_path / "north.toml")
    assert [find_programme(each) for each in (tmp_path, path, other, "goats")] == [path, path, other, None]
    assert len(load_programme(find_programme("example-programme")).specs) == 5
