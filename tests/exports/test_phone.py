"""The phone page, as someone uses it on a deworming day."""

import csv
import json
import os
import random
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

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")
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


@pytest.fixture
def goat(page, kit):
    page.goto(kit.as_uri())
    return page


def tap(page, selector):
    """Tap, and skip the moment for which the page then ignores taps."""
    page.locator(selector).first.click()
    page.evaluate("document.body.className = ''")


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


def enter(page, **entries):
    for name, typed in entries.items():
        page.fill(f"[name={name}]", typed)
        page.locator(f"[name={name}]").blur()


def give(page, drug="Examplazole", **entries):
    """Tick a drug as given, and return the amount that is shown."""
    enter(page, **entries)
    tap(page, f".drug:has-text('{drug}') .given")
    return texts(page, f".drug:has-text('{drug}') .amount")[0]


def list_entries(page):
    return page.locator("main input[name]:not([type])").evaluate_all("all => all.map(each => each.value)")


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

    page.goto(kit.as_uri())
    for name, typed in (("Girth", "80"), ("Length", "70"), ("Girth", "75")):
        page.fill(f"[name={name}]", typed)
    assert (read(page), page.input_value("[name=Length]")) == ("", "")
    tap(page, "#next")
    page.fill("[name=Weight]", "6,5")
    page.fill("[name=tag]", "kid")
    page.fill("[name=Girth]", "80")
    page.fill("[name=Length]", "70")
    assert texts(page, ".amount") == []
    tap(page, "text=No, erase it")
    assert (read(page), list_entries(page)) == ("41.3", ["80", "70", "", ""])


def test_a_scales_weight_outlasts_the_measures_and_is_the_headline(goat):
    enter(goat, Weight="40")
    amounts = texts(goat, ".amount")
    for measures in ({"Girth": "55", "Length": "48"}, {"Girth": "56", "Length": "49"}):
        enter(goat, **measures)
        assert goat.input_value("[name=Weight]") == "40" and texts(goat, ".amount") == []
        tap(goat, "text=Yes, use it")
        assert texts(goat, ".amount") == amounts
    assert texts(goat, "#answer h2") == ["Weight 40 kg", "Estimate: 14.2 kg"]
    large, small = (goat.locator(each).bounding_box() for each in ("#weighed b", "[name=estimate]"))
    assert large["height"] > 2 * small["height"]

    enter(goat, tag="a")
    enter(goat, tag="b")
    enter(goat, Girth="56", Length="49")
    tap(goat, "#restore")  # it stays for as long as it has something to bring back
    assert texts(goat, ".amount") == amounts


@pytest.mark.parametrize(("weight", "button"), [("28", "#next"), ("10", "[name=record]")])
def test_a_weight_after_the_dose_never_takes_the_drug_off_the_record(goat, tmp_path, weight, button):
    amount = give(goat, Girth="70", Length="60")
    goat.type("[name=Weight]", weight)
    assert goat.is_checked(".given") and goat.is_visible("#changed") == (weight == "10")
    assert texts(goat, ".amount")[:1] == [amount] * (weight == "28")
    tap(goat, button)
    (row,) = save(goat, tmp_path / "list.csv")
    assert row["Weight (kg)"] == weight and f": {amount}," in row["treatment"] and "corrected" not in row
    give(goat, Weight="20")
    assert not goat.is_editable("[name=Weight]")  # this one decided the dose


def test_a_tick_is_stored_at_once_and_locks_what_decided_it(page, phone, dosing):
    with phone.new_page() as other:
        other.goto(dosing.as_uri())
        other.fill("[name=Girth]", "121")
        other.get_by_role("radio", name="Fat").check()
        give(other)
        assert other.is_disabled("[name=Girth]") and other.get_by_role("radio", name="Thin").is_disabled()
        assert texts(other, "#locked span") == ["✓ Recorded. The entries are locked."]
        other.select_option("#language", "sw")
        assert other.is_checked(".given") and other.is_disabled("[name=Girth]")
        other.select_option("#language", "en")
    page.reload()
    assert texts(page, ".row span") == ["Examplazole: 18 mL"] and read(page) == ""


