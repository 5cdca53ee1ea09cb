import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from fieldcard import api
from fieldcard.render.pdf import printing as press
from tests.herd import edit, process, run, snapshot, text, write_card

SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10"><path d="M1 1H9V9H1Z"/></svg>'


@pytest.fixture
def card(tmp_path, one_verdict_for_each_herd):
    card = write_card(tmp_path, '[card]\ndrawing = "goat.svg"\n')
    (card / "goat.svg").write_text(SQUARE)
    return card


@pytest.fixture
def build(card, tmp_path, monkeypatch):
    """Builds, and returns the PDFs that were really printed."""
    printed, real = [], press.print_document
    monkeypatch.setattr(
        press, "print_document", lambda document: printed.append(document.name) or real(document)
    )

    def build(**options):
        printed.clear()
        api.build(card, out=tmp_path / "out", **{"only": ["card", "nomogram"]} | options)
        return sorted(printed)

    assert build() == ["en/card.pdf", "en/nomogram.pdf"]
    return build


def test_the_bytes_depend_on_nothing_but_the_inputs(card, tmp_path):
    moved = shutil.copytree(card, tmp_path / "else where" / "goats")
    process(
        "build",
        card,
        "-o",
        tmp_path / "a",
        "--workers",
        1,
        "--impose",
        "a4",
        env={"TZ": "UTC", "PYTHONHASHSEED": "1"},
    )
    process(
        "build",
        "-o",
        tmp_path / "b",
        "--workers",
        2,
        "--impose",
        "a4",
        cwd=moved,
        env={"TZ": "Asia/Tokyo", "LC_ALL": "C", "PYTHONHASHSEED": "2"},
    )
    assert "goats/en/table.pdf" in snapshot(tmp_path / "a")
    assert snapshot(tmp_path / "a") == snapshot(tmp_path / "b")


@pytest.mark.usefixtures("blank_pdfs")
def test_only_what_changed_is_redone(build, card, tmp_path, monkeypatch):
    assert build() == []
    edit(card / "card.toml", "[model]", "# a comment\n[model]")
    assert build() == []
    (tmp_path / "out/goats/en/card.pdf").write_bytes(b"%PDF-damaged")
    assert build() == ["en/card.pdf"]
    (tmp_path / "out/goats/en/nomogram.pdf").unlink()
    assert build() == ["en/nomogram.pdf"]
    (card / "templates/parts").mkdir(parents=True)
    (card / "templates/parts/calculate.html").write_text("<p>Ask the vet.</p>")
    assert build() == ["en/card.pdf"]
    edit(card / "goat.svg", "H9", "H8")
    assert "en/card.pdf" in build()
    assert len(build(force=True)) == 2
    monkeypatch.setenv("FONTCONFIG_PATH", "/etc/fonts")
    assert len(build()) == 2


