from dataclasses import replace
from pathlib import Path

import pytest

from fieldcard.language.catalogue import Catalogue, PoEntry
from fieldcard.language.checks import Notation, find_translation_problem
from fieldcard.language.language import SHIPPED
from fieldcard.language.load import load_language
from fieldcard.language.po import read_po
from fieldcard.workflows.pack.printable import describe_languages


def plurals(header="nplurals=2; plural=n != 1;"):
    return Catalogue(Path("x.po"), {"Plural-Forms": header}).find_plurals()


def problem(entry, plurals, source_mark, mark, code="fr"):
    entry = entry.recast(plurals, plurals)
    return find_translation_problem(entry, plurals, Notation("en", source_mark), Notation(code, mark))


@pytest.mark.parametrize(
    ("source", "text", "mark"),
    [
        ("2.5 cm", "2,5 cm", ","),
        ("2.5 cm", "٢٫٥ cm", "."),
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
    assert problem(PoEntry(source, (text,)), plurals(), ".", mark) is None


@pytest.mark.parametrize(
    ("source", "text", "said"),
    [
        ("IM", "IV", "another route: IV, where the source has IM"),
        ("Give i.m.", "Donner en s.c.", "another route"),
        ("deep im", "s/c profonde", "another route"),
        ("SC only", "فقط PO", "another route"),
        ("IM", "IM o EV", "another route"),
        ("IM, never IV", "IV, jamais IM", "list of routes"),
        ("Into a muscle", "IV", "adds the route"),
        ("IM", "Dans le muscle", None),
        ("IM", "Dans la veine", "another route"),
        ("Under the skin", "Juu ya ngozi", "another route"),
        ("Slow IV or SQ", "EV lenta o S.C.", None),
        ("PO", "VO", None),
    ],
)
def test_a_route_must_stay_the_same(source, text, said):
    found = problem(PoEntry(source, (text,)), plurals(), ".", ",")
    assert said in found if said else found is None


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
    assert said in problem(PoEntry(source, (text,)), plurals(), ".", mark)


def strips(*forms):
    return PoEntry("{count} strip", forms, "{count} strips")


def test_only_a_form_for_one_count_may_spell_it_out():
    for singular in ("one strip", "1 strip", "{count} strip"):
        assert problem(strips(singular, "{count} strips"), plurals(), ".", ".") is None
    assert "number" in problem(strips("2 strips", "{count} strips"), plurals(), ".", ".")
    assert "placeholder" in problem(strips("one strip", "some strips"), plurals(), ".", ".")
    also_21 = plurals("nplurals=2; plural=n%10 != 1;")
    assert "placeholder" in problem(strips("one strip", "{count} strips"), also_21, ".", ".")


@pytest.mark.parametrize("forms", [("{count} a",), ("{count} a", " "), ("{count} a",) * 3])
def test_each_plural_form_is_needed(forms):
    assert "2 plural forms" in problem(strips(*forms), plurals(), ".", ".")


def test_a_form_for_zero_or_for_millions_may_be_empty():
    french = plurals("nplurals=3; plural=(n == 0 || n == 1) ? 0 : n != 0 && n % 1000000 == 0 ? 1 : 2;")
    assert problem(strips("une", "", "{count} a"), french, ".", ",") is None
    assert "3 plural forms" in problem(strips("une", "{count} de a", ""), french, ".", ",")
    with_zero = plurals("nplurals=3; plural=n == 0 ? 0 : n == 1 ? 1 : 2;")
    assert problem(strips("", "one", "{count} a"), with_zero, ".", ".") is None


def judge(code, source, text, *, marked=False):
    entry = PoEntry(source, (text,))
    entry = replace(entry, comments=entry.write_checked_mark() if marked else "")
    return problem(entry, plurals(), ".", "," if code in ("fr", "es", "de", "ru") else ".", code)


@pytest.mark.parametrize(
    ("code", "source", "text"),
    [
        ("fr", "kg", "livres"),
        ("fr", "cm", "po"),
        ("fr", "years", "mois"),
        ("sw", "kg", "ratili"),
        ("fr", "At most 5 mL", "Au plus 5 mg"),
        ("fr", "At most 5 mL", "Au plus 5 cL"),
        ("fr", "At most 5 mL", "Au plus 5 mesures"),
        ("fr", "Dose in mL", "Dose en mg"),
        ("fr", "0.5 mg/kg", "0,5 g/kg"),
        ("fr", "0.5 mg/kg", "0,5 mL/kg"),
        ("fr", "0.5 mg/kg up to 50 kg", "0,5 mg/lb jusqu’à 50 kg"),
        ("fr", "5 mg", "5 mg/kg"),
        ("fr", "5 mg/day", "5 mg par semaine"),
        ("fr", "1 mL/10 kg", "1 kg/10 mL"),
        ("fr", "Below -5 °C", "Sous -5 °F"),
        ("fr", "5 cm behind", "5 pouces derrière"),
        ("fr", "every 48 hours", "tous les 48 jours"),
        ("fr", "2-5 years", "de 2 à 5 mois"),
        ("sw", "14 days, then 4 hours", "saa 14, kisha siku 4"),
        ("ar", "every 48 hours", "كل 48 يومًا"),
        ("zh", "every 48 hours", "每48天一次"),
        ("fr", "Girth < 60 cm", "Tour > 60 cm"),
        ("fr", "< 60 or > 90", "> 60 ou < 90"),
        ("fr", "Give 1/2 dose", "Donner 1-2 doses"),
        ("fr", "1 to 2 doses", "1/2 dose"),
    ],
)
def test_another_unit_or_sign_is_refused_even_if_marked(code, source, text):
    assert judge(code, source, text, marked=True)


@pytest.mark.parametrize(
    ("code", "source", "text"),
    [
        ("fr", "At most 5 mL, every 48 hours", "Au plus 5 millilitres, toutes les 48 h"),
        ("fr", "0.5 mg/kg", "0,5 mg par kilo"),
        ("fr", "5 mg daily", "5 mg/jour"),
        ("fr", "Girth < 60 cm", "Tour de moins de 60 cm"),
        ("fr", "Dilute 1:10 at 08:30", "Diluer au 1/10 à 08 h 30"),
        ("fr", "Give 1 in each flank", "Donner 1 dans chaque flanc"),
        ("es", "from 2 days to 5 days", "de 2 a 5 días"),
        ("es", "M", "H"),
        ("de", "after 14 days, 5 mL", "nach 14 Tagen, 5 ml"),
        ("ru", "5 mg/kg", "5 мг/кг"),
        ("ar", "5 mL, every 48 hours", "5 مل، كل 48 ساعة"),
        ("hi", "5 cm for 3 days", "5 सेमी, 3 दिनों तक"),
        ("sw", "14 days, 5 mL", "siku 14, mililita 5"),
        ("sw", "5 mL for 3 days", "5 mL kwa siku 3"),
        ("zh", "5 mL every 48 hours", "5毫升每48小时一次"),
        ("tuv", "3 days, 5 mL", "ngirwa 3, mL 5"),
        ("tuv", "kg", "ngakiloi (kg)"),
    ],
)
def test_a_language_may_use_its_own_words(code, source, text):
    assert judge(code, source, text) is None


@pytest.mark.parametrize(
    ("source", "text"), [("kg", "ngakiloi"), ("5 cm", "5 ngasenti"), ("1/2 dose", "1 anadi 2")]
)
def test_a_word_that_cannot_be_judged_needs_the_mark(source, text):
    assert "# Checked" in judge("tuv", source, text)
    assert judge("tuv", source, text, marked=True) is None


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.po")), ids=lambda path: path.stem)
def test_every_shipped_entry_passes(path, folder):
    assert (
        not load_language(path.stem, describe_languages(folder.spec)).unusable.keys()
        & read_po(path).translations.keys()
    )
