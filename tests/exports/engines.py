"""Work exports in the programs that open them. Each takes many files at once, since starting is slow."""

import csv
import shutil
import subprocess
from contextlib import contextmanager
from datetime import time
from pathlib import Path

import openpyxl
import pytest

KIT = Path(__file__).with_name("kit.toml").read_text(encoding="utf-8")


def need(program):
    return shutil.which(program) or pytest.skip(f"needs {program}; .ci/run shows how to install it")


def recalculate(herds, scratch):
    """Type each herd into its workbook, and return the rows of both sheets as LibreOffice shows them."""
    for number, (path, animals) in enumerate(herds.items()):
        book = openpyxl.load_workbook(path)
        sheet = book.worksheets[0]
        for row, animal in enumerate(animals, 2):
            for column, value in enumerate(animal.values(), 2):
                cell = sheet.cell(row, column, True if value == "TRUE" else value)
                if isinstance(cell.value, bool | time):  # as when it is pasted, which brings its own format
                    cell.number_format = (
                        "General" if value == "TRUE" else ["hh:mm", "h:mm"][bool(value.minute)]
                    )
                cell.data_type = "s" if isinstance(cell.value, str) else cell.data_type
        book.save(scratch / f"{number}.xlsx")
    read = convert_workbooks(scratch)
    return {path: (read(f"{n}-???-???.csv"), read(f"{n}-Limits*.csv")) for n, path in enumerate(herds)}


def convert_workbooks(scratch):
    """Work every workbook in a folder, and return a reader of the sheet whose file matches a pattern."""
    soffice = need("soffice")
    each_sheet = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
    command = [soffice, f"-env:UserInstallation={(scratch / 'profile').as_uri()}", "--headless"]
    subprocess.run([*command, "--convert-to", each_sheet, *scratch.glob("*.xlsx")], cwd=scratch, check=True)
    if not any(scratch.glob("*.csv")):
        pytest.skip("needs LibreOffice Calc, and this LibreOffice opened no workbook")

    def read(pattern):
        (path,) = scratch.glob(pattern)
        return list(csv.reader(path.read_text(encoding="utf-8").splitlines(keepends=True)))

    return read


def fill_forms(herds, scratch, *, by_name=False, zone="UTC"):
    """Convert and validate each form, answer it for each animal, and return the records.

    An animal's values are in the order of the form's numbers and choices, or else go `by_name`.
    """
    java, converter = need("javac") and need("java"), pytest.importorskip("pyxform.xls2xform")
    forms = {path: scratch / f"{number}.xml" for number, path in enumerate(herds)}
    for path, animals in herds.items():
        converted = converter.convert(path)
        assert not converted.warnings
        forms[path].write_text(converted.xform, encoding="utf-8")
        asked = [row[1] for row in read_sheet(path, "survey") if row[0].startswith(("decimal", "select_one"))]
        rows = [asked[: len(animals[0])], *(animal.values() for animal in animals)]
        if by_name:
            asked = [row[1] for row in read_sheet(path, "survey") if any(row[1] in each for each in animals)]
            rows = [asked, *(map(animal.get, asked) for animal in animals)]
        lines = ["\t".join("" if value is None else str(value) for value in row) for row in rows]
        Path(f"{forms[path]}.in").write_text("\n".join(lines) + "\n", encoding="utf-8")
    (jar,) = Path(converter.__file__).parent.rglob("ODK_Validate.jar")
    command = [
        java,
        "-XX:TieredStopAtLevel=1",
        "-Dfile.encoding=UTF-8",
        f"-Duser.timezone={zone}",
        "-Djava.awt.headless=true",
        "-cp",
        jar,
    ]
    program = Path(__file__).with_name("FillForms.java")
    done = subprocess.run([*command, program, *forms.values()], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    lines = {path: Path(f"{form}.out").read_text("utf-8").splitlines() for path, form in forms.items()}
    return {path: [dict(c.split("=", 1) for c in line.split("\t")) for line in lines[path]] for path in herds}


def read_sheet(path, name):
    return list(openpyxl.load_workbook(path)[name].values)


@contextmanager
def open_browser(**settings):
    """Yield a phone that is 320 pixels wide, and has no network."""
    chromium, api = need("chromium"), pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_context(offline=True, viewport={"width": 320, "height": 640}, **settings)
        browser.close()
