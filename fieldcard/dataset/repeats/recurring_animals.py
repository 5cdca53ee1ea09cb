"""Find the rows that are of one animal, so that it counts once, and those that are of one herd."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from fieldcard.dataset.reading.header_words import AGE, ANIMAL, CALENDAR, GROUP, HERD, ID, TRAIT, split_words
from fieldcard.dataset.reading.levels import is_date, read_levels
from fieldcard.dataset.reading.numbers import is_missing, parse_number
from fieldcard.dataset.reading.table import Column, Table, cell_text
from fieldcard.dataset.repeats.copied_rows import BodySizes, find_copies, is_sorted, join_pairs
from fieldcard.errors import InputError, Problem
from fieldcard.rule import Floats, Ints

_LEAST_PAIRS = 4
_MOST_COMPARED = 2000  # of pairs, and of values: more would not change the verdict
_MANY_ANIMALS = 10  # fewer values than this are as likely to be breeds or pens
_MOST_VISITS = 30  # rows of a typical animal, unless the header says that the column is an id
_REWEIGHED = 0.025  # two weighings of one animal usually agree this closely, and two of one breed do not
_SURPRISE = 11.5  # the negative logarithm of a chance of 1 in 100,000
_OWN_MARK = re.compile(r"(ear ?)?tag|ring|(micro)?chip|rfid|eid")
_TAG = re.compile(r"[^\W\d]+[-_/ ]?\d[\w/-]*")


class Recurring(NamedTuple):
    individuals: Ints  # for each of the rows asked about; rows with one number are of one animal
    column: str | None  # the header of the column that names the animals; None if the rows are copies
    are_groups: bool = False  # the numbers are of nests or the like, and each row is an animal of its own


def find_recurring(
    table: Table, rows: Ints, values: Mapping[str, Floats], used: Collection[str]
) -> Recurring | None:
    """Find the animals that recur, or the groups that are alike, among these row indices of the table.

    `values` holds the target, then the measures, of those rows. `used` holds the headers that the card reads.
    """
    if len(rows) <= _LEAST_PAIRS:
        return None
    sizes = BodySizes(np.column_stack([*values.values()]))
    found = []
    for column in table.columns:
        if column.header not in used and _could_name_animals(column):
            groups = _group_rows(column, rows)
            if _names_animals(column, rows, groups, sizes):
                found.append(Recurring(groups, column.header or None))
    copies = find_copies(sizes)
    each_has_id = bool(found) and any(_names_each_row(column, rows) for column in table.columns)
    # Rows that are alike, and share a value of one of these columns, are still different animals.
    shared = [each for each in found if each.column and not _is_own_id(each.column)]
    shared = [each for each in shared if each_has_id or GROUP.search(split_words(each.column or ""))]
    found = [each for each in found if all(each is not other for other in shared)]
    if shared and not found and (each_has_id or copies is None):
        return max(shared, key=lambda each: each.individuals.max())._replace(are_groups=True)
    # Beside ids, copies count only if many have ids of their own. A few are chance likenesses.
    if copies is not None and all(copies.max() < 0.7 * other.individuals.max() for other in found):
        return Recurring(copies, None)
    # An animal's height recurs with it, but a few animals share each height. So the finest column is the id.
    repeats = [len(rows) - 1 - int(recurring.individuals.max()) for recurring in found]
    return max(
        (recurring for recurring, count in zip(found, repeats, strict=True) if count > 0.4 * max(repeats)),
        key=lambda recurring: (_is_id(recurring.column or ""), recurring.individuals.max()),
        default=None,
    )


def _is_id(header: str) -> bool:
    words = split_words(header)
    return bool(ID.search(words) or ANIMAL.fullmatch(words)) and not HERD.search(words)


def _names_each_row(column: Column, rows: Ints) -> bool:
    """Tell whether the column gives each row an animal's own id (not a record's), and no id recurs."""
    is_full = _is_own_id(column.header) and column.filled[rows].all()
    return bool(is_full and _group_rows(column, rows).max() + 1 == len(rows))


def _is_own_id(header: str) -> bool:
    words = split_words(header).split()
    return _is_id(header) and any(kind.fullmatch(word) for word in words for kind in (ANIMAL, _OWN_MARK))


def _could_name_animals(column: Column) -> bool:
    words = split_words(column.header)
    texts = [cell_text(cell) for cell in column.cells[:50] if not is_missing(cell)]
    is_trait = any(kind.search(words) for kind in (AGE, CALENDAR, TRAIT))
    return not is_trait and 2 * sum(map(is_date, texts)) < len(texts)


def _group_rows(column: Column, rows: Ints) -> Ints:
    """Number the rows by their cell, whatever its letter case. A row with no value is a group of its own."""
    keys = np.array(list(map(str.casefold, map(str.strip, map(str, column.cells)))), object)
    codes, texts = pd.factorize(keys[column.codes[rows]])
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:_MOST_COMPARED].tolist()
    missing = np.isin(codes, [code for code in commonest if is_missing(texts[code])])
    return pd.factorize(np.where(missing, len(texts) + np.arange(len(rows)), codes))[0]


def _names_animals(column: Column, rows: Ints, groups: Ints, sizes: BodySizes) -> bool:
    """Tell whether rows that share a cell are far more alike than rows that do not."""
    counts = np.bincount(groups)
    if len(rows) - len(counts) < _LEAST_PAIRS or len(counts) < 3:
        return False
    random = np.random.RandomState(0)
    shuffled = random.permutation(len(rows))
    order = shuffled[np.argsort(groups[shuffled], kind="stable")]
    pairs = random.permutation(np.flatnonzero(np.diff(groups[order]) == 0))[:_MOST_COMPARED]
    first, second = order[pairs], order[pairs + 1]
    # The last column of each is the residual: how much heavier an animal is than its measures suggest.
    figures = np.column_stack([sizes.scaled, sizes.residuals])
    within = np.abs(figures[first] - figures[second])
    one, other = np.unique(np.sort(_pair_strangers(column, rows, groups, first), axis=0), axis=1)
    between = np.abs(figures[one] - figures[other])
    spread = between.mean(axis=0) + 1e-9
    ratios = np.median(within, axis=0) / (np.median(between, axis=0) + 1e-9)
    size_ratio, residual_ratio = ratios[:-1].max(), ratios[-1]
    surprise = max(
        _measure_surprise((within / spread)[:, part].sum(axis=1), (between / spread)[:, part].sum(axis=1))
        for part in (slice(None), slice(-1, None))
    )

    many = len(counts) >= _MANY_ANIMALS and np.median(counts) <= _MOST_VISITS
    tags = many and all(_TAG.fullmatch(cell_text(column.cell(row))) for row in rows[first[:20]])
    if _is_id(column.header) or (tags and not HERD.search(split_words(column.header))):
        # Tags that each farm numbers from 1 recur too, but their rows are neither alike nor growing.
        return surprise > _SURPRISE or _grows(groups, sizes.values)
    alike = size_ratio < 0.35 and np.median(within[:, 0]) < _REWEIGHED * sizes.scales[0]
    if many:
        alike |= (size_ratio < 0.4 and residual_ratio < 0.75) or (size_ratio < 1.1 and residual_ratio < 0.45)
    return surprise > _SURPRISE and bool(alike)


def _pair_strangers(column: Column, rows: Ints, groups: Ints, among: Ints) -> tuple[Ints, Ints]:
    """Pair rows of different groups. In a column of numbers, each is paired with the next value.

    Rows of one height are alike, but no more so than rows a centimetre apart. That tells a size from an id.
    """
    random = np.random.RandomState(1)
    pool = np.concatenate([among, random.permutation(len(rows))[:_MOST_COMPARED]])
    cells, cell_of = np.unique(column.codes[rows[pool]], return_inverse=True)
    numbers = np.array([parse_number(column.cells[cell], ".") for cell in cells.tolist()])[cell_of]
    known = np.isfinite(numbers)
    ranks = np.unique(numbers[known], return_inverse=True)[1]
    if known[: len(among)].mean() > 0.9 and ranks.max() > 0:
        pool = pool[known][np.argsort(ranks, kind="stable")]
        ranks = np.sort(ranks)
        one = random.randint(len(pool), size=_MOST_COMPARED)
        beside = np.where(ranks[one] < ranks[-1], ranks[one] + 1, ranks[one] - 1)
        other = random.randint(np.searchsorted(ranks, beside), np.searchsorted(ranks, beside, side="right"))
        return pool[one], pool[other]
    one, other = random.randint(len(rows), size=(2, _MOST_COMPARED))
    apart = groups[one] != groups[other]
    return (one[apart], other[apart]) if apart.any() else (one, other)


def _measure_surprise(within: Floats, between: Floats) -> float:
    """Return the negative logarithm of the chance of pairs so close (Fisher's method, Chernoff's bound)."""
    chances = (np.searchsorted(np.sort(between), within + 1e-9) + 1) / (len(between) + 1)
    mean = max(float(-np.log(chances).mean()), 1)
    # Among thousands of pairs the slightest likeness would be surprising, so only so many count.
    return min(len(within), 300) * (mean - 1 - float(np.log(mean)))


def _grows(groups: Ints, values: Floats) -> bool:
    """Tell whether nearly every row is heavier than the last of its group, as in a growth record."""
    order = np.argsort(groups, kind="stable")
    steps = np.diff(values[order, 0])[np.diff(groups[order]) == 0]
    by_size = any(is_sorted(column, 0.98) for column in values.T)
    return len(steps) >= 20 and bool(np.mean(steps > 0) > 0.85) and not by_size


def find_herds(
    table: Table, rows: Ints, individuals: Ints | None, together: str | None, place: str
) -> tuple[Ints | None, tuple[Problem, ...]]:
    """Number the rows by their herd, with a note if herds had to be joined. No animal is in two herds."""
    if not together:
        return individuals, ()
    levels = read_levels(table, table.require(together, place))
    codes = levels.codes[rows]
    # A row with no value is a herd of its own.
    codes = np.where(codes < 0, len(levels.names) + np.arange(len(rows)), codes)
    herds = np.unique(codes, return_inverse=True)[1]
    if not herds.any():
        cause = "every row has the same value there, so none could be set aside to test the rule."
        raise InputError.of("one herd", cause, "Name another column, or remove the line.", place)
    if individuals is None:
        return herds, ()
    count = herds.max() + 1
    joined = join_pairs(count + individuals.max() + 1, herds, count + individuals)[herds]
    if joined.max() == herds.max():
        return herds, ()
    if not joined.any():
        note = f'Animals recur under every "{together}", so rows are kept together by animal.'
        return individuals, (Problem("joined herds", note),)
    note = f'Values of "{together}" that share an animal are kept together.'
    return joined, (Problem("joined herds", note),)