@pytest.mark.usefixtures("blank_pdfs")
def test_a_change_is_seen_even_if_its_size_and_time_are_put_back(build, card):
    before = (card / "card.toml").stat()
    edit(card / "card.toml", "Goat weight", "Goat WEIGHT")
    os.utime(card / "card.toml", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert len(build()) == 2


def test_no_pdf_of_an_old_rule_stays_and_no_other_file_goes(build, card, tmp_path):
    folder = tmp_path / "out/goats"
    (folder / "en/my notes.pdf").write_text("mine")
    shutil.copytree(folder / "en", folder / "kept")
    mine = snapshot(folder / "kept")
    old = api.read_rule(folder).rule().code
    edit(card / "card.toml", "anaesthetic", "antibiotic")
    build(only="nomogram")
    assert old not in text(folder / "en/card.pdf") and api.read_rule(folder).rule().code in text(
        folder / "en/card.pdf"
    )
    edit(card / "card.toml", "antibiotic", "relative")
    api.fit(card, out=tmp_path / "out")
    assert set(snapshot(folder)) == {
        ".manifest.json",
        "rule.json",
        "en/my notes.pdf",
        *(f"kept/{name}" for name in mine),
    }


@pytest.mark.usefixtures("blank_pdfs")
def test_a_manifest_cannot_name_a_file_outside_its_folder(build, tmp_path):
    (victim := tmp_path / "victim.txt").write_text("mine")
    manifest = json.loads((tmp_path / "out/goats/.manifest.json").read_text())
    manifest["entries"]["x"] = {"source": "", "files": {"../../victim.txt": ""}}
    (tmp_path / "out/goats/.manifest.json").write_text(json.dumps(manifest))
    build()
    assert victim.exists()


@pytest.mark.usefixtures("blank_pdfs")
def test_check_compares_sources_and_writes_nothing(build, card, tmp_path):
    check = ("build", card, "-o", tmp_path / "out", "--only", "card", "--check")
    before = snapshot(tmp_path / "out")
    assert run(*check).exit_code == 0
    edit(card / "card.toml", "Goat weight", "Kid weight")
    result = run(*check)
    assert result.exit_code == 1 and "nomogram.pdf" in result.stdout
    assert snapshot(tmp_path / "out") == before
    assert run("build", card, "-o", tmp_path / "none", "--check").exit_code == 1
    assert not (tmp_path / "none").exists()


def test_an_unchanged_build_loads_nothing_heavy(card, tmp_path):
    arguments = ("build", card, "-o", tmp_path / "out", "--only", "nomogram")
    process(*arguments)
    for again in (arguments, ["--help"]):
        result = process(*again, env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert result.returncode == 0 and "click" in result.stderr
        assert not [name for name in ("numpy", "pydantic", "weasyprint", "jinja2") if name in result.stderr]


def test_watch_sees_a_save_by_renaming_and_a_lost_pdf_and_outlives_a_mistake(card, tmp_path):
    command = [
        sys.executable,
        "-m",
        "fieldcard",
        "build",
        card,
        "-o",
        tmp_path / "out",
        "--only",
        "nomogram",
        "--watch",
    ]
    spec = (card / "card.toml").read_text()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watcher:
        try:
            for saved in ("title = ", spec.replace("Goat weight", "Kid weight"), None):
                assert any("Watching" in line for line in watcher.stderr)
                if saved:
                    time.sleep(0.02)
                    (card / "swap").write_text(saved)
                    (card / "swap").replace(card / "card.toml")
            (tmp_path / "out/goats/en/nomogram.pdf").unlink()
            assert any("Watching" in line for line in watcher.stderr)
        finally:
            watcher.kill()
    assert "Kid weight" in text(tmp_path / "out/goats/en/nomogram.pdf")


def test_a_folder_that_lost_its_manifest_keeps_no_old_card(build, card, tmp_path):
    folder = tmp_path / "out/goats"
    shutil.copytree(folder / "en", folder / "kept")
    (folder / ".manifest.json").unlink()
    edit(card / "card.toml", "anaesthetic", "antibiotic")
    build(only="nomogram")
    assert sorted(name for name in snapshot(folder) if name.endswith(".pdf")) == [
        "en/nomogram.pdf",
        "kept/card.pdf",
        "kept/nomogram.pdf",
    ]


@pytest.mark.parametrize("name", ["report.pdf", "rule.json"])
@pytest.mark.usefixtures("blank_pdfs")
def test_a_users_file_of_the_same_name_is_not_overwritten(card, tmp_path, name):
    (card / name).write_text("mine")
    result = run("build", card, "-o", tmp_path, "--only", "report")
    assert result.exit_code == 2 and "fieldcard did not write it" in result.stderr
    assert (card / name).read_text() == "mine"


def test_whatever_a_page_loaded_is_an_input(card, tmp_path):
    (card / "templates/parts").mkdir(parents=True)
    (card / "templates/parts/credits.html").write_text(
        '<link rel="stylesheet" href="art/look.css"><p class="w">W</p>'
    )
    (card / "art").mkdir()
    (card / "art/look.css").write_text(".w {\nbackground: url(deep.svg) }")
    build = ("build", card, "-o", tmp_path / "out", "--only", "card", "--json")
    missing = run(*build)
    assert (
        missing.exit_code == 2
        and str(card / "art/deep.svg") in json.loads(missing.stdout)["cards"][0]["inputs"]
    )
    (card / "art/deep.svg").write_text(SQUARE)
    run(*build)
    before = snapshot(tmp_path / "out")
    for name in ("art/look.css", "card.toml"):
        (card / name).write_bytes((card / name).read_bytes().replace(b"\n", b"\r\n"))
    assert run(*build, "--check").exit_code == 0
    run(*build)
    edit(card / "art/deep.svg", "H9", "H5")
    assert run(*build, "--check").exit_code == 1
    run(*build)
    assert snapshot(tmp_path / "out")["goats/en/card.pdf"] != before["goats/en/card.pdf"]


def test_a_changed_date_outdates_the_saved_rule(card, tmp_path):
    api.build(card, out=tmp_path / "out", only="nomogram")
    edit(card / "card.toml", "[card]", "[card]\nissued = 2020-01-01")
    assert "rule.json" in run("build", card, "-o", tmp_path / "out", "--only", "nomogram", "--check").stdout


def test_printing_leaves_the_process_alone_and_repeats_without_harfbuzz_subset(card, tmp_path, monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    monkeypatch.setattr("weasyprint.pdf.fonts.harfbuzz_subset", None)
    environment = dict(os.environ)
    for day in (1, 2):
        monkeypatch.setattr("fontTools.ttLib.tables._h_e_a_d.timestampNow", lambda day=day: day * 10**9)
        api.build(card, out=tmp_path / str(day), only="nomogram")
    assert snapshot(tmp_path / "1") == snapshot(tmp_path / "2") and os.environ == environment
