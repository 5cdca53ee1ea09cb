import csv
import json
import shutil
from random import Random

import openpyxl
import pytest
from click.testing import CliRunner
from pypdf import PdfReader

from fieldcard import api
from fieldcard.cli import cli
from fieldcard.errors import InputError
from tests.exports.engines import read_sheet
from tests.programme.kit import write_kit


@pytest.fixture(scope="module")
def records(kit):
    """Goats that weigh their estimate, and donkeys that weigh far less, with some records to be left out."""
    random, codes = Random(0), {each.name: each.code for each in kit.programme.species}

    def record(species, factor, **measures):
        estimate = api.predict(kit.folder / species, {k: [v] for k, v in measures.items()}).estimate[0]
        weight = round(estimate * factor * random.uniform(0.95, 1.05), 1) if factor else None
        own = {f"{species}_{key}": value for key, value in (measures | {"Weight": weight}).items()}
        return own | {"species": species, "species_name": species, "version": codes[species], "owner": "A"}

    def goat(factor):
        girth = random.randint(62, 84)
        return record("goats", factor, Girth=girth, Length=girth - random.randint(6, 14))

    def donkey():
        girth = random.randint(105, 125)
        return record("donkeys", 0.7, Girth=girth, Length=girth - random.randint(18, 24), BCS=3, Age="5-10")

    kid = goat(1) | {"goats_Girth": 36, "goats_Length": 31, "goats_Weight": 4}
    odd = [goat(2) | {"rejected": True}, goat(None), kid, goat(1) | {"version": "ABC-234"}]
    sheep = {"species": "sheep", "species_name": "sheep", "version": codes["sheep"], "sheep_Girth": 75}
    return [*odd, *(goat(1) for _ in range(44)), *(donkey() for _ in range(40)), sheep]


def download(kit, records, path, shape="kobo"):
    """Write the records as a server does, with a column for every row of the form."""
    survey, choices = (
        [dict(zip(header, row, strict=True)) for row in rows]
        for header, *rows in (read_sheet(kit.folder / "xlsform.xlsx", name) for name in ("survey", "choices"))
    )
    label = next((key for key in survey[0] if key.startswith("label") and key.endswith(f"({shape})")), None)
    shown = {row["name"]: row.get(label) or row["name"] for row in choices}
    group = {"central": "visit-", "kobo": "visit/"}.get(shape, "")
    headers = [row.get(label) or group * row["name"].startswith("goats_") + row["name"] for row in survey]
    review, rejected = (
        ("ReviewState", "rejected") if shape == "central" else ("_validation_status", "Not Approved")
    )
    rows = [[*headers, review, "__version__", "_index"]]
    for number, record in enumerate(records, 1):
        values = [(row["type"], record.get(row["name"])) for row in survey]
        cells = [shown.get(str(value), value) if "select" in kind else value for kind, value in values]
        rows.append([*cells, rejected * ("rejected" in record), "vAb3xQ", number])
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="," if shape == "central" else ";").writerows(rows)
    return path


@pytest.mark.parametrize(
    ("shape", "name"),
    [("central", "a.csv"), ("kobo", "a.csv"), ("en", "a.xlsx"), ("fr", "a.csv"), ("ar", "a.csv")],
)
def test_every_species_is_judged_as_it_would_be_alone(kit, records, tmp_path, shape, name):
    found = api.validate(kit.folder, download(kit, records, tmp_path / name, shape))
    answers = {name: (each.answer, each.records) for name, each in found.species.items()}
    assert answers == {"goats": ("fits", 48), "donkeys": ("does not fit", 40), "sheep": ("not checked", 1)}
    assert not found.passed and found.verdict[0] == "The card does not fit these animals: donkeys."
    goats = found.species["goats"].validation
    assert (goats.score.within, goats.score.rows, goats.other_versions) == (45, 45, {"ABC-234": 1})
    assert [each.rows for each in (*goats.left_out, *goats.outside)] == [(2,), (3,), (4,)]
    assert "rejected" in goats.left_out[0].reason
    columns = ("Weight", "Girth", "Length", "BCS", "Age")
    rows = ([str(each[f"donkeys_{c}"]) for c in columns] for each in records if each["species"] == "donkeys")
    (tmp_path / "own.csv").write_text("\n".join(map(",".join, [columns, *rows])))
    alone, donkeys = (
        api.validate(kit.folder / "donkeys", tmp_path / "own.csv"),
        found.species["donkeys"].validation,
    )
    assert (donkeys.score, donkeys.bias, donkeys.gates) == (alone.score, alone.bias, alone.gates)


