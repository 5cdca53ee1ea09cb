import gc
import os
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import settings
from pypdf import PdfWriter

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests already run on every core
gc.set_threshold(100_000)  # as the command does, since laying out a page makes a great many objects
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data files, which are not part of the project."""
    folder = os.environ.get("FIELDCARD_DATA")
    if not folder or not (Path(folder) / "donkeys.csv").is_file():
        pytest.skip("needs the public data files in $FIELDCARD_DATA")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def verdicts():
    return {}


@pytest.fixture(scope="module")
def one_verdict_for_each_herd(verdicts):
    """Verify equal rules on equal herds once. This is for tests of pages and files, never of the gates."""
    from fieldcard.output.watching import WORD_SETTINGS
    from fieldcard.workflows.pack import fingerprints, stages

    def verify_once(spec, rule, dataset, refit, verify=stages.verify_rule):
        settings = spec.model_dump_json(exclude=WORD_SETTINGS, exclude_defaults=True)
        if (key := (settings, rule, dataset and fingerprints.fingerprint_data(dataset))) not in verdicts:
            verdicts[key] = verify(spec, rule, dataset, refit)
        return verdicts[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stages, "verify_rule", verify_once)
        yield


@pytest.fixture
def blank_pdfs(monkeypatch):
    """Fill in each page's template, but lay none out. This is for tests that never read a page."""
    from fieldcard.render.pdf import printing

    def print_blank(document):
        blank = PdfWriter()
        blank.add_blank_page(297, 420)
        blank.add_metadata({"/Subject": document.fingerprint()})
        blank.write(pdf := BytesIO())
        return printing.Printed(pdf.getvalue(), 1, {})

    monkeypatch.setattr(printing, "print_document", print_blank)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure: {report.longrepr}"
    return report
