"""What a build of several cards says."""

from fieldcard.cli import terminal
from fieldcard.output import run as running
from tests.herd import run, write_card


def test_several_cards_get_a_line_each_and_those_passed_over_share_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FIELDCARD_DATA", raising=False)
    monkeypatch.setattr(running, "list_bundled_cards", lambda: ["ebola", "milk", "penguins"])
    penguins, passed_over, took = run("fit").output.splitlines()
    assert penguins.split()[:2] == ["penguins", "version"] and penguins.endswith("penguins: 1 written")
    assert passed_over.startswith("Passed over, with no data here: ebola, milk.") and took.startswith("Took")


def test_a_failure_or_a_warning_is_not_lost_among_several_cards(tmp_path):
    late = write_card(tmp_path / "a", "[card]\nreview_by = 2020-01-01\n")
    result = run("fit", late, tmp_path / "missing", "-o", tmp_path / "out")
    assert result.exit_code == 2 and result.stdout.splitlines()[1].endswith("FAIL")
    assert "due for review" in result.stderr and "is not a spec file" in result.stderr


def test_the_bar_goes_through_every_job(monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert list(terminal.show_progress([1, 2, 3], "Printing")) == [1, 2, 3]
