"""What is exported, and how it is kept current. These need no engine."""

import csv
import json
import re
import subprocess
import sys
import tomllib

import numpy as np
import openpyxl
import pytest
from markupsafe import Markup

from fieldcard import api
from fieldcard.dataset.cases.export_names import name_in_own_unit, name_question
from fieldcard.exports.formulas import XPATH
from fieldcard.exports.registry import EXPORT_FILES
from fieldcard.rule.expression.operations import OPERATIONS
from tests.herd import GIRTH_SPEC, edit, run, snapshot, write_card
from tests.paper.random_cards import adjustment
from tests.paper.random_cards import card as formula_card

from .engines import KIT, read_sheet

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")
HOSTILE = '=A1 </script><img src=x> *b* ${Girth} [a](b) "q"'
EVERY_KIND = [word for kind in EXPORT_FILES for word in ("--to", kind)]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fieldcard.exports.workbook.ROWS", 5)


def write_hostile_card(folder, card=""):
    text = json.dumps(HOSTILE)
    (folder / "card.toml").write_text(
        f'title = {text}\ntarget = {{ column = "Weight", unit = "kg" }}\n'
        f'[[measure]]\ncolumn = "Girth"\nunit = "cm"\nrange = [60, 100]\nhow = {text}\n'
        f'[[adjust]]\ncolumn = "=Kind"\ngroups = [["plain"], [{text}]]\nvalues = [0, 2]\n'
        f'[model]\nformula = "Girth^2 / 100"\nadjust = "add"\n[card]\ncautions = [{text}]\n{card}'
        f"[dose]\ndrug = {text}\nroute = {text}\napproved_by = {text}\n"
        "mg_per_kg = 2\nmg_per_ml = 20\nsyringe_step = 0.5\nsafe_range = [1, 3]\n"
    )


def test_every_operation_can_be_exported():
    for name, operation in OPERATIONS.items():
        assert "x" in XPATH.call(name, *"xy"[: operation.operands])


def test_exports_follow_the_card_and_go_with_its_rule(tmp_path):
    card, folder = write_card(tmp_path), tmp_path / "output/goats"
    assert run("export", card, *EVERY_KIND, "--lang", "en").exit_code == 0
    first, old = snapshot(folder), api.read_rule(folder).rule().code
    site = {f"phone-site/{name}" for name in ("icon-192.png", "icon-512.png", "manifest.json", "worker.js")}
    assert {*first} - site == {*EXPORT_FILES.values(), "rule.json", "verification.json", ".manifest.json"}
    assert "up to date" in run("export", card, *EVERY_KIND, "--lang", "en").output

    edit(card / "card.toml", '"anaesthetic"', '"antibiotic"')
    assert "phone.html" in run("build", card, "--only", "nomogram", "--check").output
    assert run("build", card, "--only", "nomogram").exit_code == 0
    new = api.read_rule("output/goats").rule().code
    assert new != old and new in (folder / "phone.html").read_text("utf-8")
    assert openpyxl.load_workbook(folder / "calculator.xlsx").sheetnames[0] == new
    assert new in read_sheet(folder / "xlsform.xlsx", "settings")[1]

    (folder / ".manifest.json").unlink()
    edit(card / "card.toml", '"antibiotic"', '"anaesthetic"')
    assert run("fit", card).exit_code == 0
    assert not {*snapshot(folder)} & {*EXPORT_FILES.values()}
    assert (
        run("verify", card).exit_code
        == run("export", card, "--to", "phone-site", "--lang", "en").exit_code
        == 0
    )


def test_only_a_verified_card_is_exported(tmp_path):
    assert run("export", write_card(tmp_path / "bad", noise=0.3), "--to", "phone", "-o", "bad").exit_code == 1
    card = write_card(tmp_path)
    run("fit", card)
    refused = run("export", card, "--to", "phone")
    assert refused.exit_code == 1 and "not verified" in refused.output
    assert not list(tmp_path.rglob("phone.html"))


def test_a_workbook_that_was_filled_in_is_never_lost(tmp_path):
    write_hostile_card(tmp_path)
    path = api.export(tmp_path, "workbook").folder / "calculator.xlsx"
    fresh, book = path.read_bytes(), openpyxl.load_workbook(path)
    book.worksheets[0]["B2"] = 150
    book.save(path)
    filled = path.read_bytes()
    api.export(tmp_path, "workbook")
    assert path.read_bytes() == fresh
    assert [each.read_bytes() for each in path.parent.glob("calculator-edited-*.xlsx")] == [filled]


