"""What a watcher keeps between builds must never show in the files."""

import pytest

from fieldcard.errors import InputError
from fieldcard.output.options import BuildOptions
from fieldcard.output.run import run
from fieldcard.output.watching import start_watch
from fieldcard.workflows.pack import print_tasks, stages
from tests.herd import edit, snapshot, text, write_card


@pytest.mark.usefixtures("blank_pdfs")
def test_new_words_need_no_fit_and_give_the_files_of_a_fresh_build(tmp_path, monkeypatch):
    card = write_card(tmp_path, '[card]\ncautions = ["Kids"]\n')
    options, folder = BuildOptions(out=tmp_path / "out", only=("card", "nomogram")), tmp_path / "out/goats"
    fits, real_fit, real_make, seen = [], stages.fit_and_verify, print_tasks.build_document, []
    monkeypatch.setattr(stages, "fit_and_verify", lambda *given: fits.append(1) or real_fit(*given))

    def fail_on_the_nomogram(job):
        if job.kind == "nomogram":
            seen.append(text(folder / "en/card.pdf"))
            raise InputError.of("disk full", "No room.")
        return real_make(job)

    with start_watch(options) as watch:

        def build():
            return run("build", [card], options, watch=watch)[0]

        build()
        before = snapshot(folder)
        edit(card / "card.toml", "Kids", "Sick goats")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(print_tasks, "build_document", fail_on_the_nomogram)
            assert build().error
        assert "Sick goats" not in seen[0] and snapshot(folder) == before
        assert folder / "en/card.pdf" in build().written and len(fits) == 1
        run("build", [card], BuildOptions(out=tmp_path / "fresh", only=options.only))
        assert snapshot(folder) == snapshot(tmp_path / "fresh/goats")

        fits.clear()
        data = card / "goats.csv"
        data.write_text("\n".join(data.read_text().splitlines()[:-20]))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(print_tasks, "build_document", fail_on_the_nomogram)
            old = text(folder / "en/card.pdf")
            assert build().error and seen[-1] == old
        edit(card / "card.toml", "[card]", "[card]\nboth_units = true")
        build()
        assert len(fits) == 2
