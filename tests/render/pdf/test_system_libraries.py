"""Each system and route is played by a folder and a name. Only Linux's libraries are really loaded."""

import ctypes.macholib.dyld
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fieldcard.errors import InputError
from fieldcard.render.pdf import system_libraries
from fieldcard.render.pdf.conda_environment import use_own_fonts, use_own_libraries
from fieldcard.render.pdf.system_libraries import advise_font, load_weasyprint

CONDA = ["conda-meta/history"]
WITH_FONTS = [*CONDA, "fonts/NotoSans-VF.ttf"]
INSTALL = 'conda install -p "PREFIX" -c conda-forge'


@pytest.fixture
def play(tmp_path, monkeypatch):
    def play(system, files=()):
        prefix = tmp_path / "R&D env"
        for name in files:
            (prefix / name).parent.mkdir(parents=True, exist_ok=True)
            (prefix / name).touch()
        monkeypatch.setattr(sys, "prefix", str(prefix))
        monkeypatch.setattr(sys, "platform", "linux" if system == "debian" else system)
        monkeypatch.setattr(shutil, "which", lambda name: system == "debian")
        return prefix

    unset = ("CONDA_EXE", "MAMBA_EXE", "FONTCONFIG_FILE")
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if k not in unset})
    return play


def ask_for_pango(monkeypatch):
    def fail(name):
        raise OSError(name)

    monkeypatch.setattr(system_libraries, "import_module", fail)
    monkeypatch.setattr(
        system_libraries, "_import_weasyprint", system_libraries._import_weasyprint.__wrapped__
    )
    with pytest.raises(InputError, match="Printing needs the Pango library") as refused:
        load_weasyprint()
    return str(refused.value).replace(sys.prefix, "PREFIX")


@pytest.mark.parametrize(
    ("system", "files", "cure"),
    [
        ("debian", [], "sudo apt-get install libpango-1.0-0"),
        ("linux", [], "your system's pango package"),
        (
            "darwin",
            [],
            "brew install pango\nIf it is still not found, run: export DYLD_FALLBACK_LIBRARY_PATH=",
        ),
        ("win32", [], "conda env create -f environment.yml"),
        *((system, CONDA, f"{INSTALL} pango harfbuzz") for system in ("debian", "darwin", "win32")),
    ],
)
def test_the_cure_for_pango_suits_the_system(play, monkeypatch, system, files, cure):
    play(system, files)
    assert cure in ask_for_pango(monkeypatch)


def test_micromamba_is_named_where_there_is_no_conda(play, monkeypatch):
    play("linux", CONDA)
    os.environ["MAMBA_EXE"] = "/usr/local/bin/micromamba"
    assert "with: micromamba install" in ask_for_pango(monkeypatch)


@pytest.mark.parametrize(
    ("system", "files", "character", "cure"),
    [
        ("debian", [], "ሀ", "sudo apt-get install fonts-noto-core"),
        ("debian", [], "。", "sudo apt-get install fonts-noto-cjk"),
        ("darwin", [], "A", "brew install --cask font-noto-sans"),
        ("darwin", [], "ᱚ", "brew install --cask font-noto-sans-ol-chiki"),
        ("darwin", [], "≤", "brew install --cask font-noto-sans-math"),
        ("win32", [], "ሀ", "the font Noto Sans Ethiopic, from https://notofonts.github.io"),
        ("linux", [], "驢", "the font Noto Sans CJK, from https://notofonts.github.io"),
        ("win32", CONDA, "ሀ", f"{INSTALL} font-ttf-noto"),
        ("darwin", WITH_FONTS, "한", f"{INSTALL} font-ttf-noto font-ttf-noto-cjk"),
        ("debian", WITH_FONTS, "က", "Name a font file in `fonts` under [card]."),
    ],
)
def test_the_cure_for_a_font_suits_the_system_and_the_script(play, system, files, character, cure):
    prefix = play(system, files)
    assert advise_font(character).replace(str(prefix), "PREFIX").endswith(cure)


def test_an_environment_prints_with_its_own_fonts_alone(play):
    own = play("linux", CONDA) / "fonts/NotoSans-VF.ttf"
    use_own_fonts()
    assert "FONTCONFIG_FILE" not in os.environ
    own.parent.mkdir()
    shutil.copy("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf", own)
    use_own_fonts()
    listed = subprocess.check_output(["fc-list", "--format=%{file}"], env=os.environ, text=True)
    assert listed == str(own)


def test_the_users_own_font_settings_are_kept(play):
    play("linux", WITH_FONTS)
    os.environ["FONTCONFIG_FILE"] = "mine.conf"
    use_own_fonts()
    assert os.environ["FONTCONFIG_FILE"] == "mine.conf"


def test_windows_looks_only_in_the_environment_and_only_while_it_loads(play):
    folder, before = play("win32", [*CONDA, "Library/bin/pango-1.0-0.dll"]) / "Library/bin", dict(os.environ)
    with use_own_libraries():
        assert os.environ["PATH"] == os.environ["WEASYPRINT_DLL_DIRECTORIES"] == str(folder)
    assert os.environ == before


def test_the_search_that_ctypes_makes_on_macos_finds_the_environments_pango(play):
    prefix = play("darwin", [*CONDA, "lib/libpango-1.0.dylib"])
    with use_own_libraries():
        assert Path(ctypes.macholib.dyld.dyld_find("libpango-1.0.dylib")).parent == prefix / "lib"
