import pytest

from fieldcard.cli.cures import word_problems
from fieldcard.dataset.load import load_dataset
from fieldcard.errors import InputError
from fieldcard.spec.load import parse_spec
from tests.herd import SPEC

FREE_LEVELS = SPEC.replace('groups = [["doe"], ["buck"]]\nbaseline = "doe"\n', "")


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    """A dataset from a file's content, with extra lines under [data]."""
    folder = tmp_path_factory.mktemp("herd")

    def load(content, data="", spec=None, **swaps):
        (folder / "goats.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        text = (spec or FREE_LEVELS).replace("[target]", f"{data}\n[target]")
        for column, lines in swaps.items():
            text = text.replace(f'column = "{column}"', f'column = "{column}"\n{lines}')
        return load_dataset(parse_spec(text, folder / "card.toml"))

    return load


@pytest.fixture(scope="module")
def refusal(load):
    def refusal(*arguments, **options):
        with pytest.raises(InputError) as caught:
            load(*arguments, **options)
        return "\n".join(word_problems(caught.value.problems))

    return refusal
