from pathlib import Path

import pytest
from babel.messages.pofile import read_po as babel_read
from babel.messages.pofile import write_po as babel_write
from hypothesis import given
from hypothesis import strategies as st

from fieldcard.errors import InputError
from fieldcard.language.catalogue import Catalogue, PoEntry
from fieldcard.language.language import SHIPPED
from fieldcard.language.po import parse_po, read_po, write_po

GOOD = 'msgid ""\nmsgstr "Language: so\\n"\n\n# mine\n#, fuzzy\nmsgid "Age"\nmsgstr ""\n"Da\' "\n"\\"da\\""\n'


def read(tmp_path, content):
    path = tmp_path / "so.po"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_po(path)


@pytest.mark.parametrize(
    "content", [GOOD, "\ufeff" + GOOD, GOOD.replace("\n", "\r\n"), GOOD.replace("\n", " \r"), GOOD.strip()]
)
def test_however_it_was_saved(tmp_path, content):
    catalogue = read(tmp_path, content)
    assert catalogue.header == {"Language": "so"}
    assert catalogue.entries == {"Age": PoEntry("Age", ('Da\' "da"',), None, "", "mine", {"fuzzy"})}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('msgid "a"\nmsgstr "never closed\n', "line 2"),
        ('msgid "a"\nmsgstr "a "quote" inside"\n', "line 2"),
        ('msgid "a"\nmsgstr “curly”\n', "line 2"),
        ('msgstr "b"\n', "line 1"),
        ('msgid "a"\nmsgstr "10 mL', "line 2"),
        ('msgid "a"\n\nmsgid "b"\nmsgstr "c"', "line 3.*then msgstr"),
        ('msgid "a"\nmsgstr "b"\nmsgstr "c"', "line 3"),
        ('msgid "a"\nmsgid_plural "as"\nmsgstr "b"', r"msgstr\[0\]"),
        ('msgid "a"\nmsgstr "b"\nmsgid "a"\nmsgstr "c"', "line 3.*already at .*line 1"),
        ('<<<<<<< HEAD\nmsgid "a"\nmsgstr "b"', "line 1"),
        ('msgid "a"\nmsgstr "Âge"'.encode("cp1252"), "line 2.*UTF-8"),
        (GOOD.encode("utf-16"), "UTF-8"),
        pytest.param("#" * 2_000_001, "limit of 2 MB", id="huge"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(tmp_path, content, said):
    with pytest.raises(InputError, match=f"so.po.*{said}"):
        read(tmp_path, content)


def test_an_obsolete_twin_is_kept_as_a_comment(tmp_path):
    entry = read(tmp_path, 'msgid "a"\nmsgstr "new"\n\n#~ msgid "a"\n#~ msgstr "old"').entries["a"]
    assert (entry.forms, entry.comments, entry.obsolete) == (("new",), 'Earlier: "old"', False)


def test_comments_survive_wherever_they_stand(tmp_path):
    entry = read(tmp_path, '#mine\nmsgid "a"\nmsgstr "10"\n#| "0"\n# last').entries["a"]
    assert (entry.forms, entry.comments) == (("10",), "mine")
    assert entry.place.endswith("line 2")


def test_a_previous_source_stays_next_to_its_entry(tmp_path):
    entry = '#. note\n#, fuzzy\n#| msgid "old"\nmsgid "a"\nmsgstr "b"\n'
    assert write_po(read(tmp_path, entry)).endswith(entry)


@given(st.text(min_size=1), st.lists(st.text(), min_size=1, max_size=6), st.booleans())
def test_any_text_survives_saving(source, forms, obsolete):
    entry = PoEntry(source, tuple(forms), source if forms[1:] else None, obsolete=obsolete)
    path = Path("so.po")
    assert parse_po(path, write_po(Catalogue(path, {}, {source: entry}))).entries == {source: entry}


def test_agrees_with_babel_in_both_directions(tmp_path):
    with (SHIPPED / "ar.po").open("rb") as file:
        theirs = babel_read(file, abort_invalid=True)
    with (tmp_path / "ar.po").open("wb") as file:
        babel_write(file, theirs, width=40)
    expected = {
        (m.id[0] if m.pluralizable else m.id): (m.string if m.pluralizable else (m.string,))
        for m in theirs
        if m.id
    }
    for path in (SHIPPED / "ar.po", tmp_path / "ar.po"):
        assert {source: entry.forms for source, entry in read_po(path).entries.items()} == expected
