import itertools
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from fieldcard.errors import InputError
from fieldcard.output import publish as publishing
from fieldcard.workflows.pack.items import make_item
from tests.herd import edit, process, snapshot, write_card

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")
fork = multiprocessing.get_context("fork")


def publish(folder, products):
    with publishing.lock_folder(folder):
        publishing.publish(folder, products)


def pack(version, languages):
    names = ["rule.json", *(f"{lang}/{kind}.pdf" for lang in languages for kind in ("card", "sheet"))]
    return {name: make_item(version, {name: version.encode() * 5000}) for name in names}


OLD, NEW = pack("old", ["en", "sw"]), pack("new", ["en", "fr"])


def prepared(folder, products):
    publish(folder, products)
    (folder / "en/mine.txt").write_text("mine")
    return snapshot(folder)


def publish_until_killed(folder, step):
    """A real SIGKILL, just before the given file operation."""
    count = itertools.count()

    def kill(event, _):
        if event.startswith(("os.", "open", "ctypes.", "shutil.")) and next(count) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(kill)
    publish(folder, NEW)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_step_leaves_all_old_files_or_all_new(tmp_path):
    old, new = prepared(tmp_path / "old/card", OLD), prepared(tmp_path / "new/card", NEW)
    seen = []
    for step in itertools.count():
        folder = tmp_path / str(step) / "card"
        prepared(folder, OLD)
        child = fork.Process(target=publish_until_killed, args=(folder, step))
        child.start()
        child.join()
        seen.append([old, new].index(snapshot(folder)))
        publish(folder, NEW)
        assert snapshot(folder) == new
        if child.exitcode == 0:
            break
    assert seen == sorted(seen) and seen.count(0) > 20 and seen.count(1) > 1


def test_a_full_disk_changes_nothing(tmp_path):
    before = prepared(tmp_path / "card", OLD)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
    try:
        with pytest.raises(InputError, match="earlier files are as they were"):
            publish(tmp_path / "card", NEW)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert snapshot(tmp_path / "card") == before


def publish_often(folder, products):
    for _ in range(25):
        publish(folder, products)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_two_writers_never_mix(tmp_path):
    whole = [prepared(tmp_path / name / "card", products) for name, products in (("a", OLD), ("b", NEW))]
    writers = [
        fork.Process(target=publish_often, args=(tmp_path / "a/card", products)) for products in (OLD, NEW)
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0, 0]
    assert snapshot(tmp_path / "a/card") in whole


@pytest.mark.parametrize("exchange", [True, False])
def test_the_folder_stays_the_same_folder(tmp_path, monkeypatch, exchange):
    if not exchange:
        monkeypatch.setattr(publishing, "_stand_in", lambda *_: False)
    prepared(tmp_path / "card", OLD)
    inode = (tmp_path / "card").stat().st_ino
    publish(tmp_path / "card", NEW)
    assert (tmp_path / "card").stat().st_ino == inode
    assert snapshot(tmp_path / "card") == prepared(tmp_path / "other/card", NEW)


@pytest.mark.parametrize("locked", ["rule.json", "en/sheet.pdf", "sw/card.pdf", ".manifest.json"])
def test_a_file_held_open_by_a_viewer_is_named_and_nothing_changes(tmp_path, monkeypatch, locked):
    folder = tmp_path / "card"
    before = prepared(folder, OLD)

    def refusing(real):
        def call(*paths, **options):
            if folder / locked in map(Path, paths):
                raise PermissionError(13, "The file is being used by another process")
            return real(*paths, **options)

        return call

    monkeypatch.setattr(publishing, "_stand_in", lambda *_: False)
    for name in ("unlink", "replace", "rename"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    with pytest.raises(InputError, match=f"{locked} could not be replaced.*Close it"):
        publish(folder, NEW)
    assert snapshot(folder) == before


def has_child(pid):
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if f"PPid:\t{pid}\n" in status.read_text():
                return True
    return False


def test_a_killed_build_leaves_no_worker_behind(tmp_path):
    card, out = write_card(tmp_path), tmp_path / "out"
    process("build", card, "-o", out, "--only", "card")
    before = snapshot(out / "goats")
    edit(card / "card.toml", "anaesthetic", "antibiotic")
    command = [sys.executable, "-m", "fieldcard", "build", card, "-o", out, "--workers", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as build:
        while build.poll() is None and not has_child(build.pid):
            pass
        build.kill()
        # The pipe closes only once every worker has gone too.
        assert build.communicate(timeout=60)[0] == b""
    assert snapshot(out / "goats") == before
