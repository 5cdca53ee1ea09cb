import numpy as np
import pytest

from fieldcard.dataset.reading.data_file import read_table
from fieldcard.dataset.reading.numbers import read_numbers
from fieldcard.dataset.reading.table import Column, Table
from fieldcard.dataset.repeats.recurring_animals import find_recurring


def herd(count, seed=0, times=1, growth=0.0):
    """Weight, girth and length, with each animal's rows one after another."""
    random = np.random.RandomState(seed)
    size = np.repeat(random.normal(0, 0.08, count), times) + growth * np.tile(np.arange(times), count)
    shape, build = np.repeat(random.normal(0, [[0.04], [0.06]], (2, count)), times, axis=1)
    noise = random.normal(0, 0.007, (3, count * times))
    weight = 150 * np.exp(3 * size + shape + build + noise[0])
    return np.column_stack(
        [
            weight.round(1),
            (115 * np.exp(size + noise[1])).round(),
            (95 * np.exp(size + shape + noise[2])).round(),
        ]
    )


def find(values, **others):
    columns = []
    for header, cells in others.items():
        distinct, codes = np.unique(np.asarray(cells).astype(str), return_inverse=True)
        columns.append(Column(header, distinct.tolist(), codes))
    rows = np.arange(len(values))
    table = Table("herd.csv", tuple(columns), rows + 2, np.zeros(len(rows), bool))
    return find_recurring(table, rows, dict(zip("WGL", values.T, strict=False)), ())


def count_animals(found):
    return len(set(found.individuals.tolist()))


@pytest.mark.parametrize("header", ["Tag", "Punda", "x7", "动物"])
@pytest.mark.parametrize(("animals", "times"), [(6, 12), (15, 8), (200, 2)])
def test_repeat_weighings_are_found_under_any_header(header, animals, times):
    order = np.random.RandomState(1).permutation(animals * times)
    ids = np.repeat(np.arange(animals) + 100, times)[order]
    found = find(herd(animals, times=times)[order], **{header: ids})
    assert (found.column, count_animals(found)) == (header, animals)
    assert len(set(zip(ids, found.individuals, strict=True))) == animals


@pytest.mark.parametrize("header", ["Ear tag", "Animal", "x7"])
def test_growing_animals_are_found(header):
    found = find(herd(30, times=6, growth=0.08), **{header: np.repeat(np.arange(30), 6)})
    assert (found.column, count_animals(found)) == (header, 30)


def test_rows_without_an_id_are_animals_of_their_own():
    ids = np.repeat(np.arange(40), 3).astype(str)
    ids[:6] = ["", "", "", "NA", "NA", "NA"]
    assert count_animals(find(herd(40, times=3), Tag=ids)) == 38 + 6


@pytest.mark.parametrize(("animals", "pasted"), [(3, [3] * 9), (100, [100]), (100, [30]), (3000, [20])])
def test_pasted_rows_count_once(animals, pasted):
    values = herd(animals)
    found = find(np.vstack([values, *(values[:rows] for rows in pasted)]))
    assert (found.column, count_animals(found)) == (None, animals)


def test_pasted_rows_are_found_after_sorting():
    values = np.vstack([herd(100), herd(100)[:30]])
    assert count_animals(find(values[np.argsort(values[:, 0])])) == 100


@pytest.mark.parametrize(("animals", "times", "shuffle"), [(15, 8, False), (15, 8, True), (300, 3, False)])
def test_near_copies_are_found_with_no_id(animals, times, shuffle):
    values = herd(animals, times=times)
    found = find(np.random.RandomState(0).permutation(values) if shuffle else values)
    assert 0.7 * animals <= count_animals(found) <= 1.5 * animals


@pytest.mark.parametrize("count", [15, 60, 400, 5000])
@pytest.mark.parametrize("seed", range(4))
def test_different_animals_are_never_joined(count, seed):
    random, values = np.random.RandomState(seed + 50), herd(count, seed)
    kind = random.randint(12, size=count)
    values = (values * (1 + 0.1 * kind[:, None] * (seed % 2)) ** [3, 1, 1]).round()
    values = values[np.lexsort(values.T)] if seed == 2 else values[:, : 2 + seed % 2]
    others = {
        "a": np.char.add("kind", np.array(list("abcdefghijkl"))[kind]),
        "b": values[:, 0] * 450,
        "c": (values[:, 1] / 2.54).round(),
        "d": (values[:, 0] / values[:, 1] ** 2).round(4),
        "Tag": np.arange(count) % 20,
    }
    assert find(values, **others) is None


@pytest.mark.parametrize(
    ("file", "headers"),
    [
        ("donkeys.csv", ["Weight", "Girth", "Length"]),
        ("donkeys.csv", ["Weight", "Girth"]),
        ("TenMileRace.csv", ["net", "age"]),
        ("ebola.csv", ["totalSus", "Day"]),
    ],
)
def test_real_files_have_no_recurring_animals(data_dir, file, headers):
    table = read_table(data_dir / file)
    values = {header: read_numbers(table, table.find(header)).values for header in headers}
    assert find_recurring(table, np.arange(len(table)), values, headers) is None
