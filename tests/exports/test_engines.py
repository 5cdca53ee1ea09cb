"""Every form of rule gives `predict`'s estimate, band and doses in LibreOffice, JavaRosa and Chromium."""

import csv
import json
import re
from datetime import time
from functools import cache
from random import Random

import numpy as np
import pytest

from fieldcard import api
from fieldcard.exports.registry import EXPORT_FILES
from tests.herd import DRUGS
from tests.paper.random_cards import adjustment, card, fitted_card, random_card

from .engines import KIT, fill_forms, need, read_sheet, recalculate

WIDE = "[verify]\ntolerance = 25\n"
ODD_LEVELS = {"<2": -1, "2-5": 0, "*": 2, "=1+1": 3, 'it\'s "odd"': 4, "Осёл & <b>co</b>": 5, "TRUE": 6}
FINE_DOSE = """[[dose]]
drug = "Fictazine"
mg_per_kg = 2
mg_per_ml = 20
route = "By mouth"
syringe_step = 0.1
max_mg = 150
approved_by = "Nobody"
"""
FORMULAS = {
    "kit": KIT,
    # In binary, 1.1 × a − 0.3 × b can fall just short of a band's edge.
    "edges": card("1.1 * a - 0.3 * b", [(40, 90), (10, 40)], more=adjustment("نوع", ODD_LEVELS) + FINE_DOSE),
    "multiplied": card(
        "a^2 * b / 10838",
        [(60, 100), (50, 90)],
        more='adjust = "multiply"\n' + adjustment("Âge (उम्र)", {"young": 0.9, "old": 1}) + DRUGS,
    ),
    # A calculator makes 100 ÷ 3 × 0.9 just under 30.
    "thirds": card(
        "a / 3",
        [(70, 160)],
        more='adjust = "multiply"\n' + adjustment("Age", {"young": 0.9, "old": 1}) + FINE_DOSE,
    ),
    # A calculator has 27.999999 or the like for some of these, which is in the band below.
    "sevenths": card("a / 3 + b / 7 + a * b / 630", [(50, 100), (40, 90)], more=FINE_DOSE),
    # Some products end in 9999 just past the eighth digit, where a spreadsheet's INT would round up.
    "long-products": card("a / 7 * b * 1.0001", [(50, 100), (4, 9)]),
    "picks": card("200 + 9 * max(a, -2) + min(a, b, 3) + abs(b) - (a - 1)^2", [(-8, -1), (-5, 5)], more=WIDE),
    "angles": card("50 + 9 * sin(a * pi / 180) + cos(b) + tan(b / 4) + 0.00001 * a^2", [(5, 80), (0, 3)]),
    "negative": card(
        "a - 40 * b^0.16", [(-30, 5), (1, 90)], unit="°C", more="[verify]\nwithin = 3\n"
    ).replace('unit = "°C"', 'unit = "°C"\ntemperature = "reading"'),
} | {f"seed-{seed}": random_card(seed, WIDE) for seed in (1, 7, 13, 19)}
FITS = ("polynomial", "spline", "exponential", "power", "log-polynomial")
CARDS = ["donkeys", "donkeys-dosing", *FORMULAS, *FITS]
every_card = pytest.mark.parametrize("name", CARDS)


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    @cache
    def write(name):
        folder = home / name
        if not name.startswith("donkeys") and not folder.exists():
            folder.mkdir()
            text = FORMULAS.get(name) or fitted_card(
                folder, lambda a: 30 + (a - 40) ** 2 / 60, [(60, 110)], f'form = "{name}"'
            )
            (folder / "card.toml").write_text(text, encoding="utf-8")
        kinds = ["phone", "workbook", "xlsform"]
        return api.export(folder if folder.exists() else name, kinds, out=home / "out", lang="en").folder

    home = tmp_path_factory.mktemp("cards")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("FIELDCARD_DATA", raising=False)  # so that the donkeys' saved rules are used
        patch.setattr("fieldcard.exports.workbook.ROWS", 100)
        yield lambda name, kind: write(name) / EXPORT_FILES[kind]


