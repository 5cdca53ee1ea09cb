import re

import pytest

from fieldcard.verify import aid_results
from fieldcard.verify.gates.reading import TRIED

from .proofs import Proof


@pytest.fixture(autouse=True)
def short_search_for_the_worst_reading(monkeypatch):
    """The long search only sharpens one printed figure, which tests/verify checks."""
    monkeypatch.setattr(aid_results, "TRIED_FOR_PRINT", TRIED)


@pytest.fixture
def proof_of(tmp_path):
    """A proof of the card whose spec is this text."""

    def make(text, **options):
        (tmp_path / "card.toml").write_text(text, encoding="utf-8")
        names = re.findall(r'\[\[measure]]\n.*\nlabel = "(.*)"', text)
        names = [name.replace("_", " ").capitalize() if "_" in name else name for name in names]
        return Proof(tmp_path / "card.toml", tmp_path / "out", names, **options)

    return make