def test_an_unfinished_language_is_left_out_unless_it_is_named(tmp_path):
    card = write_card(tmp_path, '[card]\ncautions = ["Goats with three horns"]\n')
    done = run("export", card, "--to", "xlsform")
    assert done.exit_code == 0 and "leaves out these unfinished languages: am, ar" in done.output
    header = read_sheet(tmp_path / "output/goats/xlsform.xlsx", "survey")[0]
    assert [name for name in header if name.startswith("label")] == ["label::English (en)"]
    refused = run("export", card, "--to", "phone", "--lang", "sw")
    assert refused.exit_code == 2 and "--exports --lang sw" in refused.output


def test_text_stays_text_in_cells_and_in_a_forms_markup(tmp_path):
    write_hostile_card(tmp_path)
    folder = api.export(tmp_path, ["workbook", "xlsform"]).folder
    for name in ("calculator.xlsx", "xlsform.xlsx"):
        cells = [cell for sheet in openpyxl.load_workbook(folder / name) for row in sheet for cell in row]
        own = [cell for cell in cells if re.search("script|=Kind", str(cell.value))]
        assert len(own) > 4 and {cell.data_type for cell in own} == {"s"}
    for row in read_sheet(folder / "xlsform.xlsx", "survey"):
        for text in (cell for cell in row if "script" in str(cell)):
            assert not re.search(r"</script|<img|\$\{Girth|\]\(| \*b", text)
            assert HOSTILE in text.replace("\u2060", "").replace("\\", "")


def export_formula(folder, kind, **levels):
    more = "".join(adjustment(column, effects) for column, effects in levels.items())
    (folder / "card.toml").write_text(formula_card("a * 2", [(40, 90)], more=more), encoding="utf-8")
    return api.export(folder, kind).folder / EXPORT_FILES[kind]


def test_a_workbook_is_safe_from_a_spreadsheets_own_changes(tmp_path):
    path = export_formula(tmp_path, "workbook", Cross={"1/2": 0, "3/4": 2}, Age={"<2": -1, "2-5": 0})
    row = openpyxl.load_workbook(path).worksheets[0][3]
    # "3/4" and "2-5" must not become dates, nor "2:30" a time.
    assert [cell.number_format for cell in row[2:4]] == ["@", "@"]
    # A reference to a yellow cell would follow it when it is cut and pasted.
    named = {letter for cell in row[4:] for letter in re.findall(r"\b([A-Z]+)3\b", cell.value)}
    assert "E" in named and not named & {*"ABCD"}


def test_labels_in_a_kobo_download_are_read_back(tmp_path):
    path = export_formula(tmp_path, "xlsform", Breed={"local_cross": 0, "east_african_zebu": 2, "#1": 3})
    labels = [row[2] for row in read_sheet(path, "choices")[1:]]
    assert not re.search(r"_.*_|^#", "\n".join(labels[1:]), re.MULTILINE)
    assert list(api.predict(path.parent, {"a": [50] * 3, "Breed": labels}).estimate) == [100, 102, 103]


