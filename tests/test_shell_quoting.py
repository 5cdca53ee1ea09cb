"""A suggested command must mean the same in each shell, and a name in it must never run."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from fieldcard.shell_quoting import quote_argument, quote_toml
from fieldcard.spec.toml_writing import toml_value
from tests.herd import run, write_card

EVERYWHERE = [
    *("card.toml", "my herd/card.toml", "Age=<2", ">5", "a&b", "a;b", "a|b", "a,b", "@a", "#1", "~", "*"),
    *("Girth (cm)=in", "Fat (%)=UNIT", "Fat %=UNIT", "Tour d'épaule", "Tour d’épaule", "वज़न", "وزن", "a^b"),
    *("-a.b", "{ 'Girth (cm)' = { min = 80, without = ['Total'] } }", "1kb", "=a", "a'; echo ran; '"),
]
ONLY_SH = ["$(echo ran)", "$HOME", 'a"; echo ran; "', "a”; echo ran; “", "%PATH%", "a!b", "a\\", "--%x"]
NOWHERE = ["`echo ran`", "a\necho ran", "$a’; echo ran; ‘", "a\x1b[2J"]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
# PowerShell joins in wherever it is installed.
SHELLS = ["sh", *filter(shutil.which, ["bash", "pwsh"])]


def quote_on(platform, texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        return [quote_argument(text) for text in texts]


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_a_shell_reads_back_each_argument_and_runs_none(shell, platform, tmp_path):
    exact = EVERYWHERE + ONLY_SH * (platform == "linux")
    rest = [text for text in ONLY_SH + NOWHERE if text not in exact]
    (tmp_path / "echo.py").write_text(ECHO)
    line = " ".join([sys.executable, "echo.py", *quote_on(platform, exact + rest)])
    shown = subprocess.run([shell, "-c", line], cwd=tmp_path, capture_output=True, text=True, check=True)
    read = json.loads(shown.stdout)
    assert read[: len(exact)] == exact
    for text, got in zip(rest, read[len(exact) :], strict=True):
        assert "?" in got and all(new in (old, "?") for old, new in zip(text, got, strict=True))


def test_cmd_exe_finds_nothing_to_act_on():
    """It acts on &|<>^() only outside double quotes, and on %NAME% and !NAME! anywhere."""
    line = " ".join(quote_on("win32", EVERYWHERE + ONLY_SH + NOWHERE))
    assert not re.search(r"""[&|<>^()'"]""", re.sub(r'"[^"]*"', "", line))
    assert not re.search(r'%\w|[!\n]|\\"', line)


def test_a_path_has_forward_slashes_and_is_never_an_option():
    assert quote_argument(PureWindowsPath(r"C:\My herd\card.toml")) == '"C:/My herd/card.toml"'
    assert quote_argument(PurePosixPath("-o/card.toml")) == "./-o/card.toml"


def test_toml_on_windows_means_the_same_or_cannot_be_read(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")

    def paste(value):
        return tomllib.loads(f"keep = {quote_toml(toml_value(value))[1:-1]}")["keep"]

    value = {"Fat (%)": {"min": 3}, "Tag": {"without": ["Total", "<2"]}}
    assert paste(value) == value
    for level in ("US$", "Jo's", 'a "b"', "a\\b"):
        with pytest.raises(tomllib.TOMLDecodeError):
            paste({"Tag": {"levels": [level]}})


def test_new_suggests_a_command_that_every_shell_reads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (data,) = write_card(tmp_path).glob("*.csv")
    assert 'Next: fieldcard build "goats & sheep/card.toml"' in run("new", data, "-o", "goats & sheep").output