def test_undo_goes_back_to_an_animal_and_touches_no_other(goat):
    give(goat, Girth="70", Length="60", tag="first")
    tap(goat, "#next")
    tap(goat, "#undo")
    assert list_entries(goat) == ["70", "60", "", "first"] and goat.is_checked(".given")
    tap(goat, "#next")
    give(goat, Girth="80", Length="65", tag="second")
    assert goat.is_hidden("#undo") and list_tags(goat) == ["first", "second"]


def test_only_a_yes_takes_a_tick_back(goat):
    enter(goat, Girth="70", Length="60")
    goat.evaluate("() => { window.setTimeout = () => {} }")
    goat.locator(".given").first.dblclick()
    assert goat.is_checked(".given") and goat.questions == []
    goat.locator(".given").nth(1).click()  # another drug need not wait
    goat.evaluate("document.body.className = ''")
    tap(goat, ".given")
    assert len(goat.questions) == 1 and [text[:11] for text in texts(goat, ".row span")] == ["Fictamisole"]
    tap(goat, ".given:checked")
    assert list_tags(goat) == [] and goat.is_editable("[name=Girth]")
    goat.evaluate("() => { window.confirm = () => false }")
    give(goat)
    tap(goat, ".given")
    assert goat.is_checked(".given") and len(list_tags(goat)) == 1


def test_a_tag_is_beside_the_answer_and_is_changed_only_as_a_correction(goat, tmp_path):
    give(goat, Girth="70", Length="60")
    enter(goat, tag="A1")
    goat.wait_for_selector("#tag:disabled")
    assert 0 < goat.locator("#next").bounding_box()["y"] - goat.locator("#tag").bounding_box()["y"] < 130
    tap(goat, "#locked button")
    goat.locator("#editor").get_by_label("tag").fill("A2")
    tap(goat, "#editor .main")
    assert list_tags(goat) == ["A2"]
    assert save(goat, tmp_path / "list.csv")[0]["corrected"].endswith(": tag was A1")


def test_a_second_treatment_is_warned_of_and_keeps_the_longer_wait(goat, tmp_path):
    give(goat, "Nonsuchcycline", Weight="30", tag="F 1")
    assert texts(goat, "#repeat") == []
    tap(goat, "#next")
    give(goat, Weight="30", tag="other")
    tap(goat, "#next")
    enter(goat, Weight="30", tag="f1")
    assert re.match("This animal was treated before: .* Nonsuchcycline LA: ", texts(goat, "#repeat")[0])
    give(goat)
    first, other, second = save(goat, tmp_path / "list.csv")
    for food in ("use meat from", "use milk from"):
        assert other[food] < first[food] <= second[food] and second[food] in texts(goat, ".row")[0]
    assert [row["treated before"] for row in (first, other, second)] == ["", "", first["time"]]


def test_tablets_are_counted_in_the_list_as_on_the_card(goat, tmp_path):
    shown = []
    for weight in ("30", "60"):
        shown.append(give(goat, "Madeupantel", Weight=weight))
        tap(goat, "#next")
    assert shown == ["1 tablet", "2 tablets"]
    assert texts(goat, ".row span") == [f"Madeupantel bolus: {amount}" for amount in reversed(shown)]
    assert ": 2 tablets," in save(goat, tmp_path / "list.csv")[-1]["treatment"]
    tap(goat, ".row")
    goat.locator("#editor").get_by_label("tablets").locator("visible=true").fill("1,5")
    tap(goat, "#editor .main")
    assert texts(goat, ".row span")[0] == "Madeupantel bolus: 1½ tablets"