def test_options_reach_only_the_species_that_have_their_column(kit, records, tmp_path):
    path = download(kit, [*records, {"species": "camels"}, {"owner": "B"}], tmp_path / "a.csv")
    path.write_text(path.read_text("utf-8").replace("goats_", "GOATS_"), "utf-8")
    keep = '{ goats_Girth = { min = 50 }, version = { without = ["ABC-234"] } }'
    found = api.validate(kit.folder, path, keep=keep, not_recorded=["BCS"])
    goats, donkeys = (found.species[name].validation for name in ("goats", "donkeys"))
    assert (goats.score.rows, goats.outside, goats.other_versions) == (44, (), {})
    assert donkeys.score.rows == 40 and "BCS" not in donkeys.columns
    assert [each.reason for each in found.left_out] == [
        '"camels" is not one of the species',
        "no species is given",
    ]
    for options in ({"keep": "{ Grith = { min = 1 } }"}, {"unit": {"Grith": "in"}}):
        with pytest.raises(InputError, match="Grith"):
            api.validate(kit.folder, path, **options)
    with pytest.raises(InputError, match=r"row 7, .*goats: .*7O"):
        api.validate(kit.folder, download(kit, [*records[:5], records[5] | {"goats_Girth": "7O"}], path))


def test_nothing_passes_without_weighed_animals(kit, records, tmp_path):
    found = api.validate(kit.folder, download(kit, records[-1:], tmp_path / "a.csv"), pdf=tmp_path / "a.pdf")
    assert not found.passed and found.verdict[0].startswith("Not checked")
    assert not api.validate(kit.folder, download(kit, records[4:9], tmp_path / "a.csv")).passed


def read_pdf(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def test_the_verdict_is_about_the_last_release(kit, records, tmp_path):
    folder, pdf = write_kit(tmp_path / "valley"), tmp_path / "verdict.pdf"
    shutil.copytree(kit.folder, folder / "releases/2024-01-01")
    spec = folder / "programme.toml"
    spec.write_text(spec.read_text().replace("meat = 14", "meat = 21"))
    path = download(kit, records[:48], tmp_path / "a.csv")
    done = CliRunner().invoke(cli, ["validate", str(folder), str(path), "--pdf", str(pdf), "--json"])
    found, code = json.loads(done.stdout), kit.programme.species[0].code
    assert (done.exit_code, found["release"], found["species"]["goats"]["code"]) == (0, "2024-01-01", code)
    summary, goats = read_pdf(pdf)
    assert "release of 2024-01-01" in summary and f"Goat weight {code} 48 45 of 45" in summary
    assert "Donkey weight" in summary and "1 under ABC-234" in goats and "rejected in review" in goats

    card = tmp_path / "goats"
    shutil.copytree(kit.folder / "goats", card / "releases/2024-02-02")
    (card / "card.toml").write_text("")
    columns = {name: f"visit/goats_{name}" for name in ("Weight", "Girth", "Length")}
    assert api.validate(card, path, pdf, column=columns).code == code
    (page,) = read_pdf(pdf)
    assert f"version {code}, from the release of 2024-02-02" in page and "Signature" in page
    pdf.write_bytes(pdf.read_bytes() + b"signed")
    with pytest.raises(InputError, match="is there already"):
        api.validate(card, path, pdf, column=columns)
