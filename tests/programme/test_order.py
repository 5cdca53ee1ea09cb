from fractions import Fraction
from math import ceil

import openpyxl
import pytest

from fieldcard import api
from fieldcard.errors import InputError
from tests.exports.engines import convert_workbooks
from tests.programme.examples import TEXT, write_programme
from tests.programme.kit import PACKS


def find_row(sheet, *cells):
    return next(row for row in sheet.iter_rows() if [cell.value for cell in row[: len(cells)]] == [*cells])


EDITS = {
    "as written": [],
    "other numbers": [(["Goat weight"], 2, 999), (["Goat weight"], 3, 41.5), (["Wastage to add (%)"], 2, 0)],
    "no head": [(["Donkey weight"], 2, None)],
    "words for a head": [(["Donkey weight"], 2, "many")],
    "none kept": [(["Donkey weight"], 2, 0), (["Donkey weight"], 3, None)],
    "too heavy for one drug": [(["Goat weight"], 3, 60)],
    "off the chart": [(["Goat weight"], 3, 1)],
    "no wastage": [(["Wastage to add (%)"], 2, None)],
    "a share": [(["Imaginicillin", "Goat weight"], 2, 5), (["Duofiction"], 5, 100)],
}


@pytest.fixture(scope="module")
def orders(kit, tmp_path_factory):
    """The packs of each product, as LibreOffice shows them after each of the edits."""
    scratch = tmp_path_factory.mktemp("orders")
    for name, edits in EDITS.items():
        book = openpyxl.load_workbook(kit.folder / "order.xlsx")
        for start, column, value in edits:
            cell = find_row(book.worksheets[0], *start)[column]
            assert not cell.protection.locked
            cell.value = value
        book.save(scratch / f"{name}.xlsx")
    read = convert_workbooks(scratch)
    return {name: {row[0]: row[2] for row in read(f"{name}-Order*.csv")[5:13]} for name in EDITS}


def count_packs(kit, herds, wastage=10):
    """Add up the order in exact fractions, from the doses that each chart prints."""
    needs = dict.fromkeys((each.name for each in kit.programme.products), 0)
    for species, (treatments, kg) in herds.items():
        chart = api.read_rule(kit.folder / species).rule().doses
        band = sum(edge <= kg for edge in chart.edges) - 1
        for drug in chart.drugs:
            each = Fraction(str(drug.amounts[band])) * {"Imaginicillin": 4}.get(drug.name, 1)
            needs[drug.name] += treatments * each / {"Supposazene": 15}.get(drug.name, 1)
    packs = {name: PACKS.get(name, 250) or 100 for name in needs}
    return {name: str(ceil(needs[name] * (100 + wastage) / 100 / packs[name])) for name in needs}


def test_libreoffice_counts_the_packs_of_an_independent_sum(kit, orders):
    no_pack = {"Duofiction": "Fill in: In one pack"}
    goats, donkeys = {"goats": (1234 * 2, 28)}, {"donkeys": (77 * 3, 150)}
    usual = count_packs(kit, goats | donkeys)
    assert orders["as written"] == usual | no_pack
    assert orders["other numbers"] == count_packs(kit, {"goats": (999 * 2, 41.5)} | donkeys, 0) | no_pack
    assert orders["none kept"] == count_packs(kit, goats) | no_pack
    share = count_packs(kit, {"goats": (Fraction(1234 * 2, 20), 28)})["Imaginicillin"]
    assert orders["a share"] == usual | {"Imaginicillin": share}


def test_a_number_that_is_lacking_never_counts_as_zero(orders):
    lacking = orders["as written"] | {"Examplazole 2.5%": "Donkey weight. Fill in: Number of animals"}
    assert orders["no head"] == orders["words for a head"] == lacking
    no_dose = "Goat weight. The chart has no dose at the usual weight."
    assert [name for name, packs in orders["too heavy for one drug"].items() if packs == no_dose] == [
        "Fictamisole"
    ]
    assert {*orders["off the chart"].values()} == {no_dose}
    assert {*orders["no wastage"].values()} == {"Fill in: Wastage to add (%)"}


def test_the_export_says_what_the_order_lacks(kit):
    (note,) = (note for note in kit.notes if note.kind == "order lacks")
    assert "Duofiction has no pack" in note and note.setting == ("product", 7)
    with pytest.raises(InputError, match="nothing to order"):
        api.make_pack(api.make_programme({"title": "Bare", "species": [{"card": "sheep"}]}), to="order")


def test_a_pack_that_was_stated_in_litres_is_pointed_out(kit, tmp_path):
    text = TEXT.partition('[[species]]\ncard = "donkeys"')[0].replace("pack = 1000", "pack = 1")
    exported = api.export(write_programme(tmp_path / "valley", text), "order", out=tmp_path / "out")
    (note,) = (note for note in (*kit.notes, *exported.notes) if note.kind == "small pack")
    assert "counted as 1 mL" in note and note.setting == ("product", 0, "pack")
