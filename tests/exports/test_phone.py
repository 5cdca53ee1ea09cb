"""The phone page, as someone uses it."""

import csv
import re
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from fieldcard import api
from tests.paper.random_cards import card

from .engines import KIT
from .test_export import HOSTILE, write_hostile_card


@pytest.fixture(scope="module")
def dosing(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("FIELDCARD_DATA", raising=False)
        return api.export("donkeys-dosing", "phone", out=tmp_path_factory.mktemp("out")).folder / "phone.html"


@pytest.fixture
def page(phone):
    page, faults = phone.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.endswith("phone.html") or faults.append(request.url))
    yield page
    page.close()
    assert [fault for fault in faults if not str(fault).startswith(("data:", "blob:"))] == []


def read(page):
    return page.locator("output[name=estimate]").text_content()


def test_every_language_keeps_the_animal_and_fits_a_small_screen(page, dosing):
    page.goto(dosing.as_uri())
    page.get_by_label("Girth (cm)").fill("116,5")
    assert read(page) == ""
    page.get_by_role("radio", name="3.5–4").check()
    codes = page.locator("option").evaluate_all("options => options.map(option => option.value)")
    amount = api.predict(dosing.parent, {"Girth": 116.5, "BCS": 4}).doses["Examplazole"][0]
    assert sorted(codes) == ["am", "ar", "en", "es", "fr", "hi", "pt", "sw"]
    for code in codes:
        page.select_option("#language", code)
        assert read(page) == "168.5"  # 116.5 × 3 − 189 + 8
        assert page.locator("html").get_attribute("dir") == ("rtl" if code == "ar" else "ltr")
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert re.match(rf"\W*{amount:g}\W+mL", page.locator(".amount").first.inner_text())
        assert ("Model-made translation" in page.locator("footer").inner_text()) == (code != "en")
    assert dosing.stat().st_size < 150_000


def test_only_one_plain_number_gives_an_estimate(page, tmp_path):
    (tmp_path / "card.toml").write_text(card("a + 1", [(1, 5000)], more="[verify]\ntolerance = 25"))
    page.goto((api.export(tmp_path, "phone", out=tmp_path / "out").folder / "phone.html").as_uri())
    good = {" 12 ": "13", "12,5": "13.5", "١٢٫٥": "13.5", "१२": "13", "1.234": "2.2340", "7,234": "8.2340"}
    bad = ["1,200", "1 2", "12 cm", "1e2", "0x10", "1.2.3", "-3", "0,5", ".", "Infinity", ""]
    for typed, estimate in (good | dict.fromkeys(bad, "")).items():
        page.fill("[name=a]", typed)
        assert (typed, read(page)) == (typed, estimate)
        assert page.locator(".fault").is_visible() == (typed in bad[:-1])


def test_the_list_outlasts_the_page_and_is_saved_as_safe_csv(page, dosing):
    page.goto(dosing.as_uri())
    page.on("dialog", lambda dialog: dialog.accept())
    for tag, girth in (("=2+2", "97"), ("Gone", "100"), ('<i>"Bé", x', "121")):
        page.fill("[name=Girth]", girth)
        assert read(page) == ""  # the last animal's tick is gone
        page.get_by_role("radio", name="1.5–2.5").check()
        page.fill("#tag", tag)
        page.click("#add")
    page.reload()
    page.get_by_role("button", name=re.compile("Remove.*Gone")).click()
    with page.expect_download() as saving:
        page.click("#save")
    header, *rows = csv.reader(saving.value.path().read_text("utf-8-sig").splitlines())
    assert header[1:8] == ["tag", "Girth", "BCS", "estimate", "unit", "band", "Examplazole (mL)"]
    assert [row[1:6] for row in rows] == [
        ["'=2+2", "97", "1.5 / 2 / 2.5", "94", "kg"],
        ['<i>"Bé", x', "121", "1.5 / 2 / 2.5", "166", "kg"],
    ]
    found = api.predict(dosing.parent, {"Girth": [97, 121], "BCS": 2})
    assert np.array_equal(np.array([row[6:-1] for row in rows], float).T, [found.band, *found.doses.values()])
    assert "Not for use" in rows[0][-1]


def test_text_stays_text_and_a_photograph_is_made_small(page, tmp_path):
    noise = np.random.RandomState(0).randint(256, size=(600, 900, 3), dtype=np.uint8)
    Image.fromarray(noise).save(photograph := BytesIO(), "PNG")
    (tmp_path / "goat.png").write_bytes(photograph.getvalue())
    write_hostile_card(tmp_path, 'drawing = "goat.png"\nlogo = "goat.png"\n')
    path = api.export(tmp_path, "phone", out=tmp_path / "out").folder / "phone.html"
    page.goto(path.as_uri())
    page.fill(".measure", "80")
    page.get_by_role("radio", name=HOSTILE).check()
    assert read(page) == "66"
    assert page.locator("h1").text_content() == page.locator("h3").text_content() == HOSTILE
    shape = page.locator("figure img").evaluate("image => image.naturalWidth / image.naturalHeight")
    assert shape == pytest.approx(1.5, abs=0.02) and path.stat().st_size < 150_000


def test_twelve_drugs_fit_in_every_language_and_a_mistyped_weight_gets_no_dose(page, tmp_path):
    more = [f"[[dose]]{each}".replace('drug = "', 'drug = "Other ') for each in KIT.split("[[dose]]")[-4:]]
    (tmp_path / "card.toml").write_text(KIT + "".join(more), encoding="utf-8")
    page.goto((api.export(tmp_path, "phone", out=tmp_path / "out").folder / "phone.html").as_uri())
    assert page.locator("option").count() == 8
    page.fill("[name=Weight]", "6,5")
    assert page.locator(".amount:visible").count() == 12 and page.locator("#by-scale").is_visible()
    assert page.locator(".undosed").inner_text().split() == ["Madeupantel", "bolus", "No", "dose"]
    page.click("#add")
    assert "6.5 kg" in page.locator("ol").inner_text()
    for name, typed in (("Girth", "80"), ("Length", "70"), ("Weight", "6o")):
        page.fill(f"[name={name}]", typed)
    assert page.locator("#doses").is_hidden() and "Weight" in page.locator(".fault:visible").inner_text()
