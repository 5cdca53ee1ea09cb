import subprocess
import sys

import pytest
from babel import Locale

from fieldcard.bundled import find_spec
from fieldcard.errors import InputError
from fieldcard.language.load import list_language_codes, load_language
from fieldcard.language.strings import load_product_strings
from fieldcard.language.words import Words
from fieldcard.spec import load_spec
from fieldcard.workflows.pack.printable import describe_languages

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")
SHIPPED = ["am", "ar", "es", "fr", "hi", "pt", "sw"]


def test_codes_are_normalised_without_repeats(folder):
    asked = ("pt-BR", "pt_br", "SW", "sw", "sr-latn", "es-419")
    assert list_language_codes(asked, describe_languages(folder.spec)) == ["pt_BR", "sw", "sr_Latn", "es_419"]


@pytest.mark.parametrize(
    "code", ["../sw", "/tmp/x", "sw/..", "..", "", "sw\n", "sw\0", "french", "ſw", "a" * 300]
)
def test_a_code_cannot_name_a_path(folder, code):
    for result in (folder.build(code), folder.run("translate", "card.toml", "--lang", code)):
        assert result.exit_code == 2
        assert "not a language code" in result.stderr
    assert [path.name for path in folder.path.iterdir()] == ["card.toml"]


@pytest.mark.parametrize("card", ["donkeys", "donkeys-antibiotic", "donkeys-tape", "penguins"])
def test_all_is_eight_languages_for_an_animal_card(folder, card):
    assert list_language_codes(("all",), describe_languages(load_spec(find_spec(card)))) == ["en", *SHIPPED]


def test_all_takes_only_languages_that_have_the_cards_text(folder):
    folder.write_spec(change=("Goat weight", "Herd weight"))
    folder.write_po("so", 'msgid "Herd weight"\nmsgstr "Miisaanka riyaha"')
    folder.write_po("om", 'msgid "Herd weight"\nmsgstr ""')
    (folder.path / "so - Copy.po").write_text("not read")
    assert list_language_codes(("all",), describe_languages(folder.spec)) == ["en", "so"]


@pytest.mark.parametrize("code", SHIPPED)
def test_a_shipped_language_is_whole_and_marked_model_made(folder, code):
    language = load_language(code, describe_languages(folder.spec))
    assert {source.text for source in load_product_strings().values()} - language.messages.keys() == set()
    assert not language.unusable
    assert language.model_made == language.unreviewed == language.messages.keys()
    assert language.rtl == (Locale(code).text_direction == "rtl")
    pairs = {(Locale(code).plural_form(n), language.form(n)) for n in range(300)}
    assert len(pairs) == len(dict(pairs)) == len({form for _, form in pairs})


def test_english_does_not_import_babel(folder):
    script = (
        "import sys; from pathlib import Path; from fieldcard.spec import load_spec;"
        "from fieldcard.language import load, words;"
        "load.load_language('en', load.LanguageSettings('en', load.CardFiles(), 'en', 'latin', ''));"
        "sys.exit('babel' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_users_file_overrides_entry_by_entry(folder):
    folder.write_po("pt", 'msgid "Name"\nmsgstr "Animal"\nmsgid "Total"\nmsgstr ""')
    folder.write_po("pt-br", 'msgid "Points"\nmsgstr "Escore"')
    language = load_language("pt_BR", describe_languages(folder.spec))
    assert [Words(language).say(key) for key in ("name", "points", "total")] == ["Animal", "Escore", "Total"]
    assert language.model_made & {"Name", "Points", "Total"} == {"Total"}


def test_shipped_plurals_follow_a_users_own_rule(folder):
    folder.write_po("fr", "", "Plural-Forms: nplurals=3; plural=n==1 ? 2 : n%1000000==0 ? 0 : 1;")
    words = Words(load_language("fr", describe_languages(folder.spec)))
    assert words.say("tape_make", count=1) == "Découpez la bande."
    assert words.say("tape_make", count=6).startswith("Découpez les 6 bandes.")


@pytest.mark.parametrize(
    "rule",
    [
        "nplurals=INTEGER; plural=EXPRESSION;",
        "nplurals=2; plural=n;",
        "nplurals=2; plural=1/(n-1);",
        "nplurals=2; plural=open(1);",
        "nplurals=0; plural=0;",
        f"nplurals=2; plural={'(' * 99}n;",
        "",
    ],
)
def test_a_bad_plural_rule_is_named(folder, rule):
    folder.write_po("so", "", f"Plural-Forms: {rule}")
    with pytest.raises(InputError, match=r"so\.po.*Plural-Forms"):
        load_language("so", describe_languages(folder.spec))


@pytest.mark.parametrize(
    ("code", "header", "digits", "expected"),
    [
        ("fr", "", "latin", "−12,5"),
        ("es_MX", "", "latin", "−12.5"),
        ("pt_ZZ", "", "native", "−12,5"),
        ("ar", "", "latin", "−12.5"),
        ("ar", "", "native", "−١٢٫٥"),
        ("hi", "", "native", "−१२.५"),
        ("am", "", "native", "−12.5"),
        ("tuv", "", "latin", "−12.5"),
        ("tuv", "X-Numbers-Like: fr", "latin", "−12,5"),
    ],
)
def test_numbers_are_local(folder, code, header, digits, expected):
    folder.write_spec(card=f'digits = "{digits}"')
    folder.write_po(code, "", header)
    assert Words(load_language(code, describe_languages(folder.spec))).digits(-12.5) == expected


def test_an_unknown_fallback_for_numbers_is_named(folder):
    folder.write_po("tuv", "", "X-Numbers-Like: tuv")
    with pytest.raises(InputError, match=r"tuv\.po.*X-Numbers-Like"):
        load_language("tuv", describe_languages(folder.spec))


def test_direction_follows_the_script(folder):
    folder.write_po("ha", 'msgid "Version {code}"\nmsgstr "سغا {code}"')
    assert load_language("ha", describe_languages(folder.spec)).rtl


def test_swahili_puts_a_units_word_first(folder):
    words = Words(load_language("sw", describe_languages(folder.spec)))
    assert words.with_unit(words.number(5), "years").split() == ["miaka", "5"]
    assert words.with_unit(words.number(5), "kg").split() == ["5", "kg"]


def test_only_what_is_printed_is_refused(folder):
    folder.write_po("sw", '#, fuzzy\nmsgid "Name"\nmsgstr "Jinaa"\nmsgid "kg"\nmsgstr "lb"')
    words = Words(load_language("sw", describe_languages(folder.spec)))
    words.say("total")
    words.refuse_gaps("card.toml")
    assert (words.say("name"), words.unit("kg")) == ("Jinaa", "kg")
    with pytest.raises(InputError, match=r'sw\.po, line 5: "Name" is fuzzy.*\n.*line 7: "kg"'):
        words.refuse_gaps("card.toml")


def test_a_spec_in_french_is_not_read_as_english(folder):
    folder.write_spec(card='written_in = "fr"')
    words = Words(load_language("es", describe_languages(folder.spec)), "fr")
    assert (words.text("Fat"), words.text("Male"), words.say("name")) == ("Fat", "Male", "Nombre")
    assert list(words.missing) == ["Fat", "Male"]


def test_a_link_out_of_the_folder_is_not_read(folder, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "so.po"
    outside.write_text("")
    (folder.path / "so.po").symlink_to(outside)
    with pytest.raises(InputError, match="outside"):
        load_language("so", describe_languages(folder.spec))