def test_the_editor_reads_back_a_new_amount_or_day_and_the_file_marks_it(page, tmp_path):
    add(page, "a", given=["Examplazole"])
    (row,) = save(page, tmp_path / "list.csv")
    tap(page, ".row")
    tap(page, "#editor .main")
    assert page.questions == [] and texts(page, "#unsaved") == []
    for label, typed, old in (("mL", "140", "14"), ("Date", "2020-01-05T01:00", row["time"][:10])):
        tap(page, ".row")
        page.locator("#editor").get_by_label(label, exact=True).first.fill(typed)
        tap(page, "#editor .main")
        assert re.search(f"✕.*{old}.*\n✓.*{typed[:10]}", page.questions[-1])
    page.evaluate("() => { window.confirm = () => false }")
    tap(page, ".row")
    page.locator("#editor").get_by_label("Examplazole").uncheck()
    tap(page, "#editor .main")
    tap(page, "#cancel")
    (changed,) = save(page, tmp_path / "list.csv")
    assert re.fullmatch(rf".*\(mL\) was 14 \| .*: time was {row['time']}", changed["corrected"])
    assert ": 140 mL" in changed["treatment"] and "Corrected" in texts(page, ".row")[0]


def test_a_removal_outdates_the_file_and_can_be_taken_back_after_a_reload(page, tmp_path):
    add(page, "a", given=["Examplazole"])
    save(page, tmp_path / "list.csv")
    tap(page, ".row")
    tap(page, "#remove")
    assert texts(page, "#unsaved span") == ["Not yet saved to a file: 1"]
    with page.expect_download():
        tap(page, "#unsaved button")
    add(page, "b")
    add(page, "c")
    page.reload()
    tap(page, "#removed button")
    assert list_tags(page) == ["a", "b", "c"]
    tap(page, "#clear")
    page.reload()
    tap(page, "#removed button")
    assert list_tags(page) == ["a", "b", "c"]
    save(page, tmp_path / "list.csv")
    page.evaluate(FILL_STORAGE)
    tap(page, "#clear")
    add(page, "d")  # records that are in a file make room
    page.reload()
    assert list_tags(page) == ["d"]


@pytest.mark.parametrize("seed", range(2))
def test_no_slip_loses_a_drug_that_was_marked_as_given(goat, tmp_path, seed):
    """Tap, type and reload at random. The answer to a question about a tick is the only withdrawal."""
    choose, given, count = random.Random(seed).choice, [], 0
    typed = {
        "Girth": ["70", "80"] * 3 + ["7", ""],
        "Length": ["60", "65"] * 3 + ["6o"],
        "Weight": ["28", "10", "45"] * 2 + ["", "x"],
        "tag": ["A1", "A2", ""],
    }
    buttons = ["#next", "#record", "#undo", "#restore", "#doubt button", "#doubt button + button"]
    # The real events, but with no waiting for the page to stand still.
    act = """([selector, index, text]) => {
        const part = findAll(selector)[index];
        if (part.disabled || !part.checkVisibility({ visibilityProperty: true })) return;
        part.focus();
        if (text === null) part.click();
        else part.select(), document.execCommand(text ? "insertText" : "delete", false, text);
        const drug = part.closest(".drug");
        return drug && [part.checked, find("h3", drug).textContent, find(".amount", drug).textContent];
    }"""
    for _ in range(400):
        step = choose([*typed, "Weight", *["tick"] * 5, *["button"] * 4, "page"])
        if step in typed:
            goat.evaluate(act, [f"[name={step}]", 0, choose(typed[step])])
        elif step == "button":
            goat.evaluate(act, [choose(buttons), 0, None])
        elif step == "page":
            choose([goat.reload, *[lambda: goat.evaluate("showLanguage('en')")] * 3])()
        elif tick := goat.evaluate(act, [".given", choose([0, 1, 2]), None]):
            count += 1
            (given.append if tick[0] else given.remove)((tick[1], tick[2].split()[0]))
    rows = save(goat, tmp_path / "list.csv")
    saved = [(name.split(",")[0], row[name]) for row in rows for name in row if "(mL)" in name and row[name]]
    assert sorted(saved) == sorted(given)
    assert len(given) > 10  # or the walk has shown little
    assert len(goat.questions) == (count - len(given)) / 2 > 0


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


