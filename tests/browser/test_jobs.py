"""Do each job in Chromium as a coordinator would. axe looks at every screen on the way."""

import io
import json
import os
import re
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from pypdf import PdfReader

from fieldcard import api
from tests.browser.serving import make_goat_workbook, pause_workers, serve
from tests.browser.test_messages import JARGON
from tests.exports.engines import need

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
LOGO = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle cx="4" cy="4" r="4"/></svg>'
DRENCH = {
    "Name on the label": "Examplazole 10%",
    "Strength in %": "10",
    "How it is given": "By mouth",
    "Smallest mark on the syringe": "0.5",
}
APPROVED = {"Approved by": "Example Animal Aid"}
IS_IDLE = """() => document.readyState === 'complete' && document.body.dataset.saved !== 'saving'
    && !document.querySelector('[data-state=updating], [aria-busy]')"""


class Coordinator:
    """Finds everything by the words on the screen."""

    def __init__(self, page, axe):
        self.page, self.axe = page, axe

    def wait(self):
        self.page.wait_for_function(IS_IDLE, polling=100)

    def press(self, words):
        found = self.page.locator("a, button, summary, label").filter(has_text=words, visible=True)
        found.first.click()
        self.wait()

    def type(self, texts):
        for label, text in texts.items():
            self.page.get_by_label(label, exact=True).fill(text)
        self.wait()

    def bring(self, name, content):
        self.page.set_input_files("[type=file]", {"name": name, "mimeType": "", "buffer": content})
        self.wait()

    def download(self, words):
        with self.page.expect_download() as download:
            self.press(words)
        return Path(download.value.path()).read_bytes()

    def sees(self, words):
        expect(self.page.locator("body")).to_contain_text(words, use_inner_text=True, timeout=120_000)

    def looks(self, words):
        """See these words, on a screen that has no jargon and no serious fault."""
        self.sees(words)
        self.wait()
        for message in self.page.locator(".problems, .problem, .notes, .verdict").all_inner_texts():
            assert not JARGON.search(message), message
        self.page.evaluate(f"() => {{ if (!window.axe) {{ {self.axe} }} }}")
        found = self.page.evaluate("axe.run({resultTypes: ['violations']}).then(found => found.violations)")
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []

    def tab_to(self, words):
        """Move by keyboard to the control with these words."""
        named = "(e => e.labels?.[0] ?? e.closest('a, button'))(document.activeElement)?.innerText"
        for _ in range(80):
            self.page.keyboard.press("Tab")
            if words in (self.page.evaluate(named) or "").splitlines():
                return self.page.keyboard
        raise AssertionError(f"The Tab key never reaches {words}.")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("work")


@pytest.fixture(scope="module")
def laptop(folder):
    places = (Path(sys.prefix, "node_modules"), *os.environ.get("NODE_PATH", "").split(os.pathsep))
    axe = [path for place in places if (path := Path(place, "axe-core/axe.min.js")).is_file()]
    if not axe:
        pytest.skip("needs axe-core; .ci/run shows how to install it")
    with playwright.sync_playwright() as driver, serve(folder) as address:
        browser = driver.chromium.launch(executable_path=need("chromium"))
        context = browser.new_context(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
        context.set_default_timeout(120_000)
        yield context, address, axe[0].read_text(encoding="utf-8")
        browser.close()


@pytest.fixture
def user(laptop):
    context, address, axe = laptop
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("response", lambda response: response.status >= 500 and faults.append(response.url))
    page.goto(address)
    yield Coordinator(page, axe)
    page.close()
    assert faults == []


def find_card(folder, user):
    return folder / re.search("/p/([^/]+)", user.page.url)[1]


def read_pdf(content):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages).split())


