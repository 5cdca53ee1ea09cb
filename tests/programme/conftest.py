import pytest

from fieldcard import api
from tests.programme.kit import write_kit


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    """The outcome of exporting the programme in kit.py, which lies beside its output as `valley`."""
    home = tmp_path_factory.mktemp("kit")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("FIELDCARD_DATA", raising=False)
        return api.export(
            write_kit(home / "valley"), ["order", "xlsform"], out=home / "out", lang=["en", "fr", "ar"]
        )
