import datetime
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from fieldcard.card_files import MOST_DATA_BYTES
from fieldcard.dataset.reading.data_file import read_table
from fieldcard.dataset.reading.numbers import parse_number
from fieldcard.errors import InputError
from tests.herd import goats

CLEAN = goats(40).replace("buck", "mâle")
HEAD, BODY = CLEAN.split("\n", 1)
FRAME = pd.read_csv(io.StringIO(CLEAN))
ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def xlsx(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def xls():
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("herd")
    for (row, column), cell in np.ndenumerate(np.array(ROWS, dtype=object)):
        sheet.write(row, column, cell)
    book.save(content)
    return content.getvalue()


def ods():
    FRAME.to_excel(content := io.BytesIO(), engine="odf", index=False)
    return content.getvalue()


def essence(dataset):
    levels = dataset.animals.levels["Sex"]
    columns = [dataset.actual, *dataset.animals.measures.values(), levels.codes]
    return dataset.measures, dataset.left_out, levels.names, [column.tolist() for column in columns]


VARIANTS = {
    "semicolons and decimal commas": EUROPEAN,
    "quoted decimal commas": re.sub(r"(\d+)\.(\d)", r'"\1,\2"', CLEAN),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + EUROPEAN,
    "titles": "Goats, 2024,,\nWeight\n,,,\n" + CLEAN,
    "unit row": f"{HEAD}\n(cm),cm,,kg\n{BODY}",
    "units in headers": f"Girth (cm),length_cm,Sex,Weight [kg]\n{BODY}",
    "units in cells": re.sub(r"(\.\d)\n", r"\1 kg\n", CLEAN),
    "empty rows and columns": CLEAN.replace("\n", ",\n\n,,\n").replace(",", ",,"),
    "spaces and case": f"{HEAD.upper()}\n{BODY}".replace(",", " ,\u00a0").replace("doe", "DOE", 3),
    "xlsx": xlsx(
        notes=[["See", "the"], ["next", "sheet"]], herd=[["Goats"], [], *([None, *r] for r in ROWS)]
    ),
    "xls": xls(),
    "ods": ods(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_gives_the_same_animals_however_it_was_saved(load, name):
    found = load(VARIANTS[name])
    assert essence(found) == essence(load(CLEAN))
    assert found.actual.tolist() == FRAME["Weight"].tolist()


@pytest.mark.parametrize(
    ("word", "encoding", "stated"),
    [
        ("männlich", "cp1252", ""),
        ("génisse", "cp1252", ""),
        ("Ogier śląski", "cp1250", ""),
        ("самка", "cp1251", "cp1251"),
        ("dişi", "cp1254", "cp1254"),
    ],
)
def test_code_pages(load, word, encoding, stated):
    found = load(CLEAN.replace("mâle", word).encode(encoding), f'encoding = "{stated}"')
    assert word in found.animals.levels["Sex"].names


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("mâle", "cp1252"),
        ("pequeño", "cp1252"),
        ("São João", "cp1252"),
        ("dişi", "cp1254"),
        ("koń", "cp1250"),
        ("mânză", "cp1250"),
    ],
)
def test_a_word_in_doubt_is_shown_only_if_its_column_is_used(load, refusal, word, encoding):
    said = refusal(CLEAN.replace("mâle", word).encode(encoding))
    assert f'"{word}"' in said and "--encoding" in said and "encoding = " in said
    noted = f"{HEAD},Note\n" + BODY.replace("mâle", "buck").replace("\n", f",{word}\n")
    assert len(load(noted.encode(encoding))) == 40


@pytest.mark.parametrize(
    ("cell", "value"),
    [("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234", 1234), ("1'234", 1234), ("1,234,567", 1234567),
     ("0,123", 0.123), ("−2,5", -2.5), ("1.2E+02", 120), ("١٢٫٥", 12.5), (".5", 0.5)],
)  # fmt: skip
def test_numbers(cell, value):
    assert parse_number(cell, None) == value


@pytest.mark.parametrize(
    "cell", ["1,234", "1l6", "1_000", "inf", "10²", "1,2,3", "12 34", "2-5", "<3", "1/2"]
)
def test_a_doubtful_number_is_not_guessed(cell):
    assert np.isnan(parse_number(cell, None))


def test_an_ambiguous_cell_is_named_until_the_file_or_the_spec_settles_it(load, refusal):
    rows = [f"{g};{g - 9};doe;1,{g}5" for g in range(60, 80)]
    content = "\n".join(["Girth;Length;Sex;Weight", *rows])
    assert 'row 2, column "Weight": "1,605" could be 1.605 or 1605' in refusal(content)
    assert "could be" in refusal(content.replace(",", "."))
    assert load(content, 'decimal = ","').actual[0] == 1.605
    assert load(content, 'decimal = "."').actual[0] == 1605
    assert load(content + "\n80;71;doe;1,8").actual[0] == 1.605


@pytest.mark.parametrize(
    "band", ["02-May", "5/2/2024", "05. Okt", 45414, datetime.datetime(2024, 5, 2)], ids=str
)
def test_a_band_that_became_a_date_is_named(refusal, band):
    rows = [ROWS[0], *([g, n, band if i == 3 else "<2", w] for i, (g, n, _, w) in enumerate(ROWS[1:]))]
    assert re.search(r'row 5, column "Sex": ".*" is a date', refusal(xlsx(herd=rows)))


def test_a_sheet_is_chosen_only_when_it_is_the_only_one(load, refusal):
    book = xlsx(north=ROWS, south=ROWS[:21])
    assert '"north", "south"' in refusal(book)
    assert len(load(book, 'sheet = "South"')) == 20
    assert 'Did you mean "south"' in refusal(book, 'sheet = "suoth"')


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "is empty"),
        (HEAD, "no rows under its header"),
        (b"%PDF-1.7\n\0\1\2" * 9, "not text"),
        (VARIANTS["xlsx"][:900], "damaged"),
        (
            CLEAN.replace("Girth", "Grith"),
            'line 12: there is no column "Girth" in goats.csv. Did you mean "Grith"?',
        ),
        (CLEAN.replace("Length", "Girth"), "more than one column"),
        (CLEAN.replace("Girth", "Girth (mm)"), 'set data_unit = "mm"'),
        (CLEAN + "1l6,70,doe,40", 'goats.csv, row 42, column "Girth": "1l6" is not a number'),
        (CLEAN + "70,5,60,doe,40", "row 42: more cells than there are headers"),
        (CLEAN.replace("doe", '"doe', 1), "a quote"),
        (CLEAN + "1\n" * 1_000_200, "1,000,000 rows"),
        ("," * 1001 + CLEAN, "1,000 columns"),
    ],
    ids=lambda value: repr(value[-15:] if isinstance(value, str) else value[:4]),  # a workbook holds the time
)
def test_a_bad_file_is_refused_with_its_cause(refusal, content, said):
    assert said in refusal(content)


