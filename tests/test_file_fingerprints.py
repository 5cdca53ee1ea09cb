import pytest

from fieldcard.file_fingerprints import are_unchanged, fingerprint_files


@pytest.mark.parametrize("name", ["card.html", "parts/warning", "v1.2/notes"])
def test_a_change_to_any_file_in_a_folder_is_noticed(tmp_path, name):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("Give 2 mL.")
    before = fingerprint_files([tmp_path])
    assert are_unchanged(before)
    path.write_text("Give 1 mL.")
    assert not are_unchanged(before)
