"""No message on the page names a flag, a key or a line of a file, whatever slip is made in a form."""

import re
import tomllib
from itertools import cycle, product

import pytest

from fieldcard.browser.forms import FORMS, list_changes
from fieldcard.browser.jobs import cards, starting
from fieldcard.browser.jobs.opening import open_project
from fieldcard.browser.messages import show_problem
from fieldcard.browser.saving.project import start_project
from fieldcard.browser.steps import list_card_fields, list_programme_fields
from fieldcard.card_files import NamedFile
from fieldcard.errors import FieldcardError
from fieldcard.spec.load import make_spec
from fieldcard.spec.programme.load import make_programme
from tests.herd import goats

JARGON = re.compile(
    r"--\w|`|\[\[?\w|\w = |\b[a-z]+_[a-z_]+\b|\bline \d|\.toml|\.json|\.po\b"
    r"|\bspec\b|fieldcard [a-z]+|in quotes"
)
SLIPS = ["", "0", "-1", "0.003", "0.7", "3", "75", "5000", "1,000", "abc", "1 mL per 3 kg", "x" * 2100]
COMMON = {"route": "By mouth", "approved_by": "A vet"}
LABELS = [
    {"drug": "Examplazole 10%", "percent": 10, "mg_per_kg": 7.5, "syringe_step": 0.5, "safe_range": [6, 15]},
    {
        "drug": "Fictamycin 200",
        "mg_per_ml": 200,
        "per_weight": "1 mL per 10 kg",
        "syringe_step": 1,
        "route": "IM",
    },
    {"drug": "Samplectin 300 mg", "mg_per_tablet": 300, "mg_per_kg": 5, "from_kg": 10, "to_kg": 80},
    {"drug": "Mockacillin 300,000 IU/mL", "units_per_ml": 300000, "units_per_kg": 20000, "syringe_step": 0.5},
    {"drug": "Testazene sachet", "powder": {"mg": 1050, "water_ml": 12.5, "makes_ml": 15}, "mg_per_kg": 3.5},
    {"drug": "Dummix", "strength": "1.5% + 3%", "per_weight": "1 mL per 2 kg", "syringe_step": 1},
    {
        "drug": "Powder of IU 18.7 mg/g",
        "percent": 60,
        "mg_per_kg": 1,
        "syringe_step": 1,
        "course": {"doses": 2},
    },
]


def list_jargon(problems, settings):
    shown = (show_problem(problem, settings) for problem in problems)
    return {each.text for each in shown if JARGON.search(f"{each.about} {each.text}")}


def type_in(settings, field, texts):
    """Return the settings as a form would leave them."""
    settings = tomllib.loads(settings) if isinstance(settings, str) else dict(settings)
    for _, value in list_changes([field], settings, {field.name: texts}):
        table = settings
        for key in field.path[:-1]:
            inner = table[key] if isinstance(key, int) else table.get(key, {})
            table[key] = table = inner.copy()
        table.pop(field.path[-1], None)
        table.update({} if value is None else {field.path[-1]: value})
    return settings


def test_every_slip_in_every_field_is_told_in_the_forms_own_words():
    files, found, count = starting.copy_ready_card("goats"), set(), 0
    ready = tomllib.loads(files["card.toml"].decode())
    ready["card"]["issued"] = "2027-01-04"
    forms = [(ready | {"dose": [COMMON | label]}, "products") for label in LABELS]
    forms += [(ready, "look"), (ready, "animals"), (ready | {"data": {"file": "a.csv"}}, "animals")]
    for sound, step in forms:
        for field, slip in product(list_card_fields(sound, step, 0), SLIPS):
            texts = [slip, "9"] if field.control == "pair" else [slip]
            texts = ["2026-01-01"] if field.control == "date" else texts
            if field.control in ("choice", "colour", "tick"):
                continue
            try:
                make_spec(settings := type_in(sound, field, texts), files)
            except FieldcardError as error:
                found |= list_jargon(error.problems, settings)
                count += 1
    assert count > 1000 and sorted(found) == []


def test_every_slip_in_a_programme_is_told_in_the_forms_own_words():
    drug = {"name": "Examplazole 10%", "percent": 10, "route": "By mouth", "syringe_step": 0.5}
    species = {"card": "goats", "dose": [{"product": drug["name"], "mg_per_kg": 7.5}]}
    sound, found = {"title": "Kit", "approved_by": "A vet", "product": [drug], "species": [species]}, []
    for step, dose in (("products", None), ("species", None), ("species", 0)):
        for field in list_programme_fields(sound, step, 0, dose):
            for slip in ("", "0", "5000", "abc") * (field.control in ("text", "number")):
                try:
                    make_programme(settings := type_in(sound, field, [slip]))
                except FieldcardError as error:
                    found.append(list_jargon(error.problems, settings))
    assert len(found) > 50 and set().union(*found) == set()


