"""What is typed in a form is saved to the spec, and can be undone."""

import tomllib
from datetime import date

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from fieldcard.browser.forms import list_changes, place_form
from fieldcard.browser.saving.project import Project, start_project
from fieldcard.browser.saving.settings_text import change_settings
from fieldcard.browser.steps import list_card_fields
from fieldcard.bundled import CARDS, list_bundled_cards
from fieldcard.errors import InputError
from tests.herd import DOSE, SPEC, run


@pytest.fixture
def project(tmp_path):
    return start_project(tmp_path, "Goats", {"card.toml": f"# Ours.\n{SPEC}".encode()})


def save(project, title, edit=""):
    project.save(project.with_changes([(("title",), title)]), project.revision, title, edit)


def test_comments_and_order_survive_a_change():
    text = '# Ours.\ntitle = "A"  # checked\n\n[card]\n# Ask Amina.\ncontact = "1"\nlogo = "a.png"\n'
    changed = change_settings(text, [(("title",), "B"), (("card", "contact"), "2")])
    assert changed == text.replace('"A"', '"B"').replace('"1"', '"2"')


def test_tables_are_made_and_removed_as_they_are_needed():
    text = change_settings(
        SPEC + DOSE, [(("dose", 1, "withdrawal", "meat"), 14), (("card", "issued"), date(2027, 1, 4))]
    )
    settings = tomllib.loads(text)
    assert settings["dose"] == [tomllib.loads(DOSE)["dose"], {"withdrawal": {"meat": 14}}]
    assert settings["card"] == {"issued": date(2027, 1, 4)}
    emptied = change_settings(text, [(("dose", 1, "withdrawal", "meat"), None), (("dose", 0), None)])
    assert tomllib.loads(emptied)["dose"] == [{}]
    nested = change_settings(
        "", [(("species", 0), {"card": "goats"}), (("species", 0, "dose", 0, "note"), "x")]
    )
    assert "[[species.dose]]" in nested


@hypothesis_settings(max_examples=25)
@given(st.text(st.characters(codec="utf-8")))
def test_any_text_stays_text(text):
    changed = change_settings(SPEC, [(("title",), text), (("dose", 0, "withdrawal", "milk"), text)])
    assert tomllib.loads(changed) == tomllib.loads(SPEC) | {
        "title": text,
        "dose": [{"withdrawal": {"milk": text}}],
    }


@pytest.mark.parametrize(
    ("typed", "saved"),
    [("7.5", 7.5), ("7,5", 7.5), (" 0,125", 0.125), ("300 000", 300_000), ("", None)]
    + [(text, text) for text in ("300,000", "300.000", "5 g", "7..5", "1e400", "nan")],
)
def test_a_number_that_is_in_any_doubt_is_left_for_the_spec_to_refuse(typed, saved):
    field = next(each for each in place_form("product") if each.name == "units_per_ml")
    assert field.read([typed]) == saved


@pytest.mark.parametrize("name", list_bundled_cards())
def test_a_form_that_is_sent_as_it_was_shown_changes_nothing(name):
    settings = Project(CARDS, name).read_settings()
    for step in ("animals", "products", "look", "languages"):
        fields = list_card_fields(settings, step, 1)
        assert not list(list_changes(fields, settings, {each.name: each.show(settings) for each in fields}))


def test_a_spell_of_typing_is_one_step_which_can_be_undone_and_redone(project):
    first = project.read("card.toml")
    for title, edit in (("M", "one"), ("Mbuzi", "one"), ("Kondoo", "two")):
        save(project, title, edit)
    project.save({"logo.png": b"picture"}, project.revision, "the logo")
    titles = []
    for direction in ("undo", "undo", "undo", "undo", "redo"):
        Project(project.root, project.name).take_step(direction, project.revision)
        titles.append(project.read_settings()["title"])
        assert project.read("logo.png") is None
    assert titles == ["Kondoo", "Mbuzi", "Goat weight", "Goat weight", "Mbuzi"]
    project.take_step("undo", project.revision)
    assert project.read("card.toml") == first


def test_an_edit_by_hand_is_overwritten_by_no_save_and_no_undo(project):
    save(project, "Mbuzi")
    seen, by_hand = project.revision, project.read("card.toml") + b"# By hand.\n"
    project.path.write_bytes(by_hand)
    with pytest.raises(InputError, match="another tab or another program"):
        project.save(project.with_changes([(("title",), "Kondoo")]), seen, "the title")
    project.take_step("undo", project.revision)
    assert project.read("card.toml") == by_hand


def test_a_programme_notices_a_change_to_a_card_that_it_holds(project):
    kit = start_project(project.root, "kit", {"programme.toml": b'[[species]]\ncard = "../goats"\n'})
    seen = kit.revision
    save(project, "Mbuzi")
    assert kit.revision != seen


def test_a_new_project_takes_no_folder_that_exists(project):
    assert start_project(project.root, "../Goats", {"card.toml": b""}).folder == project.root / "goats-2"


def test_the_shortcut_opens_the_folder(tmp_path, monkeypatch):
    shortcuts = pytest.importorskip("pyshortcuts.linux")
    monkeypatch.setattr(shortcuts, "get_homedir", lambda **_: str(tmp_path))
    assert run("open", tmp_path / "Our cards", "--shortcut").exit_code == 0
    entry = (tmp_path / "Desktop/Fieldcard.desktop").read_text()
    assert f'-m fieldcard open "{tmp_path}/Our cards"' in entry and "static/icon.ico" in entry