def test_a_messy_spreadsheet_ends_as_a_swahili_release_that_the_command_rebuilds(user, folder, tmp_path):
    user.looks("Choose an animal")
    user.press("From your own spreadsheet")
    user.press("Goats")
    user.bring("March weights.xlsx", make_goat_workbook())
    user.looks("Which animals")
    user.press("Read the spreadsheet")
    user.looks('"7l" is not a number')
    assert user.page.locator("mark").all_inner_texts() == ["7l"]
    user.press("Leave it out")
    user.sees("559 cannot be right")
    user.press("Leave them out")
    user.sees("117 rows can be used")
    for header in ("Sex", "Body length (cm)"):
        user.page.get_by_label(f"Use of {header}").select_option("Not used")
    user.press("Next: see the rule")
    user.sees("Girth^3")
    user.type({"Tolerance": "10"})
    user.looks("Not passed")
    user.press("Widen the tolerance")
    user.sees("Passed, at a tolerance")

    user.press("Next: products")
    user.type(DRENCH | APPROVED | {"Strength in %": "1", "Dose in mg/kg": "7,5"})
    user.looks("means 100 mg/mL")
    expect(user.page.get_by_label("Strength in %")).to_have_accessible_description(re.compile("means 100"))
    user.type({"Strength in %": "10", "Meat": "14"})
    user.press("Add another product")
    injection = {
        "Name on the label": "Fictamycin 20%",
        "Strength in %": "20",
        "How it is given": "Into a muscle",
    }
    user.type(DRENCH | injection | {"Dose in the label’s words": "1 mL per 10 kg"})
    user.press("Add another product")
    user.press("Tablet")
    user.page.get_by_label("Smallest piece").select_option("A quarter")
    tablet = {"Name on the label": "Samplectin", "Strength of one tablet": "150", "Dose in mg/kg": "5"}
    user.type(tablet | {"How it is given": "By mouth"})
    user.looks("150 mg per tablet")
    drench = user.page.locator(".doses tbody td:first-of-type").all_inner_texts()

    user.press("Next: name and logo")
    user.bring("Our logo.svg", LOGO)
    user.type({"Which animals it is for": "Made for thin goats."})
    user.looks("Change the logo")
    user.press("Next: languages")
    user.press("Swahili")
    user.sees("still needs work")
    user.press("English")
    user.looks("still needs work")
    user.press("Release")
    user.sees("Finish the Swahili")
    assert "I approve the card" in read_pdf(user.download("for the vet to sign"))
    user.press("Print")
    user.sees("The Swahili translation is not ready.")
    user.press("Finish the translation")
    book = openpyxl.load_workbook(io.BytesIO(user.download("Download a translator’s spreadsheet")))
    (source,) = (c for sheet in book for row in sheet for c in row if c.value == "Made for thin goats.")
    source.offset(column=2).value = "Kwa mbuzi."
    book.save(returned := io.BytesIO())
    user.bring("done.xlsx", returned.getvalue())
    expect(user.page.get_by_label("Made for thin goats.")).to_have_value("Kwa mbuzi.")
    user.type({"Made for thin goats.": "Kwa mbuzi waliokonda."})
    user.looks("texts are translated")

    user.press("Release")
    user.press("Release it")
    user.sees("This version is released")
    card, pack = find_card(folder, user), ZipFile(io.BytesIO(user.download("Download")))
    (pdf,) = (read_pdf(pack.read(name)) for name in pack.namelist() if name.endswith("sw/card.pdf"))
    api.build(card, out=tmp_path, only="card")
    rebuilt = json.loads((tmp_path / card.name / "rule.json").read_text(encoding="utf-8"))
    assert rebuilt == json.loads(next(card.glob("releases/*/rule.json")).read_text(encoding="utf-8"))
    assert read_pdf((tmp_path / card.name / "sw/card.pdf").read_bytes()) == pdf
    code = user.page.locator("td.whole").inner_text()
    assert all(words in pdf for words in (code, "Kwa mbuzi waliokonda.", "Samplectin"))
    assert len(drench) > 3 and all(" ".join(amount.split()) in pdf.replace("ml", "mL") for amount in drench)

    user.press("Products")
    user.type({"Dose in mg/kg": "10"})
    user.press("Release")
    user.looks(f"{code}, released")
    user.sees("Examplazole 10%: label dose")
    user.press("Print")
    user.looks("marked as a draft")
    assert "RASIMU" in read_pdf(user.download("The PDF that is shown")) and "RASIMU" not in pdf


def test_a_ready_card_is_made_and_checked_from_the_keyboard_alone(user, folder):
    user.tab_to("Goats").press("Enter")
    user.sees("Copy each product’s label")
    for label, text in (DRENCH | {"Dose in mg/kg": "7.5"} | APPROVED).items():
        user.tab_to(label).type(text)
    user.sees("Label: 7.5 mg/kg")
    user.tab_to("Print").press("Enter")
    user.sees("Pocket card")
    with user.page.expect_download() as download:
        user.tab_to("Phone page").press("Enter")
    assert "Examplazole 10%" in Path(download.value.path()).read_text(encoding="utf-8")

    user.tab_to("Next: check").press("Enter")
    user.sees("newly weighed")
    before = (find_card(folder, user) / "card.toml").read_bytes()
    with user.page.expect_file_chooser() as chooser:
        user.tab_to("The spreadsheet of the new animals").press("Space")
    content = make_goat_workbook(girth="Kifua (cm)")
    chooser.value.set_files({"name": "new.xlsx", "mimeType": "", "buffer": content})
    user.tab_to("Check the card").press("Enter")
    user.looks("no column named")
    for label, header in {"Weight": "Live wt", "Girth": "Kifua", "Length": "Body length"}.items():
        user.tab_to(label).type(header)
    user.tab_to("Check again").press("Enter")
    for fault, cure in {"is not a number": "Leave it out", "559 cannot": "Leave them out"}.items():
        user.sees(fault)
        user.tab_to(cure).press("Enter")
    user.looks("This card does not fit these animals at a tolerance of 10%")
    user.sees("of 117 are within 10%")
    assert (find_card(folder, user) / "card.toml").read_bytes() == before