def test_large_files_are_refused_unread(tmp_path, refusal, monkeypatch):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MOST_DATA_BYTES + 1)
    with pytest.raises(InputError, match="200 MB"):
        read_table(tmp_path / "big.csv")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(content := io.BytesIO())
    assert "reaches cell XFD1048576" in refusal(content.getvalue())
    monkeypatch.setattr("fieldcard.dataset.reading.workbook.MOST_UNPACKED_BYTES", 10**6)
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", " " * 2 * 10**6)
    assert "unpacks to more than" in refusal(content.getvalue())


def test_a_column_of_all_different_cells_keeps_its_order(tmp_path):
    (tmp_path / "long.csv").write_text("id,x\n" + "".join(f"a{n},1\n" for n in range(52_000)))
    column = read_table(tmp_path / "long.csv").columns[0]
    assert [column.cells[code] for code in column.codes] == [f"a{n}" for n in range(52_000)]


def survives(load, content):
    try:
        found = load(content)
    except InputError as error:
        assert "goats.csv" in str(error) or "card.toml" in str(error)
        return
    assert np.isfinite(found.actual).all()
    for measure in found.measures:
        values = found.animals.measures[measure.column]
        assert measure.low - 1e-6 <= values.min() and values.max() <= measure.high + 1e-6
        assert measure.low <= measure.typical <= measure.high


CELLS = (
    st.sampled_from(["", "NA", "0", "999", "1,234", "1e999", "1e-320", '"', "Total", "2-5", "kg", "Girth"])
    | st.integers(-5, 200).map(str)
    | st.floats().map(str)
    | st.text(max_size=3)
)


@pytest.mark.filterwarnings("error")
@given(
    st.integers(0, 14), st.lists(st.lists(CELLS, min_size=3, max_size=4), max_size=6), st.sampled_from(",;\t")
)
def test_any_cells_give_animals_or_a_clear_error(load, sound, rows, delimiter):
    rows = [*(map(str, row) for row in ROWS[: sound + 1]), *rows]
    survives(load, "\n".join(map(delimiter.join, rows)))


@given(st.sampled_from(list(VARIANTS)), st.floats(0, 1), st.binary(max_size=6), st.integers(0, 6))
def test_any_damage_gives_animals_or_a_clear_error(load, name, place, noise, cut):
    content = VARIANTS[name] if isinstance(VARIANTS[name], bytes) else VARIANTS[name].encode()
    at = int(place * len(content))
    survives(load, content[:at] + noise + content[at + cut :])


@pytest.mark.parametrize("word", ["撂羔徽囱", "Nive 👨‍🔬 ✅", "✅", "≥5"])
@pytest.mark.parametrize("count", [1, 30])
def test_valid_utf8_is_read_as_utf8(tmp_path, word, count):
    path = tmp_path / "herd.csv"
    path.write_text("Girth,Sex\n" + "70,doe\n" * (60 - count) + f"71,{word}\n" * count, encoding="utf-8")
    assert read_table(path, ["Girth", "Sex"]).find("Sex").cells == ["doe", word]