def test_a_problem_names_its_product_and_stands_beside_its_field():
    ready = tomllib.loads(starting.copy_ready_card("goats")["card.toml"].decode()) | {"card": {}}
    settings = ready | {"dose": COMMON | {"drug": "Fictamycin 20%", "mg_per_ml": 20, "mg_per_kg": 5}}
    with pytest.raises(FieldcardError) as raised:
        make_spec(settings)
    shown = [show_problem(each, settings | {"dose": [settings["dose"]]}) for each in raised.value.problems]
    assert [(each.about, each.fields[0], each.is_blank) for each in shown] == [
        ("Fictamycin 20%", "dose.0.syringe_step", True),
        ("Fictamycin 20%", "dose.0.mg_per_ml", False),
    ]
    assert "means 200 mg/mL, but “Strength in mg/mL” is 20." in shown[1].text


def spoil(row, column, cell):
    rows = [line.split(",") for line in goats(60).splitlines()]
    for each in [rows[row]] if isinstance(row, int) else rows[row]:
        each[rows[0].index(column)] = cell
    return "\n".join(map(",".join, rows))


SHEETS = [
    *(spoil(3, "Girth", cell) for cell in ("7l", "30 in", "7000", "0", '"7,000"', "70,5")),
    *(spoil(slice(1, None), "Girth", cell) for cell in ("70", "")),
    spoil(slice(1, 50), "Weight", ""),
    spoil(3, "Weight", "900"),
    spoil(0, "Girth", "Weight"),
    spoil(0, "Weight", "Uzani"),
    spoil(0, "Girth", "Girth (in)"),
    spoil(5, "Sex", "2027-01-04"),
    goats(6),
    "1,2\n3,4\n",
    "",
]


def test_every_fault_of_a_spreadsheet_is_told_in_plain_words(tmp_path):
    found = set()
    for like, text in zip(cycle(["", "goats"]), SHEETS):
        problems, settings = [], {}
        try:
            files = starting.start_from_spreadsheet(like, NamedFile("animals.csv", text.encode()))
            project = start_project(tmp_path, "goats", files)
            settings = project.read_settings()
            problems += starting.show_columns(project, {})["refusals"]
            problems += starting.show_cells(project, {}).get("problems", ())
            if not problems and len(text) < 500:
                cards.show_verdict(project, {})
        except FieldcardError as error:
            problems += error.problems
        found |= list_jargon(problems, settings)
    assert sorted(found) == []


@pytest.mark.parametrize(
    "changes",
    [
        {("model", "formula"): text}
        for text in ("Girth^2 * Lenght", "Girth^2 * Length / 300", "Girth - Length", "Girth * (")
    ]
    + [
        {("measure", 0, "range"): None},
        {("measure", 0, "unit"): "in"},
        {("card", "languages"): ["english"]},
        {("dose", 0): COMMON | LABELS[0] | {"safe_range": [7.4, 7.6]}},
        {("dose", 0): COMMON | LABELS[0] | {"syringe_step": 50}},
        {("dose", 0): COMMON | LABELS[1] | {"per_weight": "3 mL per 10 kg"}},
        {("dose", 0): COMMON | LABELS[0] | {"max_mg": 1}},
        {("dose", 0): COMMON | LABELS[0] | {"from_kg": 500}},
        {("dose", 0): COMMON | LABELS[0], ("card", "scale_from"): 500},
    ],
)
def test_a_card_that_cannot_be_fitted_or_verified_says_so_in_plain_words(tmp_path, changes):
    project = start_project(tmp_path, "goats", starting.copy_ready_card("goats"))
    project.write(project.with_changes(changes.items()))
    with pytest.raises(FieldcardError) as raised:
        cards.require_card(open_project(project))
    assert list_jargon(raised.value.problems, project.read_settings()) == set()


def test_a_ready_cards_own_data_have_no_say_in_how_a_users_file_is_read(tmp_path):
    text = "Pesé,Tour\n" + "".join(f"{girth**3 // 13000 + girth % 7},{girth}\n" for girth in range(160, 200))
    files = starting.start_from_spreadsheet("cattle", NamedFile("animals.csv", text.encode()))
    project = start_project(tmp_path, "cattle", files)
    with pytest.raises(FieldcardError, match="not settled"):
        open_project(project)
    assert "Pesé" in [column["header"] for column in starting.show_columns(project, {})["columns"]]
    roles = {"Pesé": ("target", "kg"), "Tour": ("like:Girth", "cm")}
    project.write(starting.choose_columns(project, roles))
    assert starting.show_cells(project, {})["used"] == 40


def test_every_setting_of_a_dose_has_a_field():
    from fieldcard.spec.dose import DoseSpec

    assert DoseSpec.model_fields.keys() <= {each.path[0] for fields in FORMS.values() for each in fields}