def test_work_on_a_formula_is_saved_undone_and_never_overwritten(user, folder, laptop):
    user.press("From a published formula")
    user.type({"The formula": "Weight = Girth^3 / 13000"})
    user.looks("one word for each measurement")
    user.press("Next")
    user.sees("“Range” is still needed")
    user.type({"Unit of the answer": "kg", "Unit": "cm", "Range, lowest": "50", "Range, highest": "90"})
    user.sees("Not checked on weighed animals")
    spec = find_card(folder, user) / "card.toml"
    user.type({"Formula": "Girth^3 / ("})
    user.looks("Out of date")
    user.press("Undo")
    user.sees("Undid the change to “Formula”")
    expect(user.page.get_by_label("Formula", exact=True)).to_have_value("Girth^3 / 13000")

    user.page.goto(laptop[1])
    user.press(spec.parent.name)
    expect(user.page.get_by_label("Range, highest")).to_have_value("90")
    spec.write_text(by_hand := spec.read_text(encoding="utf-8").replace("13000", "14000"), encoding="utf-8")
    user.type({"Range, highest": "80"})
    user.looks("changed in another tab or another program")
    assert spec.read_text(encoding="utf-8") == by_hand
    user.press("Load the newer version")
    user.sees("÷ 14000")
    with laptop[0].new_page() as tab:
        tab.goto(user.page.url)
        Coordinator(tab, user.axe).type({"Range, highest": "85"})
    user.sees("changed in another tab")


def test_a_workbook_with_two_herds_asks_which(user):
    book = openpyxl.load_workbook(io.BytesIO(make_goat_workbook(40, messy=False)))
    book.copy_worksheet(book.active).title = "April"
    book["April"].delete_rows(5, 4)
    book.save(content := io.BytesIO())
    user.press("From your own spreadsheet")
    user.press("Goats")
    user.bring("herds.xlsx", content.getvalue())
    user.press("Read the spreadsheet")
    user.sees("Which holds the animals?")
    user.press("April")
    user.sees("36 rows can be used")


def test_a_programme_is_filled_in_stopped_and_downloaded(user, folder):
    user.press("A programme")
    user.press("Zebu")
    user.looks("Which species")
    user.press("Next")
    user.type(DRENCH | {"Size of one pack": "1000"})
    user.press("Add another product")
    user.type(DRENCH | {"Name on the label": "Examplazole"})
    user.looks("No species yet")
    user.press("Next: species")
    user.type(APPROVED | {"Number of animals": "400", "Usual weight": "200"})
    user.looks("Which products")
    user.page.get_by_role("button", name="Add its dose").last.click()
    user.type({"Dose in mg/kg": "7.5"})
    user.sees("Label: 7.5 mg/kg")

    user.press("Products")
    user.page.get_by_role("link", name="Examplazole", exact=True).click()
    user.type({"Name on the label": "Examplazole 10%"})
    user.sees("Another product has this name")
    user.type({"Name on the label": "Examplazole 10% forte"})
    settings = tomllib.loads((find_card(folder, user) / "programme.toml").read_text(encoding="utf-8"))
    assert [dose["product"] for dose in settings["species"][0]["dose"]] == ["Examplazole 10% forte"]

    user.press("Print")
    user.sees("No species gets Examplazole 10%")
    with pause_workers(folder):
        user.page.get_by_role("button", name="Everything, as a zip").click()
        user.page.get_by_role("button", name="Stop").click()
        user.sees("The work was stopped")
    everything = ZipFile(io.BytesIO(user.download("Everything, as a zip")))
    names = {name.partition("/")[2] for name in everything.namelist()}
    assert {"en/pack.pdf", "en/training.pdf", "approval.pdf", "order.xlsx", "zebu/rule.json"} <= names

    user.press("Check")
    rows = "".join(f"zebu,{girth},{girth * 2}\n" for girth in range(120, 160))
    user.bring("records.csv", f"species,Girth (cm),Weight (kg)\n{rows}".encode())
    user.press("Check the cards")
    user.sees("The card does not fit these animals: zebu.")
    assert "does not fit" in read_pdf(user.download("Download the verdict"))