def test_another_versions_record_has_its_fields_named_and_can_gain_a_drug(page, tmp_path):
    rows = [
        ["2027-01-04 09:00:00", tag, girth, "3.5 / 4", 182, "kg", 3, 18, "Version AAA-AAA"]
        for tag, girth in (("same", 121), ("unlike", 95))
    ]
    page.evaluate("(rows) => writeStored('fieldcard AAA-AAA', rows)", rows)
    add(page, "older", given=["Examplazole"])
    page.evaluate(
        "keepRecord({ ...records.find(({ tag }) => tag === 'older'), code: 'BBB-BBB' }), showList()"
    )
    for tag in ("same", "older"):
        tap(page, f".row:has-text('{tag}')")
        page.locator("#editor").get_by_label("Fictamycin").check()
        page.locator("#editor").get_by_label("mL", exact=True).nth(1).fill("9")
        tap(page, "#editor .main")
    saved = {row["tag"]: row for row in save(page, tmp_path / "list.csv")}
    assert [saved["same"][name] for name in ("Girth (cm)", "BCS", "entry 1")] == ["121", "3.5 / 4", ""]
    assert [saved["unlike"][name] for name in ("Girth (cm)", "entry 1")] == ["", "95"]
    assert re.match("Examplazole.*: 14 mL.*; Fictamycin.*: 9 mL", saved["older"]["treatment"])
    assert saved["same"]["use milk from"] == "never" and saved["older"]["version"] == "BBB-BBB"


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
    add(page, "undone")
    tap(page, "#undo")
    assert list_tags(page) == [] and read(page) == "166"
    page.fill("[name=tag]", "Molly")
    give(page)
    tap(page, "#next")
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
    assert [*rows["Molly"].items()][7:-3] == [
        *{"estimate": "103", "unit": "kg", "band": "2"}.items(),
        ("Examplazole, 10% (100 mg/mL) (mL)", "14"),
        ("Fictamycin, 200 mg/mL (20%) (mL)", "6.5"),
        ("use meat from", "2028-01-18"),  # 28 whole days after the day of the dose
        ("use milk from", "never"),
    ]
    assert [*rows["untreated"].values()][10:-2] == ["", "", "", "", "no drug given"]


def test_both_files_stand_alone_and_go_into_predict_and_validate(page, dosing, tmp_path):
    tags = ["007", "1.10", "12E3", "=2+2", '<i>"Bé", x', *"abcdefg"]
    girths = range(98, 134, 3)
    for tag, girth in zip(tags, girths, strict=True):
        page.evaluate(
            """([tag, girth]) => {
                startAnimal([girth, true, false, false, tag, 3 * girth - 190]);
                find(".given").click(), find("#record").click();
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
        startAnimal([typed]);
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
        tap(page, f"#cards button:has-text('{title}')")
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
        page.fill("[name=Girth]", "51")
        tap(page, "[type=radio]")
        page.check(".given")
        with page.expect_navigation():
            page.click("#update button")
        add(page, "b", "50")
        assert texts(page, ".row b") == ["b · 52 kg", "51 kg", "a · 50 kg"] and not texts(page, "#update")

        # A reload brings the new version too, and the notice stands until it is answered.
        os.utime((newest := publish("Girth + 3", "newest")) / "phone-site/worker.js", (4e9, 4e9))
        with serve(newest, port):
            context.set_offline(False)
            page.reload()
            page.locator("#update").wait_for()
        for _ in range(2):
            page.reload()
            assert page.is_visible("#update")
        tap(page, "#update button")
        add(page, "c", "50")
        assert texts(page, ".row b")[0] == "c · 53 kg" and not texts(page, "#update")
