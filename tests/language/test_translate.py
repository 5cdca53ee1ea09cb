import os
import shutil

import pytest

from fieldcard.bundled import CARDS
from fieldcard.language.load import load_language
from fieldcard.language.words import Words
from fieldcard.workflows.pack.printable import describe_languages

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")
HOW = "Pull the tape to 2.5 cm behind the legs."


def loud(text):
    return f"{text}!"


def test_the_file_holds_what_the_card_prints_with_notes(folder):
    done = folder.translate("tuv")
    entries = folder.entries("tuv")
    assert {
        "Goat weight",
        HOW,
        "Kids under 3 months",
        "Cut out the {count} strip.",
        "DRAFT",
    } <= entries.keys()
    assert "Band" not in entries
    assert all(entry.note and not entry.translated for entry in entries.values())
    assert (done["untranslated"], done["numbers_like"]) == (done["entries"], "en")
    assert sorted(path.name for path in folder.path.iterdir()) == ["card.toml", "tuv.po"]


def test_a_second_run_changes_nothing(folder):
    folder.translate("ar")
    assert folder.translate("ar")["written"] == []


def test_a_reworded_source_keeps_its_translation_and_offers_it(folder):
    folder.translate("so")
    folder.fill("so", {"Kids under 3 months": "Waxaro ka yar 3 bilood", "Goat weight": "Miisaan"})
    folder.write_spec(change=("under 3", "below 3"))
    (problem,) = folder.translate("so")["problems"]
    entries = folder.entries("so")
    assert entries["Goat weight"].forms == ("Miisaan",)
    assert entries["Kids below 3 months"].forms == entries["Kids under 3 months"].forms
    assert problem.startswith(entries["Kids below 3 months"].place) and "fuzzy" in problem


def test_an_editors_comments_headers_and_obsolete_entries_are_kept(folder):
    body = '# ask a vet\nmsgid "Girth"\nmsgstr "Laab"\n#~ msgid "Weight"\n#~ msgstr "Miisaan"\n'
    folder.write_po("so", body + '#~ msgid "Horns"\n#~ msgstr "Geeso"', "X-Generator: Poedit 3.4")
    folder.translate("so")
    text = (folder.path / "so.po").read_text()
    for kept in ("# ask a vet", "Poedit 3.4", '\nmsgstr "Miisaan"', '#~ msgstr "Geeso"'):
        assert kept in text


def test_a_broken_file_is_left_alone(folder):
    folder.write_po("so", 'msgid "Girth"\nmsgstr "Laab')
    before = (folder.path / "so.po").read_bytes()
    assert folder.run("translate", "card.toml", "--lang", "so").exit_code == 2
    assert (folder.path / "so.po").read_bytes() == before


def test_a_full_disk_leaves_the_old_file(folder, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    folder.write_po("so", 'msgid "Girth"\nmsgstr "Laab"')
    monkeypatch.setattr(os, "fsync", full)
    assert "No space" in folder.run("translate", "card.toml", "--lang", "so").stderr
    assert list(folder.entries("so")) == ["Girth"]
    assert len(list(folder.path.iterdir())) == 2


def test_shipped_text_stays_model_made_until_it_is_changed(folder):
    folder.translate("sw")
    assert folder.entries("sw")["Weight"].forms == ("Uzito",)
    folder.fill("sw", {"Girth": "Kifua"})
    # Under another code, only the file's own marks can tell.
    (folder.path / "sw.po").rename(folder.path / "swc.po")
    assert load_language("swc", describe_languages(folder.spec)).model_made & {"Weight", "Girth"} == {
        "Weight"
    }


def test_a_review_needs_a_finished_text_and_a_name(folder):
    review = ("translate", "card.toml", "--lang", "so", "--reviewed-by")
    assert "until it is finished" in folder.run(*review, "A vet").stderr
    folder.translate("so")
    folder.fill("so", rest=loud)
    assert "needs the name" in folder.run(*review, " ").stderr


@pytest.mark.parametrize(
    ("old", "new", "void"),
    [
        ('"Girth!"', '"Girth."', True),
        ('msgid "Girth"', 'msgid "Chest"', True),
        ('msgid "Girth"', '#, fuzzy\nmsgid "Girth"', True),
        ("Like: en", "Like: fr", True),
        ("n != 1", "n > 2", True),
        ('"Girth!"', '""\n"Gir"\n"th!"', False),
        ('msgid "Girth"', '# fine\nmsgid "Girth"', False),
        ("\n", "\r\n", False),
    ],
)
def test_a_change_to_the_text_voids_the_review(folder, old, new, void):
    folder.translate("tuv")
    folder.fill("tuv", rest=loud)
    assert folder.translate("tuv", "--reviewed-by", "A vet")["reviewed_by"] == "A vet"
    path = folder.path / "tuv.po"
    path.write_text(path.read_text().replace(old, new))
    assert ("Weight" in load_language("tuv", describe_languages(folder.spec)).unreviewed) == void


def test_bundled_cards_share_a_file_in_the_current_folder(folder, monkeypatch):
    monkeypatch.delenv("FIELDCARD_DATA", raising=False)
    assert folder.translate("fr", card="donkeys")["untranslated"] == 0
    for card in ("donkeys-antibiotic", "donkeys-tape", "penguins"):
        done = folder.translate("fr", card=card)
        assert (done["untranslated"], done["problems"]) == (0, [])
    assert {"Donkey weight", "Penguin body mass"} <= folder.entries("fr").keys()


def test_another_system_of_units_is_covered_beside_the_cards_own(folder):
    folder.translate("fr", "--units", "imperial")
    assert {"kg", "cm", "lb", "in"} <= folder.entries("fr").keys()


def test_a_built_card_needs_no_data_and_its_output_is_untouched(folder):
    shutil.copytree(CARDS / "penguins", folder.path, dirs_exist_ok=True)
    assert folder.build("en").exit_code == 0
    (folder.path / "penguins.csv").unlink()

    def state():
        return {path: path.stat().st_mtime_ns for path in (folder.path / "output").rglob("*")}

    before = state()
    folder.translate("so")
    assert "Chinstrap" in folder.entries("so")
    assert state() == before


def test_a_spec_in_another_language_needs_only_its_own_text_in_english(folder):
    folder.write_spec(card='written_in = "fr"', change=("Goat weight", "Poids de la chèvre"))
    folder.translate("en")
    assert "Poids de la chèvre" in folder.entries("en") and "Measure" not in folder.entries("en")
    assert folder.translate("fr")["untranslated"] == 0
    assert folder.build("fr").exit_code == 0


@pytest.mark.parametrize("code", ["fr", "es", "pt"])
def test_an_empty_millions_form_is_replaced_by_the_general_one(folder, code):
    folder.write_po(
        code,
        'msgid "Cut out the {count} strip."\nmsgid_plural "Cut out the {count} strips."\n'
        'msgstr[0] "une"\nmsgstr[1] ""\nmsgstr[2] "{count} bandes"',
        "Plural-Forms: nplurals=3; plural=n < 2 ? 0 : n % 1000000 == 0 ? 1 : 2;",
    )
    words = Words(load_language(code, describe_languages(folder.spec)))
    said = [words.say("tape_make", count=count) for count in (1, 3, 10**6)]
    assert (said, words.missing) == (["une", "3 bandes", "1000000 bandes"], {})


def test_a_card_prints_from_the_listed_sentences_alone(folder):
    folder.translate("so")
    folder.fill("so", rest=loud)
    built = folder.build("so", "--only", "sheet", "--only", "nomogram", "--paper", "a6", "--paper", "a3")
    assert built.exit_code == 0, built.output
