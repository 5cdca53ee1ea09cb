"""A drug's facts in words."""

import random
import re
from dataclasses import replace

import pytest

from fieldcard.card_files import CardFiles
from fieldcard.language.language import SHIPPED, Language, LanguageSettings
from fieldcard.language.overrides import build_language
from fieldcard.language.po import parse_po, read_po
from fieldcard.language.report_words import ReportWords
from fieldcard.language.words import Words
from fieldcard.render.doses.drug_words import describe_drug, write_label_and_range
from fieldcard.render.parts.notes import do_doses_err
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Course, Drug, Mixture, Powder

DRUG = Drug("Madeup", "PO", 7.5, 100, "mL", 0.5, "Nobody", (11, 14))
EVERYTHING = {
    "amounts": (None, 36),
    "route": "i.m.",
    "course": Course(3, 24),
    "max_ml_per_site": 10,
    "powder": Powder(1050, 12.5, 15),
    "strength": 70,
    "not_for": ("pregnant",),
    "withdrawal": (("meat", 28), ("milk", "never")),
}


def describe(words=None, **changes):
    drug = replace(DRUG, **changes)
    chart = DoseChart((100, 130, 160, 200), 1, (drug,))
    return describe_drug(words or Words(Language()), chart, drug, "kg")


def test_all_that_a_label_says_is_worded():
    said = describe(**EVERYTHING)
    assert [each.striptags() for each in (said.strength, said.route, *said.instructions, *said.amounts)] == [
        "70 mg/mL once mixed",
        "Into a muscle, 3 doses, one every 24 hours",
        "Not for: milking animals; pregnant animals",
        "Take one sachet, which holds 1050 mg of the drug. Mix it with 12.5 mL of sterile water. "
        "This makes 15 mL. If you need more, mix more sachets in the same way.",
        "At most 10 mL in one place.",
        "No dose",
        "36 mL, in 4 places",
        "No dose",
    ]


@pytest.mark.parametrize(
    ("changes", "strength", "dose"),
    [
        ({}, "100 mg/mL (10%)", "Label: 7.5 mg/kg. This chart: 8.4–11 mg/kg"),
        (
            {"in_units": True, "strength": 300_000, "mg_per_kg": 20_000},
            "300 000 units/mL",
            "Label: 20 000 units/kg. This chart: 25 000–33 000 units/kg",
        ),
        (
            {
                "mixture": Mixture("2 + 5 mg/mL", 25, "kg"),
                "strength": 1,
                "mg_per_kg": 0.04,
                "amounts": (5.2,),
            },
            "2 + 5 mg/mL",
            "Label: 1 mL per 25 kg. This chart: 1–1.3 mL per 25 kg",
        ),
        (
            {"mixture": Mixture("2 + 5 mg", 50, "kg"), "strength": 1, "mg_per_kg": 0.01}
            | {"unit": "tablet", "amounts": (1.5,)},
            "2 + 5 mg",
            "Label: ½ tablet per 50 kg. This chart: ½ tablet per 33.3–44 kg",
        ),
        (
            {"strength": 0.9, "mg_per_kg": 0.075},
            "0.9 mg/mL (0.09%)",
            "Label: 75 mcg/kg. This chart: 76–99 mcg/kg",
        ),
    ],
)
def test_a_dose_is_counted_as_its_label_counts_it(changes, strength, dose):
    said = describe(**changes)
    assert (said.strength.striptags(), said.dose.striptags()) == (strength, dose)


def test_a_printed_range_holds_the_real_one_and_stays_on_its_side_of_the_label():
    chance, words = random.Random(1), Words(Language())
    for _ in range(2000):
        stated = round(chance.uniform(1, 40), chance.choice([0, 1, 2]))
        ends = sorted(
            stated * chance.choice([1, chance.gauss(1, 0.01), chance.uniform(0.7, 1.5)]) for _ in "ab"
        )
        _, text = write_label_and_range(words, replace(DRUG, mg_per_kg=stated), *ends)
        printed = [float(each) for each in re.findall(r"[\d.]+", text.striptags())]
        assert ends[0] * 0.975 <= printed[0] <= ends[0] and ends[1] <= printed[-1] <= ends[1] * 1.026
        assert (printed[0] < stated, printed[-1] > stated) == (ends[0] < stated, ends[1] > stated)


@pytest.mark.parametrize(("amounts", "sides"), [((7.5, 9.5), ["low"]), ((10, 12), ["high"]), ((7.5, 12), [])])
def test_a_chart_errs_on_a_side_only_if_all_its_doses_do(amounts, sides):
    chart = DoseChart((100, 130, 160), 1, (replace(DRUG, amounts=amounts),))
    assert [side for side in ("low", "high") if do_doses_err(chart, "kg", side)] == sides


@pytest.mark.parametrize("code", ["am", "ar", "es", "fr", "hi", "pt", "sw"])
def test_a_label_needs_no_translation_of_its_own_in_any_language_of_spec(code, tmp_path):
    settings = LanguageSettings(code, CardFiles(), "de", "latin", "")
    words = Words(build_language([read_po(SHIPPED / f"{code}.po")], settings), "de")
    said = describe(words, **EVERYTHING, in_units=True)
    assert not words.missing and "muscle" not in said.route.replace("le muscle", "")
    assert re.findall(r"\d+(?:[.,]5)?", said.mixing.striptags().replace(",5", ".5")) == ["1050", "12.5", "15"]


@pytest.mark.parametrize(
    ("source", "text", "cause"),
    [
        ("Under the skin", "Dans la veine", "another route"),
        ("{amount} units", "{amount} UI", "in full"),
        ("Mix it with {amount} of water.", "Mélangez-le à 15 mL d’eau.", "placeholder"),
    ],
)
def test_a_translation_cannot_change_what_a_label_says(tmp_path, source, text, cause):
    catalogue = parse_po(tmp_path / "fr.po", f'msgid "{source}"\nmsgstr "{text}"')
    language = build_language([catalogue], LanguageSettings("fr", CardFiles(), "en", "latin", ""))
    assert source in language.wrong and cause in language.unusable[source]


def test_the_report_translates_units_and_mixtures():
    words = ReportWords(Language("fr", decimal=","))
    assert (
        words.phrase("bands give 1–1.3 tablet per 10 kg") == "les tranches donnent 1–1,3 comprimé pour 10 kg"
    )
    assert words.phrase("bands give 900–1200 units/kg") == "les tranches donnent 900–1200 unités/kg"