def test_a_download_with_labels_in_any_language_goes_straight_into_validate(tmp_path, monkeypatch):
    monkeypatch.delenv("FIELDCARD_DATA", raising=False)
    path = api.export("donkeys", "xlsform", lang=["sw", "ar", "fr"]).folder / "xlsform.xlsx"
    survey, choices = (
        [dict(zip(header, row, strict=True)) for row in rows]
        for header, *rows in (read_sheet(path, "survey"), read_sheet(path, "choices"))
    )
    donkeys = [
        {"Girth": g, "Length": 96, "BCS": "2.5", "Age": "<2", "Weight": 2 * g - 92} for g in range(100, 130)
    ]
    for label in ("label::Swahili (sw)", "label::Arabic (ar)", "label::French (fr)"):
        shown = {choice["level"]: choice[label] for choice in choices}
        with (tmp_path / "kobo.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter=";")
            writer.writerow(row.get(label) or row["name"] for row in survey)
            for donkey in donkeys:
                writer.writerow(shown.get(cell := donkey.get(row["name"]), cell) for row in survey)
        score = api.validate(path.parent, tmp_path / "kobo.csv").score
        assert score.within == score.rows == 30


@pytest.mark.parametrize(
    ("column", "unit", "header", "question"),
    [
        ("Girth", "in", "Girth", "Girth"),
        ("Heart girth (cm)", "cm", "Heart girth (cm)", "Heart_girth_cm"),
        ("girth_cm", "in", "girth (in)", "girth_in"),
        ("Âge", "", "Âge", "Age"),
        ("2nd R&D score", "", "2nd R&D score", "_2nd_R_D_score"),
        ("Creatinine (mg/dL)", "mg/dL", "Creatinine (mg/dL)", "Creatinine"),
        ("Area (m²)", "m²", "Area (m²)", "Area_m2"),
    ],
)
def test_a_name_never_gives_another_unit_than_the_rules(column, unit, header, question):
    assert (name_in_own_unit(column, unit), name_question(column, unit)) == (header, question)


def test_kobos_own_columns_and_straightened_quotes_are_not_mistaken(tmp_path):
    folder = export_formula(tmp_path, "xlsform", Status={"dry": 0, "N’Dama": 2}).parent
    record = {"a": [50], "status": ["N'Dama"], "_status": ["submitted_via_web"]}
    assert list(api.predict(folder, record).estimate) == [102]


@pytest.mark.parametrize("step", [1, 0.5])
def test_the_label_of_a_fitted_band_reads_back_as_that_band(tmp_path, step):
    rows = [(60 + n % 31, step * (1 + n % 23)) for n in range(300)]
    lines = [
        f"{(g - 30) * (1 + n % 7 / 300) + 6 * (age > 9 * step)},{g},{age}" for n, (g, age) in enumerate(rows)
    ]
    (tmp_path / "goats.csv").write_text("\n".join(["Weight,Girth,Age", *lines]))
    (tmp_path / "card.toml").write_text(f'{GIRTH_SPEC}[[adjust]]\ncolumn = "Age"\nunit = "years"\n')
    folder = api.export(tmp_path, "xlsform", lang="en").folder
    _, names, labels, *_ = zip(*read_sheet(folder / "xlsform.xlsx", "choices")[1:], strict=True)
    by_name, by_label = (api.predict(folder, {"Girth": 70, "Age": ages}).estimate for ages in (names, labels))
    assert list(by_label) == list(by_name) and by_name[-1] > by_name[0]


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    (folder / "card.toml").write_text(KIT + 'note = "Shake it well."\n', encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fieldcard.exports.workbook.ROWS", 5)
        return api.export(folder, [*EXPORT_FILES], out=folder / "out", lang="en").folder


@pytest.mark.parametrize("kind", [*EXPORT_FILES, "predict"])
def test_a_labels_facts_reach_every_export_in_the_order_of_use(kit, kind):
    if kind == "predict":
        words = run("predict", kit, "Girth=80", "Length=70").stderr
    elif kind == "xlsform":
        words = " ".join(str(row[2]) for row in read_sheet(kit / "xlsform.xlsx", "survey"))
    elif kind == "workbook":
        words = " ".join(next(openpyxl.load_workbook(kit / "calculator.xlsx").active.values))
    else:
        words = Markup((kit / EXPORT_FILES[kind]).read_text("utf-8").replace("<p", " <p")).striptags()
    facts = [
        *("Label: 7.5 mg/kg. This chart: ", "Milk: 3 days", "Not for: milking animals; pregnant animals"),
        *("On the skin", "At most 3 mL in one place.", "300 000 units/mL", "3 doses, one every 24 hours"),
        *("Label: 20 000 units/kg.", "70 mg/mL once mixed", "Not for: milking animals"),
        *(
            "holds 1050 mg of the drug. Mix it with 12.5 mL of sterile water. This makes 15 mL.",
            "Into a muscle",
        ),
        *("200 + 250 mg/mL", "Under the skin", "Shake it well.", "Label: 1 mL per 10 kg."),
    ]
    assert re.search(".*".join(map(re.escape, facts)), " ".join(words.split()))


def test_a_workbooks_filter_covers_the_herd_and_is_allowed(kit):
    sheet = openpyxl.load_workbook(kit / "calculator.xlsx").active
    assert sheet.auto_filter.ref == sheet.dimensions
    assert sheet.protection.sheet and not sheet.protection.autoFilter


def test_a_workbooks_header_row_shows_all_its_lines(kit):
    sheet = openpyxl.load_workbook(kit / "calculator.xlsx").active
    lines = max(len(header.splitlines()) for header in next(sheet.values))
    assert lines > 8 and sheet.row_dimensions[1].height >= lines * 12


def test_a_form_needs_no_measures_for_an_animal_that_was_weighed(kit):
    header, *rows = read_sheet(kit / "xlsform.xlsx", "survey")
    asked = {row[1]: row[header.index("required")] for row in rows if row[0] == "decimal"}
    assert list(asked.items()) == [
        ("Weight", None),
        ("Girth", "${Weight} = ''"),
        ("Length", "${Weight} = ''"),
    ]


def test_predict_doses_by_a_weighed_weight_and_says_what_it_cannot_dose(kit):
    chart = api.read_rule(kit).rule().doses
    found = api.predict(
        kit,
        {
            "Girth": [80, 80, 80, "", 95, 80],
            "Length": [70] * 4 + [85, 70],
            "Weight": ["", 20, "2o", 6, "", 2],
        },
    )
    assert found.status == [
        "ok",
        "dosed by scale weight",
        "no dose: Weight is not a number",
        "dosed by scale weight; no dose of Madeupantel bolus",
        "no dose of Fictamisole",
        f"no dose: the scale weight is outside the bands, 3 to {chart.spans[-1][1]:g} kg",
    ]
    for row, weight in ((0, 41.336), (1, 20), (3, 6), (4, 70.78)):
        band = int(found.band[row])
        assert chart.edges[band - 1] <= weight < chart.edges[band]
        assert found.doses["Duofiction"][row] == pytest.approx(weight / 10, rel=0.25)
    assert all(np.isnan(amounts[[2, 5]]).all() for amounts in found.doses.values())
    notes = "\n".join(found.list_notes(one_animal=False, with_range=False))
    assert (
        "in 2 of 6 rows" in notes and "no dose for the weight in 3 of" in notes and "No estimate" not in notes
    )


def test_a_rejected_record_gets_no_dose_by_its_weight(kit):
    found = api.predict(kit, {"Weight": [20, 20], "_validation_status": ["Approved", "Not Approved"]})
    assert list(np.isnan(found.band)) == [False, True] and "rejected" in found.status[1]


def test_predict_needs_only_a_weight_and_gives_one_animals_places(kit):
    done = run("predict", kit, "Weight (lb)=88", "--json")
    answer = json.loads(done.stdout)
    (row,) = answer["rows"]
    assert (row["status"], row["estimate"]) == ("dosed by scale weight", None)
    assert (
        6 < row["Nonsuchcycline LA"] <= 9
        and f"Give {row['Nonsuchcycline LA']:g} mL, in 3 places" in done.stderr
    )
    assert answer["drugs"]["Imaginicillin"]["strength"] == "300 000 units/mL"
    assert "Or give Weight" in run("predict", kit, "Girth=80").stderr
    code = "import sys, fieldcard.cli as c; c.cli(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, "predict", kit, "Weight=6"], text=True)
    assert not {"pandas", "scipy", "weasyprint", "babel", "jinja2"} & set(loaded.split())


BREEDS = [
    "Race d Ete",
    "Race d'Été",
    "Race_d_Ete",
    "Boer, pure & <cross>",
    'Galla "white"',
    "Осёл",
    "Мул",
    "N/A?",
]
BREEDS += ["(3)", "3", "3/4", "<2", "under 2", "2.5", "5–10", "20+"]


def test_choices_get_plain_names_which_read_back_as_their_levels(tmp_path):
    path = export_formula(tmp_path, "xlsform", Breed={level: n for n, level in enumerate(BREEDS)})
    names = [row[1] for row in read_sheet(path, "choices")[1:]]
    assert all(re.fullmatch(r"[A-Za-z0-9_.-]+", name) for name in names)
    assert len({name.casefold() for name in names}) == len(BREEDS)
    assert {"Race_d_Ete", "Boer_pure_cross", "Galla_white", "3", "2.5", "5-10", "20_plus"} < set(names)
    for download in (names, BREEDS):  # a form of 0.2.0 named each choice by its level
        found = api.predict(path.parent, {"a": 50, "Breed": download})
        assert list(found.estimate) == [100 + n for n in range(len(BREEDS))]


@pytest.mark.parametrize("like", [[], ["--like", "donkeys"]])
def test_a_new_card_from_a_download_has_the_forms_levels(tmp_path, like):
    ages = {"under_2": "<2", "2-5": "2-5", "over_20": ">20"}
    lines = ["Weight (kg),Girth (cm),Length (cm),Age,level_2,estimate_step_1,_uuid"]
    for n in range(90):
        (name, level), girth = list(ages.items())[n % 3], 100 + n % 31
        weight = 2.6 * girth - 150 + n % 7 + 9 * (n % 3)
        lines.append(
            f"{weight:.1f},{girth},{girth - 22 + n % 5},{name},{'' if like else level},{girth * 2.2:.1f},u{n}"
        )
    (tmp_path / "kobo.csv").write_text("\n".join(lines))
    assert run("new", "kobo.csv", *like, "-o", "card").exit_code == 0
    spec = tomllib.loads((tmp_path / "card/card.toml").read_text())
    assert {part["column"] for part in spec["measure"]} == {"Girth (cm)", "Length (cm)"}
    assert [part["spellings"] for part in spec["adjust"]] == [{"under_2": "<2", "over_20": ">20"}]
