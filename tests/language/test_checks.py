from pathlib import Path

import pytest

from fieldcard.language.checks import find_translation_problem
from fieldcard.language.plurals import plurals_of
from fieldcard.language.po import Catalogue, PoEntry


def plurals(header="nplurals=2; plural=n != 1;"):
    return plurals_of(Catalogue(Path("x.po"), {"Plural-Forms": header}))


@pytest.mark.parametrize(
    ("source", "text", "mark"),
    [
        ("2.5 cm", "2,5 cm", ","),
        ("2.5 cm", "٢٫٥ سم", "."),
        ("9 in 10", "१० में से ९", "."),
        ("9 in 10", "ከ፲ ውስጥ ፱", "."),
        ("over 1,000 kg", "plus de 1\u202f000 kg", ","),
        ("over 1,000 kg", "más de 1.000 kg", ","),
        ("0.125 mg", "0,125 mg", ","),
        ("2-5 years", "de 2 à 5 ans", ","),
        ("below -5", "sous −5", ","),
        ("{count} in 100", "ከ100 {count}", "."),
        ("{a} then {b}", "{b} {a}", "."),
        ("kg", "kilo", "."),
    ],
)
def test_the_same_meaning_passes(source, text, mark):
    assert find_translation_problem(PoEntry(source, (text,)), plurals(), ".", mark) is None


@pytest.mark.parametrize(
    ("source", "text", "mark", "said"),
    [
        ("{count} in 100", "{count} sur 10", ",", "10, where the source has 100"),
        ("{count} in 100", "{count} من ١٠", ".", "number"),
        ("9 in 10", "most", ".", "none, where the source has 9 and 10"),
        ("Add it up", "Add 5", ".", "number"),
        ("2.5 cm", "25 cm", ",", "number"),
        ("2.5 cm", "5,2 cm", ",", "number"),
        ("meat 14 days, milk 4", "viande 4 jours, lait 14", ",", "another order: 4 and 14"),
        ("meat 14 days, milk 4", "मांस ४ दिन, दूध १४", ".", "another order"),
        ("Mix 1 in 10", "10 dans 1", ",", "another order"),
        ("3 or ½", "½ ou 3", ",", "another order"),
        ("below -5", "sous 5", ",", "number"),
        ("1,000 kg", "1,000 kg", ",", "1, where the source has 1000"),
        ("1.125 mg", "1.125 mg", ",", "1125, where the source has 1.125"),
        ("Version {code}", "Toleo {kodi}", ".", "placeholder"),
        ("Version {code}", "Toleo {code", ".", "placeholder"),
        ("Version {code}", "Toleo {code} {code.__class__}", ".", "placeholder"),
        ("Version {code}", "Toleo \u202e{code}", ".", "hidden"),
        ("Weight", "????", ".", "damaged"),
        ("kg", "lb", ".", "another unit"),
    ],
)
def test_a_changed_meaning_is_named(source, text, mark, said):
    assert said in find_translation_problem(PoEntry(source, (text,)), plurals(), ".", mark)


def strips(*forms):
    return PoEntry("{count} strip", forms, "{count} strips")


def test_only_a_form_for_one_count_may_spell_it_out():
    for singular in ("one strip", "1 strip", "{count} strip"):
        assert find_translation_problem(strips(singular, "{count} strips"), plurals(), ".", ".") is None
    assert "number" in find_translation_problem(strips("2 strips", "{count} strips"), plurals(), ".", ".")
    assert "placeholder" in find_translation_problem(strips("one strip", "some strips"), plurals(), ".", ".")
    also_21 = plurals("nplurals=2; plural=n%10 != 1;")
    assert "placeholder" in find_translation_problem(strips("one strip", "{count} strips"), also_21, ".", ".")


@pytest.mark.parametrize("forms", [("{count} a",), ("{count} a", " "), ("{count} a",) * 3])
def test_each_plural_form_is_needed(forms):
    assert "2 plural forms" in find_translation_problem(strips(*forms), plurals(), ".", ".")


def test_a_form_for_zero_or_for_millions_may_be_empty():
    french = plurals("nplurals=3; plural=(n == 0 || n == 1) ? 0 : n != 0 && n % 1000000 == 0 ? 1 : 2;")
    assert find_translation_problem(strips("une", "", "{count} a"), french, ".", ",") is None
    assert "3 plural forms" in find_translation_problem(strips("une", "{count} de a", ""), french, ".", ",")
    with_zero = plurals("nplurals=3; plural=n == 0 ? 0 : n == 1 ? 1 : 2;")
    assert find_translation_problem(strips("", "one", "{count} a"), with_zero, ".", ".") is None
