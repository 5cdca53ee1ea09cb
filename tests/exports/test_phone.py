"""The phone page, as someone uses it on a deworming day."""

import csv
import json
import os
import re
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from threading import Thread

import numpy as np
import openpyxl
import pytest
from PIL import Image

from fieldcard import api
from fieldcard.dataset.cases.export_names import name_with_unit
from tests.herd import DRUGS, edit
from tests.output.test_release import PROGRAMME
from tests.paper.random_cards import adjustment, card

from .engines import KIT
from .test_export import HOSTILE, write_hostile_card

FILL_STORAGE = """() => {
    for (let size = 1 << 22, n = 0; size; n++) {
        try { localStorage.setItem("x" + n, "x".repeat(size)) } catch (error) { size >>= 1 }
    }
}"""
FREE_STORAGE = "Object.keys(localStorage).forEach((key) => key[0] === 'x' && localStorage.removeItem(key))"


def export(spec, out, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("FIELDCARD_DATA", raising=False)
        return api.export(spec, "phone", out=out, **options).folder / "phone.html"


def export_text(folder, text, **options):
    (folder / "card.toml").write_text(text, encoding="utf-8")
    return export(folder, folder / "out", **options)


@pytest.fixture(scope="module")
def dosing(tmp_path_factory):
    return export("donkeys-dosing", tmp_path_factory.mktemp("out"))


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    """Twelve drugs, in every language."""
    more = [f"[[dose]]{each}".replace('drug = "', 'drug = "Other ') for each in KIT.split("[[dose]]")[-4:]]
    return export_text(tmp_path_factory.mktemp("kit"), KIT + "".join(more))


@pytest.fixture(scope="module")
def tab(phone):
    phone.set_default_timeout(20_000)
    return phone.new_page()


@pytest.fixture
def page(tab, dosing):
    """Yield the donkeys' page with nothing stored. It may raise no error and load nothing."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda request: request.url.endswith("phone.html") or faults.append(request.url),
        "dialog": lambda dialog: (tab.questions.append(dialog.message), dialog.accept()),
    }
    tab.questions = []
    for event in listeners.items():
        tab.on(*event)
    tab.goto(dosing.as_uri())
    yield tab
    tab.evaluate("localStorage.clear(), unstored.clear(), showList()")
    for event in listeners.items():
        tab.remove_listener(*event)
    assert [fault for fault in faults if not str(fault).startswith(("data:", "blob:"))] == []


def tap(page, selector):
    """Tap, and skip the moment for which the page then ignores taps."""
    page.locator(selector).first.click()
    page.evaluate("document.body.classList.remove('jumping')")


def read(page):
    return page.locator("output[name=estimate]").text_content()


def texts(page, selector):
    """List the words of the visible parts, without the marks that set their direction."""
    shown = page.locator(f"{selector}:visible").all_inner_texts()
    return [" ".join(re.sub("[\u200e\u200f\u2066-\u2069]", "", text).split()) for text in shown]


def add(page, tag, girth="121", given=()):
    page.fill("[name=Girth]", girth)
    tap(page, "[type=radio]")
    for drug in given:
        page.get_by_label(f"Given: {drug}").check()
    page.fill("[name=tag]", tag)
    tap(page, "[name=record]")


def list_tags(page):
    return sorted(text.split(" · ")[0] for text in texts(page, ".row b"))


def save(page, path):
    with page.expect_download() as saving:
        tap(page, "#save" if path.suffix == ".csv" else "#list .save-workbook")
    assert saving.value.suggested_filename.endswith(path.suffix)
    saving.value.save_as(path)
    if path.suffix == ".csv":
        return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_no_dose_comes_from_the_last_animals_entries(page, kit):
    page.type("[name=Girth]", "121")
    page.get_by_role("radio", name="Fat").check()
    page.fill("[name=tag]", "Daisy")
    assert texts(page, ".amount")[0] == "18 mL" and page.locator("#answer #next").is_visible()
    page.fill("[name=Girth]", "")
    page.type("[name=Girth]", "112")
    assert (read(page), texts(page, ".amount"), page.input_value("[name=tag]")) == ("", [], "")
    tap(page, "#restore")  # it was only a correction
    assert (read(page), page.input_value("[name=tag]")) == ("155", "Daisy")  # 112 × 3 − 189 + 8
    page.check(".given")
    page.fill("[name=Girth]", "100")  # the drug was given, so Daisy is recorded
    assert (read(page), page.input_value("[name=Girth]")) == ("", "100")
    assert texts(page, ".row b") == ["Daisy · 155 kg"]

    page.goto(kit.as_uri())
    for name, typed in (("Girth", "80"), ("Length", "70"), ("Girth", "75")):
        page.fill(f"[name={name}]", typed)
    assert (read(page), page.input_value("[name=Length]")) == ("", "")
    tap(page, "#next")
    page.fill("[name=Weight]", "6,5")
    page.fill("[name=Girth]", "80")
    assert texts(page, ".amount") == []


@pytest.mark.parametrize("button", ["[name=record]", "#next"])
def test_the_second_half_of_a_double_tap_does_nothing(page, button):
    page.fill("[name=Girth]", "121")
    tap(page, "[type=radio]")
    page.evaluate("() => { window.setTimeout = () => {} }")  # however slow the machine, the tap is in time
    page.click(button)
    box = page.locator("[type=radio]").first.bounding_box()
    assert 0 < box["y"] < 560
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    assert page.locator(":checked:not(option)").count() == 0 and page.input_value("[name=Girth]") == ""
    assert len(list_tags(page)) == (button != "#next")


def test_records_outlast_their_version_and_those_of_0_2_0_open_whole(page, kit, dosing, tmp_path):
    stored = json.loads(Path(__file__).with_name("stored-by-0.2.0.json").read_text(encoding="utf-8"))
    page.evaluate("(stored) => { Object.assign(localStorage, stored) }", stored)
    add(page, "New", given=["Samplectin"])
    page.goto(kit.as_uri())
    codes = sorted([api.read_rule(dosing.parent).rule().code, "W4H-QZW", "6Q7-Y5K"])
    assert sorted(heading[-7:] for heading in texts(page, "#rows h3")) == codes
    assert list_tags(page) == ["007", "Bé", "New", "kg"]
    saved = {row["tag"]: row for row in save(page, tmp_path / "list.csv")}
    for key, rows in stored.items():
        for cells in json.loads(rows):
            row = saved[cells[1]]
            kept = [*row.values(), *row["treatment"].rpartition(" were ")[2].split(", ")]
            assert row["version"] == key[-7:] and set(map(str, cells)) <= set(kept)
    assert [saved["007"][name] for name in ("estimate", "band", "use meat from")] == ["182", "3", "not known"]
    tap(page, ".row:has-text('007')")
    assert "18, 11.5, 4" in page.inner_text("#editor")
    tap(page, "#remove")
    page.reload()
    assert list_tags(page) == ["Bé", "New", "kg"]


def test_two_tabs_and_a_full_storage_lose_no_row(page, phone, dosing):
    with phone.new_page() as other:
        other.goto(dosing.as_uri())
        add(page, "a")
        other.locator(".row").wait_for()
        page.evaluate(FILL_STORAGE)
        add(page, "b")
        assert texts(page, "#unsaved span") == ["Not yet saved to a file: 2"]
        warning = page.locator("#unstored").bounding_box()
        assert 0 < warning["y"] < 640 - warning["height"]
        page.evaluate(FREE_STORAGE)
        other.wait_for_function("localStorage.length < 3")
        add(other, "c")
        add(page, "d")
        other.wait_for_function("records.length === 4")
        assert list_tags(other) == list_tags(page) == ["a", "b", "c", "d"] and not texts(page, "#unstored")

        # Another tab adds a row while the question is open.
        late = "() => { window.confirm = () => (keepRecord({ ...records[0], id: 'late' }), true) }"
        other.evaluate(late)
        tap(other, "#clear")
        assert list_tags(other) == ["a"]
    page.wait_for_function("records.length === 1")
    tap(page, "#clear")
    assert "Not yet saved to a file: 1" in page.questions[0] and list_tags(page) == []


def test_the_count_of_unsaved_records_stands_even_with_no_storage(page, tmp_path):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('forbidden') } }")
    add(page, "a")
    assert texts(page, "#unsaved span") == ["Not yet saved to a file: 1"]
    assert len(save(page, tmp_path / "list.csv")) == 1 and texts(page, "aside p") == []
    add(page, "b")
    assert texts(page, "#unsaved span") == ["Not yet saved to a file: 1"]


def test_a_record_has_the_drugs_that_were_given_and_can_be_corrected(page, tmp_path):
    add(page, "undone", given=["Examplazole"])
    tap(page, "#undo")
    assert list_tags(page) == [] and read(page) == "166"
    page.fill("[name=tag]", "Molly")
    tap(page, "#next")  # a drug is ticked, so this records it
    add(page, "untreated")
    assert "No drug given" in texts(page, ".row")[0] and "Examplazole: 14 mL" in texts(page, ".row")[1]
    tap(page, ".row:has-text('Molly')")
    editor = page.locator("#editor")
    editor.get_by_label("Date").fill("2027-12-20T23:30")
    editor.get_by_label("Girth").fill("89")
    tap(page, "#editor .main")
    editor.get_by_label("Girth").fill("100")  # the editor stayed open
    editor.get_by_label("Fictamycin").check()
    editor.get_by_label("mL", exact=True).nth(1).fill("6,5")
    tap(page, "#editor .main")
    rows = {row["tag"]: row for row in save(page, tmp_path / "list.csv")}
    assert [*rows["Molly"].items()][7:-2] == [
        *{"estimate": "103", "unit": "kg", "band": "2"}.items(),
        ("Examplazole, 10% (100 mg/mL) (mL)", "14"),
        ("Fictamycin, 200 mg/mL (20%) (mL)", "6.5"),
        ("use meat from", "2028-01-18"),  # 28 whole days after the day of the dose
        ("use milk from", "never"),
    ]
    assert [*rows["untreated"].values()][10:-1] == ["", "", "", "", "no drug given"]


def test_both_files_stand_alone_and_go_into_predict_and_validate(page, dosing, tmp_path):
    tags = ["007", "1.10", "12E3", "=2+2", '<i>"Bé", x', *"abcdefg"]
    girths = range(98, 134, 3)
    for tag, girth in zip(tags, girths, strict=True):
        page.evaluate(
            """([tag, girth]) => {
                writeEntries([girth, true, false, false, true, false, false, tag, 3 * girth - 190]);
                update(), recordAnimal();
            }""",
            [tag, girth],
        )
    expected = api.predict(dosing.parent, {"Girth": list(girths), "BCS": 2})
    for path in (tmp_path / "list.csv", tmp_path / "list.xlsx"):
        rows = save(page, path)
        assert [row["tag"] for row in rows] == [
            "'" * (t == "=2+2" and path.suffix == ".csv") + t for t in tags
        ]
        facts = [rows[0][name] for name in ("card", "version", "BCS", "unit", "note")]
        assert facts == [
            "Donkey doses",
            expected.rule.code,
            "1.5 / 2 / 2.5",
            "kg",
            "Example only. Not for use.",
        ]
        doses = [float(row["Examplazole, 10% (100 mg/mL) (mL)"]) for row in rows]
        assert doses == list(expected.doses["Examplazole"])
        assert np.array_equal(api.predict(dosing.parent, path).estimate, expected.estimate)
        assert api.validate(dosing.parent, path).score.within == len(tags)


@pytest.mark.parametrize(
    ("column", "header"), [("Girth", "Girth (in)"), ("girth_in", "girth_in"), ("Girth (cm)", "Girth (in)")]
)
def test_a_saved_header_states_its_unit_once(column, header):
    assert name_with_unit(column, "in") == header


def test_the_language_follows_the_phone_and_then_the_choice(phone, dosing):
    with phone.browser.new_context(locale="fr-SN", offline=True) as context:
        page = context.new_page()
        page.goto(dosing.as_uri())
        assert page.get_attribute("html", "lang") == "fr"
        page.select_option("#language", "sw")
        page.reload()
        assert page.get_attribute("html", "lang") == page.input_value("#language") == "sw"


def test_every_language_keeps_the_animal_and_fits_a_small_screen(page, dosing):
    add(page, "a", given=["Fictamycin"])
    page.fill("[name=Girth]", "96,5")
    tap(page, "[type=radio]")
    codes = page.locator("#language option").evaluate_all("options => options.map(option => option.value)")
    amount = api.predict(dosing.parent, {"Girth": 96.5, "BCS": 2}).doses["Examplazole"][0]
    assert sorted(codes) == ["am", "ar", "en", "es", "fr", "hi", "pt", "sw"]
    for code in codes:
        page.select_option("#language", code)
        assert read(page) == ("92,5" if code in ("es", "fr", "pt") else "92.5")  # 96.5 × 3 − 189 − 8
        assert page.get_attribute("html", "dir") == ("rtl" if code == "ar" else "ltr")
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert page.evaluate("scrollY + find('.measure').getBoundingClientRect().bottom") < 570
        assert re.match(rf"\W*{amount:g}\W+mL", texts(page, ".amount")[0])
        assert ("Model-made translation" in page.inner_text("footer")) == (code != "en")
    assert dosing.stat().st_size < 150_000


def test_a_fault_is_named_beside_its_field_and_not_while_typing(page, kit):
    for key in "110 cm":
        page.press("[name=Girth]", key)
        assert texts(page, ".fault") == []
    assert texts(page, "#needed") == ["Still needed: Body condition"]
    assert texts(page, "legend small") == ["Choose one"]
    page.fill("[name=Girth]", "89")
    (fault,) = texts(page, ".field:has([name=Girth]) .fault")
    assert fault == "The card does not cover this animal. Use only for: Girth 90–134 cm"
    page.click("summary")
    assert [text[0] for text in texts(page, ".guide") if "does not cover" in text] == ["1", "5"]

    page.goto(kit.as_uri())
    page.fill("[name=Girth]", "48")
    page.fill("[name=Length]", "60")
    assert texts(page, ".fault") == ["These may be swapped. Girth ↔ Length"] * 2


def test_a_number_is_read_as_people_write_it_or_not_at_all(page, tmp_path):
    text = card("a + 1", [(1, 5000)], units=["cm"], more="[verify]\ntolerance = 25")
    page.goto(export_text(tmp_path, text, lang="en").as_uri())
    halves = ["46 1/2", "46½", "46 ½ cm", "46,5", "46،5", "٤٦٫٥", "४६.५", " 46.5CM "]
    good = dict.fromkeys(halves, "47.5") | {"110 cm": "111", "1.234": "2.23", "7,234": "8.23"}
    bad = ["1,200", "1 2", "12 in", "461/2", "1e2", "0x10", "1.2.3", "-3", "0,5", ".", "Infinity", ""]
    enter = """(typed) => {
        writeEntries([typed]), update();
        return [find("output").textContent, Boolean(find(".fault:not([hidden])"))];
    }"""
    for typed, estimate in (good | dict.fromkeys(bad, "")).items():
        assert (typed, *page.evaluate(enter, typed)) == (typed, estimate, typed in bad[:-1])


def test_text_stays_text_and_a_photograph_is_made_small(page, tmp_path):
    noise = np.random.RandomState(0).randint(256, size=(600, 900, 3), dtype=np.uint8)
    Image.fromarray(noise).save(photograph := BytesIO(), "PNG")
    (tmp_path / "goat.png").write_bytes(photograph.getvalue())
    write_hostile_card(tmp_path, 'drawing = "goat.png"\nlogo = "goat.png"\n')
    page.goto((path := export(tmp_path, tmp_path / "out", lang="en")).as_uri())
    page.fill(".measure", "80")
    page.get_by_role("radio", name=HOSTILE).check()
    assert read(page) == "66"
    assert texts(page, "h1") == [f"{HOSTILE} (cm, kg)"] and texts(page, "h3") == [HOSTILE]
    shape = page.locator("figure img").evaluate("image => image.naturalWidth / image.naturalHeight")
    assert shape == pytest.approx(1.5, abs=0.02) and path.stat().st_size < 150_000
    logo, above = page.locator("footer img").bounding_box(), page.locator("footer p").last.bounding_box()
    assert logo["y"] >= above["y"] + above["height"]
    page.check(".given")
    tap(page, "[name=record]")
    assert not any(
        cell[:1] == "=" for row in save(page, tmp_path / "a.csv") for cell in (*row, *row.values())
    )
    assert save(page, tmp_path / "a.xlsx")[0]["card"] == HOSTILE
    assert list(api.predict(path.parent, tmp_path / "a.xlsx").estimate) == [66]


def test_twelve_drugs_fit_in_every_language_and_a_mistyped_weight_gets_no_dose(page, kit):
    page.goto(kit.as_uri())
    assert page.locator("#language option").count() == 8
    page.fill("[name=Weight]", "6,5")
    assert len(texts(page, ".amount")) == 12 and page.locator("#by-scale").is_visible()
    assert texts(page, ".undosed") == ["Madeupantel bolus No dose"]
    tap(page, "[name=record]")
    assert texts(page, ".row b") == ["6.5 kg"]
    for name, typed in (("Girth", "80"), ("Length", "70"), ("Weight", "6o")):
        page.fill(f"[name={name}]", typed)
    assert page.locator("#doses").is_hidden() and "Weight" in texts(page, ".fault")[0]


def test_a_programmes_page_keeps_its_species_apart_and_a_draft_says_so(page, tmp_path):
    (path := tmp_path / "kit/programme.toml").parent.mkdir()
    path.write_text(PROGRAMME)
    page.goto((built := export(path, tmp_path, lang="en")).as_uri())
    assert texts(page, "input") == [] and "DRAFT" not in page.content()
    for species, title in (("goats", "Goat"), ("sheep", "Sheep")):
        tap(page, f"#cards button:has-text('{title}')")  # which records the goat, since its drug is ticked
        assert read(page) == page.input_value("[name=Girth]") == ""
        page.fill("[name=Girth]", "75")
        page.fill("[name=Length]", "65")
        (amount,) = api.predict(built.parent / species, {"Girth": 75, "Length": 65}).doses["Examplazole 10%"]
        assert texts(page, ".amount") == [f"{amount:g} mL"]
        page.check(".given")
    page.fill("[name=Weight]", "34")
    tap(page, "[name=record]")
    rows = save(page, saved := tmp_path / "list.xlsx")
    assert [row["species"] for row in rows] == ["goats", "sheep"]
    found = api.predict(built.parent / "goats", saved)
    assert list(np.isfinite(found.doses["Examplazole 10%"])) == [True, False]
    assert found.status[1] == "the record is of another card"
    with pytest.raises(api.InputError, match="Sheep weight"):  # the only weighed animal is not a goat
        api.validate(built.parent / "goats", saved)
    save(page, saved.with_suffix(".csv"))
    for file in (saved, saved.with_suffix(".csv")):
        goats, sheep = api.validate(built.parent, file).species.values()
        assert (goats.answer, sheep.answer) == ("not checked", "too few to tell")
        assert (sheep.validation.score.rows, sheep.validation.other_versions) == (1, {})

    api.release(path.parent, out=tmp_path, only="card")
    edit(path, "mg_per_kg = 5", "mg_per_kg = 6")
    page.goto(export(path, tmp_path / "draft", lang="en").as_uri())
    assert "DRAFT" in texts(page, ".warning")[0]
    tap(page, "#cards button")
    assert "DRAFT" in texts(page, "header .warning")[0]


@contextmanager
def serve(folder, port=0):
    server = ThreadingHTTPServer(("127.0.0.1", port), partial(SimpleHTTPRequestHandler, directory=folder))
    Thread(target=server.serve_forever, args=(0.02,)).start()
    with server:
        try:
            yield server.server_port
        finally:
            server.shutdown()


def test_a_site_works_with_the_network_cut_and_says_when_it_is_replaced(phone, tmp_path):
    def publish(formula, folder):
        text = card(formula, [(40, 90)], names=["Girth"], more=adjustment("Age", {"x": 0, "y": 1}) + DRUGS)
        (tmp_path / "card.toml").write_text(text.replace('column = "a"', 'column = "Girth"'))
        return api.export(tmp_path, "phone-site", out=tmp_path / folder, lang="en").folder

    with phone.browser.new_context() as context:
        page = context.new_page()
        old = publish("Girth", "old")
        os.utime(old / "phone-site/worker.js", (0, 0))  # the server tells versions apart by the second
        with serve(old) as port:
            page.goto(address := f"http://127.0.0.1:{port}/phone-site/")
            page.locator("#offline").wait_for()
            report = context.new_cdp_session(page).send("Page.getInstallabilityErrors")
            assert {each["errorId"] for each in report["installabilityErrors"]} <= {"in-incognito"}
        context.set_offline(True)
        page.goto(address + "index.html")
        add(page, "a", "50")
        assert texts(page, ".row b") == ["a · 50 kg"] and not texts(page, "#update")
        with serve(publish("Girth + 2", "new"), port):
            context.set_offline(False)
            page.locator("#update").wait_for()
        context.set_offline(True)
        with page.expect_navigation():
            page.click("#update button")
        add(page, "b", "50")
        assert texts(page, ".row b") == ["b · 52 kg", "a · 50 kg"] and not texts(page, "#update")
