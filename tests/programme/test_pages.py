"""Read a programme's finished PDFs, and hold them against its saved rules and `predict`."""

import re
from io import BytesIO
from itertools import pairwise

import numpy as np
import pdfplumber
import pytest
import tomlkit
from pypdf import PdfWriter
from pypdf.generic import ContentStream, NameObject, TextStringObject

from fieldcard import api
from fieldcard.render.pdf.binding import mount_pdfs, pair_for_folding
from fieldcard.render.programme.booklet import place_sections
from fieldcard.workflows.pack.print_tasks import PrintTask
from tests.herd import DOSE, pages, run, write_card
from tests.paper.reader.band_tables import find_in_grid, read_grids, read_lists
from tests.paper.reader.doses import read_chart
from tests.paper.reader.page import open_pages
from tests.programme.examples import TEXT, settings, write_programme

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")
ZEBU = """card = "zebu"

[[species.dose]]
product = "Examplazole 10%"
mg_per_kg = 8
safe_range = [5, 12]
not_for = "pregnant"
"""
VALLEY = TEXT[: TEXT.index('card = "donkeys"')] + ZEBU
DRUG, SPECIES = "Examplazole 10%", ("goats", "zebu")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = tmp_path_factory.mktemp("pages")
    return api.build(write_programme(home / "valley", VALLEY), out=home / "out", impose="a4")


@pytest.fixture(scope="module")
def booklet(built):
    """The booklet's pages, without the words on their tabs."""
    printed = open_pages(built.folder / "en/pack.pdf")
    return [page._replace(runs=[r for r in page.runs if 10 < r.x < page.width - 10]) for page in printed]


def find_sides(booklet, code):
    """Follow the cover to a species' two pages."""
    number = int(re.search(rf"Version {code} Page (\d+)", booklet[0].text)[1])
    assert number % 2 == 0  # so that they face each other
    return booklet[number - 1 : number + 1]


def read_band(front, animal):
    if len(animal) == 2:
        return find_in_grid(*read_grids([front]), animal["Girth"], animal["Length"])
    ((column,),) = read_lists([front])
    return next((band for low, high, band in column if low <= animal["Girth"] <= high), None)


def predict(folder, animals):
    found = api.predict(folder, {name: [each[name] for each in animals] for name in animals[0]})
    rows = zip(found.band, found.doses[DRUG], strict=True)
    return [tuple(None if np.isnan(x) else x for x in row) for row in rows]


@pytest.mark.parametrize("index", range(2), ids=SPECIES)
def test_the_booklet_and_the_approval_give_the_doses_of_predict(built, booklet, index):
    folder = built.folder / SPECIES[index]
    rule = api.read_rule(folder).rule()
    front, back = find_sides(booklet, rule.code)
    approval = open_pages(built.folder / "approval.pdf")[index]
    for page in (front, back, approval):
        assert set(re.findall(r"\b\w{3}-\w{3}\b", page.text)) == {rule.code}
    column = read_chart([back])[DRUG]
    assert read_chart([approval]) == {DRUG: column}
    assert (column.strength, column.label) == ("100 mg/mL", ("7.5 mg/kg", "8 mg/kg")[index])
    assert ("1 mL per 13.3 kg", "1 mL per 12.5 kg")[index] in approval.text
    assert all(words in approval.text for words in ("Assumed.", "Signature", ("6–15", "5–12")[index]))

    random, amounts = np.random.RandomState(index), {row.band: row.amount for row in column.rows}
    animals = [{m.column: random.randint(m.low - 3, m.high + 4) for m in rule.measures} for _ in range(400)]
    bands = [read_band(front, animal) for animal in animals]
    assert [(band, amounts.get(band)) for band in bands] == predict(folder, animals)
    assert {*bands} >= {None, *list(amounts)[1:-1]}