@cache
def make_herd(folder):
    """Animals at random, on each side of each limit and band edge, and with each value blank."""
    rule, random = api.read_rule(folder).rule(), Random(0)
    boxes = {a.column: [group.sample for group in a.groups] for a in rule.adjustments}

    def draw():
        measures = {
            m.column: m.low + m.step * random.randint(0, int((m.high - m.low) / m.step))
            for m in rule.measures
        }
        return {c: round(x, 9) for c, x in measures.items()} | {c: random.choice(b) for c, b in boxes.items()}

    pool = [draw() for _ in range(3000)]
    estimates = predict(folder, pool).estimate
    usual = pool[np.flatnonzero(np.isfinite(estimates))[0]]
    herd = pool[:15] + [usual | {column: None} for column in usual]
    if rule.doses:  # those whom the uncut formula would put in another band
        found = predict(folder, pool)
        herd += [pool[i] for i in np.flatnonzero(rule.doses.find_bands(found.exact) + 1 > found.band)[:8]]
    herd += [usual | {column: level} for column, levels in boxes.items() for level in levels]
    for m in rule.measures:
        herd += [usual | {m.column: round(x, 9)} for x in (m.low - m.step, m.low, m.high, m.high + m.step)]
    for limit in rule.pair_limits:
        herd += [
            usual | {limit.first: 110, limit.second: 110 - gap} for gap in (0, limit.low, limit.high, 41)
        ]
    edges = [*rule.doses.edges[:-1], rule.doses.spans[-1][1]] if rule.doses else []
    for edge in edges[:: len(edges) // 12 + 1] + edges[-1:]:
        for side in (estimates < edge, estimates >= edge):
            herd.append(pool[np.argmin(np.where(side, np.abs(estimates - edge), np.inf))])
    if rule.doses and rule.doses.scale_from:
        last, unmeasured = rule.doses.spans[-1][1], dict.fromkeys(usual)
        weights = [2.99, 3, rule.doses.edges[3] - 0.01, rule.doses.edges[3], last, last + 5]
        herd = [animal | {"Weight": None} for animal in herd]
        herd += [animal | {"Weight": weight} for animal in (usual, unmeasured) for weight in weights]
    return herd


def predict(folder, herd):
    return api.predict(folder, {column: [animal[column] for animal in herd] for column in herd[0]})


def check(folder, answers):
    """Each answer is the estimate, the band and the doses, as text. A blank is no answer."""
    found = predict(folder, make_herd(folder))
    numbers = np.array([[float(text or "nan") for text in answer] for answer in answers])
    assert np.isfinite(found.estimate).sum() > 10 and np.isnan(found.estimate).sum() > 2
    np.testing.assert_array_equal(numbers[:, 0], found.estimate)
    if found.doses:
        np.testing.assert_array_equal(numbers[:, 1:].T, [found.band, *found.doses.values()])
    return found


def check_words(found, drug, shown):
    """An amount is read with its unit, in halves and quarters of a tablet, and with its places."""
    (settings,) = (each for each in found.rule.doses.drugs if each.name == drug)
    for text, band, dose in zip(shown, found.band, found.doses[drug], strict=True):
        if np.isnan(dose):
            expected = "" if np.isnan(band) else "No dose"
        elif settings.unit == "tablet":
            expected = f"{int(dose) or ''}{['', '¼', '½', '¾'][int(dose % 1 * 4)]} tablet" + "s" * int(
                dose > 1
            )
        else:
            places = int(np.ceil(dose / (settings.max_ml_per_site or dose)))
            expected = f"{dose:g} mL" + f", in {places} places" * (places > 1)
        assert " ".join(text.split()).removesuffix(" · Maximum dose") == expected


@pytest.fixture(scope="module")
def workbooks(export, tmp_path_factory):
    need("soffice")
    herds = {path: make_herd(path.parent) for path in (export(name, "workbook") for name in CARDS)}
    # 46058 and 13485 are 2-5 and 12-36, taken for dates.
    ages = [1.9, 2, 5, 5.1, 30, -1, 46058, 13485, "2–5", " 2-5\xa0", "?", "7-9"]
    # The cell is text, so what is typed stays so. A time that is pasted in brings its own format.
    ages += ["3", "1,5", "5.1", "2:30", "1,200", "-1", "3%", time(2, 30), time(6)]
    donkey = {"Girth": 116, "Length": 96, "BCS": 3}
    typed = [donkey | {"Age": age} for age in ages] + [donkey | {"Girth": "116,5", "Age": 7}]
    herds[export("donkeys", "workbook")] = [*herds[export("donkeys", "workbook")], *typed]
    return recalculate(herds, tmp_path_factory.mktemp("workbooks"))


@every_card
def test_libreoffice(export, workbooks, name):
    path = export(name, "workbook")
    ((header, *rows), notes), rule = workbooks[path], api.read_rule(path.parent).rule()
    drugs = [drug.name for drug in rule.doses.drugs] if rule.doses else []
    rows, last = rows[: len(make_herd(path.parent))], rows[-1]
    wanted = [header.index(column) for column in ["estimate", *["band"] * bool(drugs), *drugs]]
    found = check(path.parent, [[row[index] for index in wanted] for row in rows])
    assert header[1 : 1 + len(rule.measures)] == list(rule.ranges)
    fine = {"ok": "ok", "dosed by scale weight": "Dosed by the weight from the scale."}
    assert [row[-1] if row[-1] in fine.values() else None for row in rows] == list(
        map(fine.get, found.status)
    )
    for drug in drugs:
        check_words(found, drug, [row[header.index(drug) + 1] for row in rows])
    assert not any(last)  # or `predict` would take it for an animal
    for drug in drugs:
        _, total, _, undosed = next(row[:4] for row in notes if row[0] == drug)
        assert int(undosed) == np.isnan(found.doses[drug]).sum()
        assert float(total) == pytest.approx(
            np.nansum(found.doses[drug]) * (3 if drug == "Imaginicillin" else 1)
        )
    assert rule.code in str(notes)


def test_a_workbook_takes_an_age_as_a_number_but_no_slip(export, workbooks):
    path = export("donkeys", "workbook")
    header, *rows = workbooks[path][0]
    typed = [row[header.index("estimate")] for row in rows[len(make_herd(path.parent)) :][:22]]
    assert typed[:12] == ["145", "148", "148", "151", "151", "", "", "", "148", "148", "", ""]
    assert typed[12:] == ["148", "145", "151", *[""] * 7]


@pytest.fixture(scope="module")
def records(export, tmp_path_factory):
    need("javac")
    pytest.importorskip("pyxform")
    herds = {path: make_herd(path.parent) for path in (export(name, "xlsform") for name in CARDS)}
    for path, herd in herds.items():
        _, *choices = read_sheet(path, "choices")
        names = {row[-1].replace("\u2060", ""): row[1] for row in choices}
        herds[path] = [{column: names.get(value, value) for column, value in each.items()} for each in herd]
        if "Weight" in herd[0]:  # the form asks for it first
            herds[path] = [{"Weight": None} | each for each in herds[path]]
    return fill_forms(herds, tmp_path_factory.mktemp("forms"))


@every_card
def test_javarosa(export, records, name):
    path = export(name, "xlsform")
    answers = [[v for k, v in r.items() if re.fullmatch(r"estimate|band|dose_\d", k)] for r in records[path]]
    found = check(path.parent, answers)
    assert all(found.rule.code in record["screen"] for record in records[path])
    is_answered = np.isfinite(found.estimate)
    rounded = np.array([float(each.get("shown_words_1") or "nan") for each in records[path]])[is_answered]
    np.testing.assert_allclose(rounded, found.estimate[is_answered], rtol=0.005, atol=0.05)
    assert np.median([len(f"{abs(each):.12g}".replace(".", "").strip("0")) for each in rounded]) <= 4
    if chart := found.rule.doses:
        assert [*chart.find_bands(rounded)] == [*chart.find_bands(found.estimate[is_answered])]
    for drug in found.doses:
        pattern = rf"\*\*{re.escape(drug)}(?:: |\*\*[^*]*\*\*)([^*]*)\*\*"
        shown = (re.search(pattern, record["screen"]) for record in records[path])
        check_words(found, drug, [each[1] if each else "" for each in shown])


@pytest.mark.parametrize("name", ["donkeys", "edges", "multiplied"])
def test_a_forms_records_go_straight_into_validate(export, records, name, tmp_path):
    path = export(name, "xlsform")
    filled = [r | {"Weight": round(float(r["estimate"]) * 1.02, 1)} for r in records[path] if r["estimate"]]
    filled = list({r["estimate"]: r for r in filled}.values())
    with (tmp_path / "kobo.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*filled[0], "_uuid"], delimiter=";")
        writer.writeheader()
        writer.writerows([*filled, filled[0] | {"Weight": ""}])
    score = api.validate(path.parent, tmp_path / "kobo.csv").score
    assert score.within == score.rows == len(filled)


ENTER = """(herd) => herd.map((animal) => {
    document.querySelector("#next").click();
    for (const input of document.querySelectorAll("input[name]")) {
        if (input.type !== "radio") input.value = animal[input.name] ?? "";
        else input.checked = input.value === animal[input.name];
        input.dispatchEvent(new Event("input", { bubbles: true }));
    }
    const shown = [...document.querySelectorAll("output, .amount")].map((each) => each.textContent);
    return [answer && answer.estimate, ...shown];
})"""


@every_card
def test_chromium(export, phone, name):
    path, page = export(name, "phone"), phone.pages[0] if phone.pages else phone.new_page()
    page.goto(path.as_uri())

    shown = page.evaluate(ENTER, herd := make_herd(path.parent))
    found = predict(path.parent, herd)
    np.testing.assert_array_equal(np.array([row[0] for row in shown], float), found.estimate)
    rounded, *bands = np.transpose([[float(text or "nan") for text in row[1:3]] for row in shown])
    within = found.rule.tolerance / 20 if found.rule.error_unit.absolute else 0
    np.testing.assert_allclose(rounded, found.estimate, rtol=0.005, atol=within)
    if found.rule.doses:
        np.testing.assert_array_equal(bands[0], found.band)
        assert np.array_equal(*map(found.rule.doses.find_bands, (rounded, found.estimate)))
    for index, drug in enumerate(found.doses, 3):
        check_words(found, drug, [row[index] for row in shown])


@every_card
def test_chromium_gives_predicts_estimate_over_the_whole_grid(export, phone, name):
    path, page = export(name, "phone"), phone.pages[0] if phone.pages else phone.new_page()
    page.goto(path.as_uri())
    rule = api.read_rule(path.parent).rule()
    axes = [np.arange(m.low, m.high + m.step / 2, m.step).round(9) for m in rule.measures]
    axes = [axis[:: 1 + len(axis) // int(40_000 ** (1 / len(axes)))] for axis in axes]
    x = np.array(np.meshgrid(*axes)).reshape(len(axes), -1)
    boxes = [np.arange(x.shape[1]) % len(each.groups) for each in rule.adjustments]
    levels = {
        a.column: [a.groups[i].sample for i in box] for a, box in zip(rule.adjustments, boxes, strict=True)
    }
    expected = api.predict(path.parent, dict(zip(rule.ranges, x.tolist(), strict=True)) | levels).estimate
    effects = [np.take(each, box) for each, box in zip(rule.printed.effects, boxes, strict=True)]
    work = """(text) => JSON.stringify(JSON.parse(text).map(
        (row) => card.workRule(row, row.slice(card.measures.length))))"""
    found = np.array(json.loads(page.evaluate(work, json.dumps(np.vstack([x, *effects]).T.tolist()))), float)
    np.testing.assert_array_equal(found[np.isfinite(expected)], expected[np.isfinite(expected)])
