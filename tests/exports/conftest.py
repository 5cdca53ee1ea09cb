import pytest

from .engines import open_browser


@pytest.fixture(scope="module")
def phone():
    with open_browser() as context:
        yield context