@pytest.mark.parametrize("index", range(2), ids=SPECIES)
def test_the_answers_are_those_of_the_booklet_and_of_predict(built, booklet, index):
    folder, training = built.folder / SPECIES[index], pages(built.folder / "en/training.pdf")
    rule = api.read_rule(folder).rule()
    front, _ = find_sides(booklet, rule.code)
    questions, answers = training[1 + index], training[3 + index]
    assert len(training) == 5 and rule.code in questions and rule.code in answers and " mL" not in questions

    rows = re.split(r" \d+ (?=Girth \d+ cm (?!would))", answers)[1:]
    marks = iter(re.search(r"(?: \d+)+(?= Version)", answers)[0].split())  # pictures are drawn last
    animals = [
        {m.column: float(re.search(rf"{m.column} (\d+)", row)[1]) for m in rule.measures} for row in rows
    ]
    assert len(rows) == 10
    expected = predict(folder, animals)
    for number, row, animal, (band, amount) in zip(range(1, 11), rows, animals, expected, strict=True):
        assert " ".join(f"{value:g}" for value in (number, *animal.values())) in questions
        assert read_band(front, animal) == band
        assert (None if f" – {DRUG}" in row else int(next(marks))) == band
        is_barred = band is None or "must not get" in row
        assert re.search(r"[\d.]+ mL|No dose", row)[0] == ("No dose" if is_barred else f"{amount:g} mL")
        if edge := re.search(r"Girth (\d+) cm would give band (\d+)", row):
            assert read_band(front, animal | {"Girth": int(edge[1])}) == int(edge[2]) != band
    lessons = "edge of a band", "outside the card's limits", "must not get", ("milked", "is pregnant")[index]
    assert [answers.count(lesson) for lesson in lessons] == [1] * 4


def test_the_imposed_sheets_fold_into_the_booklet(built):
    original = pages(built.folder / "en/pack.pdf")
    sides = pages(built.folder / "en/pack-imposed.pdf")
    expected = [(8, 1), (2, 7), (6, 3), (4, 5)]
    for side, numbers in zip(sides, expected, strict=True):
        assert sorted("".join(side.split())) == sorted(
            "".join("".join(original[n - 1] for n in numbers).split())
        )


@pytest.mark.parametrize(("rtl", "paper"), [(False, "a4"), (True, "letter")])
def test_a_booklet_opens_from_the_side_that_its_language_does(rtl, paper):
    writer = PdfWriter()
    for number in range(1, 9):  # each page has a bar as long as its number
        (content := ContentStream(None, writer)).set_data(f"50 50 {number} 1 re f".encode())
        writer.add_blank_page(419.5, 595.3).replace_contents(content)
    writer.create_viewer_preferences()
    writer.root_object[NameObject("/Lang")] = TextStringObject("en")
    writer.write(frame := BytesIO())
    with pdfplumber.open(BytesIO(pair_for_folding(mount_pdfs(frame.getvalue(), [], rtl), paper))) as pdf:
        found = [
            [round(r["width"] / r["height"]) for r in sorted(p.rects, key=lambda r: r["x0"])]
            for p in pdf.pages
        ]
        assert pdf.pages[0].width <= {"a4": 842, "letter": 792.01}[paper]
    assert [pair[:: -1 if rtl else 1] for pair in found] == [[8, 1], [2, 7], [6, 3], [4, 5]]


def test_sections_start_on_left_pages_and_fill_whole_sheets():
    random = np.random.RandomState(0)
    for counts in (random.randint(1, 6, random.randint(2, 14)).tolist() for _ in range(200)):
        starts, length = place_sections(counts)
        blanks = [
            after - start - count
            for (start, after), count in zip(pairwise([*starts, length + 1]), counts, strict=True)
        ]
        assert length % 4 == 0 and not any(start % 2 for start in starts)
        assert {*blanks[:-1]} <= {0, 1} and 0 <= blanks[-1] <= 3


