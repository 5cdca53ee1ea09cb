"""The version code covers all that changes what a reader does, and `diff` sees all of it."""

import shutil

import numpy as np
import pytest

from fieldcard import api
from fieldcard.errors import InputError
from tests.herd import DOSE, SPEC, edit, text, write_card

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")
DRAWING = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 6">\n<path d="M1 1V5" stroke="#000"/></svg>'
)
WORDED = (
    SPEC.replace(
        'column = "Girth"', 'column = "Girth"\nhow = "Behind the front legs."\nmark = [20, 50]'
    ).replace(
        'baseline = "doe"',
        'baseline = "doe"\nnames = { doe = "Female", buck = "Male" }\nguide = { doe = "Small." }',
    )
    + DOSE
    + '[card]\ncautions = ["Kids", "Ill goats"]\ndrawing = "goat.svg"\naccent = "#123456"\n'
)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = tmp_path_factory.mktemp("original")
    folder = write_card(home, spec=WORDED)
    (folder / "goat.svg").write_text(DRAWING)
    return folder, api.build(folder, out=home / "out", only="nomogram").folder


def changed(original, tmp_path, old, new, file="card.toml"):
    folder = shutil.copytree(original[0], tmp_path / "goats")
    edit(folder / file, old, new)
    return api.diff(original[1], api.build(folder, out=tmp_path / "out", only="nomogram").folder).cards[0]


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [
        ("mg_per_kg = 2", "mg_per_kg = 20", "Fictazine: label dose"),
        ("By mouth", "Into a vein", "Fictazine: route"),
        ('doe = "Female", buck = "Male"', 'doe = "Male", buck = "Female"', "Name for Sex doe"),
        ("Behind the front legs.", "At the navel.", "How to take Girth"),
        ("[20, 50]", "[60, 50]", "Place of Girth on the drawing"),
        ('"Ill goats"', '"Ill goats", "Pregnant goats"', "Caution"),
        ('"Small."', '"Large."', "Guide for Sex doe"),
        ('column = "Length"', 'column = "Length"\nlabel = "Height"', "Label of Length"),
        ('column = "Sex"', 'column = "Sex"\nhow = "Ask the owner."', "How to take Sex"),
        ("M1 1V5", "M7 1V5", "Drawing"),
    ],
)
@pytest.mark.usefixtures("blank_pdfs")
def test_what_a_reader_acts_on_changes_the_code_and_outdates_the_card(original, tmp_path, old, new, what):
    found = changed(original, tmp_path, old, new, "goat.svg" if what == "Drawing" else "card.toml")
    assert found.old_code != found.new_code
    assert found.replace
    assert what in [change.what for change in found.changes if change.outdates]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"#123456"', '"#654321"\norganisation = "Example Aid"\nlanguages = ["en"]\ndigits = "native"'),
        ('["Kids", "Ill goats"]', '["Ill goats", "Kids"]\nissued = 2027-01-02\ncredit = "Example Aid"'),
    ],
)
@pytest.mark.usefixtures("blank_pdfs")
def test_the_look_and_the_dates_leave_the_code_alone(original, tmp_path, old, new):
    found = changed(original, tmp_path, old, new)
    assert (found.new_code, found.replace) == (found.old_code, False)


def test_a_card_that_is_handed_on_prints_without_its_data_and_takes_a_new_caution(original, tmp_path):
    folder = shutil.copytree(original[0], tmp_path / "goats", ignore=shutil.ignore_patterns("*.csv"))
    for name in ("rule.json", "verification.json"):
        shutil.copy(original[1] / name, folder)
    edit(folder / "card.toml", '"Kids",', '"Kids", "Rams",')
    edit(folder / "card.toml", "[card]", '[card]\nissued = 2027-01-02\nreview_by = "2029-06-30"')
    built = api.build(folder, out=tmp_path / "out", only="card")
    code, printed = built.rule.rule().code, text(built.folder / "en/card.pdf")
    assert code != api.read_rule(original[1]).rule().code
    assert all(each in printed for each in (code, "Rams", "Issued 2027-01-02", "Review by 2029-06-30"))
    assert api.predict(built.folder, {"Girth": 80, "Length": 66, "Sex": "doe"}).verified


def test_words_edited_in_the_saved_file_are_not_verified(original, tmp_path):
    folder = shutil.copytree(original[1], tmp_path / "copy")
    edit(folder / "rule.json", "Behind the front legs.", "At the navel.")
    assert not api.predict(folder, {"Girth": 80, "Length": 66, "Sex": "doe"}).verified


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        ("issued = 2027", "issued must be a date"),
        ('issued = "02/01/2027"', 'issued must be a date, written as 2027-01-31, not "02/01/2027"'),
        ("issued = 2027-01-02\nreview_by = 2026-01-02", "later than issued"),
    ],
)
def test_a_bad_date_is_refused(tmp_path, dates, message):
    with pytest.raises(InputError, match=message):
        api.fit(write_card(tmp_path, f"[card]\n{dates}\n"), out=tmp_path / "out")


def test_the_printed_pair_limit_is_the_one_that_predict_applies(original):
    (limit,) = api.read_rule(original[1]).rule().pair_limits
    printed = f"{limit.first} {limit.sign} {limit.second}: {limit.low:g}–{limit.high:g}"
    assert printed in text(original[1] / "en/nomogram.pdf")
    girth, length = (each.ravel() for each in np.meshgrid(range(60, 91), range(48, 83)))
    combined = girth - length if limit.sign == "−" else girth / length
    found = api.predict(original[1], {"Girth": girth, "Length": length, "Sex": "doe"})
    assert np.array_equal(np.isnan(found.estimate), (combined < limit.low) | (combined > limit.high))
    assert np.isnan(found.estimate[(girth == 90) & (length == 48)]).all()
    assert set(api.predict(original[1], original[0] / "goats.csv").status) == {"ok"}