def test_a_changed_dose_is_a_draft_on_every_side_and_a_failure_keeps_the_pack(tmp_path, monkeypatch):
    text = TEXT[: TEXT.index('card = "goats"')] + ZEBU
    folder, out = write_programme(tmp_path / "valley", text), tmp_path / "out"
    first, names = api.release(folder, out=out), ("en/pack.pdf", "en/training.pdf", "approval.pdf")
    released = " ".join(side for name in names for side in pages(first.folder / name))
    assert "approved by: Example Vet Office" in released and "DRAFT" not in released

    write_programme(folder, text.replace("mg_per_kg = 8", "mg_per_kg = 9"))
    said = run("build", folder, "-o", out, "--workers", "1").output
    assert re.search(r"zebu +version \S+\n +Not checked on any data.*\n +Examplazole 10%: .* 9.mg/kg", said)
    for side in (side for name in names for side in pages(out / "valley" / name)):
        assert "DRAFT" in side and "Vet Office" not in side and first.versions["zebu"] not in side

    before, produce = {name: (out / "valley" / name).read_bytes() for name in names}, PrintTask.produce

    def fail_last(task, path, *rest, **options):
        if path == "approval.pdf":
            raise api.InputError.of("overfull page", "It does not fit.")
        return produce(task, path, *rest, **{**options, "check": True})

    monkeypatch.setattr(PrintTask, "produce", fail_last)
    write_programme(folder, text.replace("mg_per_kg = 8", "mg_per_kg = 10"))
    with pytest.raises(api.InputError, match=r"line 13: zebu: .t does not fit"):
        api.build(folder, out=out)
    assert before == {name: (out / "valley" / name).read_bytes() for name in names}


def test_an_approval_says_what_the_doses_rest_on(tmp_path, monkeypatch):
    monkeypatch.delenv("FIELDCARD_DATA", raising=False)
    built = api.build("donkeys-dosing", out=tmp_path, only="approval")
    (page, *_), rule = pages(built.folder / "approval.pdf"), built.rule.rule()
    assert f"version code {rule.code}" in page and "Checked earlier." in page and "Checked here" not in page
    assert all(drug.name in page for drug in rule.doses.drugs)
    # New doses for a card whose data are not here can only be tried on simulated animals.
    built = api.build(write_programme(tmp_path / "valley"), out=tmp_path / "out", only="approval")
    assert "Checked elsewhere." in pages(built.folder / "approval.pdf")[1]
    with pytest.raises(api.InputError, match="no doses to approve"):
        api.build("zebu", out=tmp_path, only="approval")


def test_an_approval_keeps_its_language_and_says_here_only_with_the_data(tmp_path):
    def build(**options):
        return pages(api.build(card, out=tmp_path / "out", **options).folder / "approval.pdf")[0]

    card = write_card(tmp_path, DOSE)
    assert "Checked here." in build(only="approval")
    card = write_programme(tmp_path / "valley", TEXT[: TEXT.index('card = "goats"')] + ZEBU)
    assert "Assumed." in build(only="approval") and "Assumed." in build(lang="fr")
    assert "Supposée." in build(only="approval", lang="fr")


def test_amounts_that_do_not_fit_above_the_signature_follow_overleaf(tmp_path):
    stated = settings()
    (product,), (goats, _) = stated["product"], stated["species"]
    names = [f"{letter}xample 10%" for letter in "ABCDE"]
    stated["product"] = [product | {"name": name} for name in names]
    stated["species"] = [goats | {"dose": [goats["dose"][0] | {"product": name} for name in names]}]
    folder = write_programme(tmp_path / "valley", tomlkit.dumps(stated))
    built = api.build(folder, out=tmp_path / "out", only="approval")
    front, back = open_pages(built.folder / "approval.pdf")
    rule, chart = api.read_rule(built.folder / "goats").rule(), read_chart([back])
    assert "Signature" in front.text and rule.code in back.text
    for drug in rule.doses.drugs:
        assert tuple(row.amount for row in chart[drug.name].rows) == drug.amounts
