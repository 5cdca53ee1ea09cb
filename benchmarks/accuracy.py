"""How well choosing and rounding do on the donkeys over 100 splits, and how long they take.

FIELDCARD_DATA=/path/to/data python benchmarks/accuracy.py
"""

import platform
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.load import load_dataset
from fieldcard.dataset.split import split_dataset
from fieldcard.fit.procedure import fit_rule
from fieldcard.fit.rounding.search import round_rule
from fieldcard.fit.selection.search import rank_candidates
from fieldcard.fit.solving import solve
from fieldcard.rule import Animals, Levels, Measure, Rule, Target, percent_error
from fieldcard.spec import Spec, load_spec
from fieldcard.workflows.pack.rounding_choice import fit_for_paper

SEEDS = range(100)
DONKEYS = Path(__file__).parents[1] / "data" / "donkeys" / "card.toml"


def make_open_spec(book: Spec) -> Spec:
    """Make a spec that names all six columns and the loss, and leaves the rest to the fit."""
    return Spec.model_validate(
        {
            "title": book.title,
            "data": book.data,
            "target": book.target,
            "measure": [{"column": c, "unit": "cm", "optional": True} for c in ("Girth", "Length", "Height")],
            "adjust": [{"column": c, "optional": True} for c in ("BCS", "Age", "Sex")],
            "model": {"loss": "anaesthetic"},
        },
        context=book.source,
    )


def score_splits(name: str, spec: Spec) -> list[Rule]:
    dataset = load_dataset(spec)
    rules, scores = [], []
    for seed in SEEDS:
        train, test = split_dataset(dataset, 20, seed)
        assert test
        rules.append(rule := fit_for_paper(spec, train)[1])
        for exact in (True, False):
            estimate = rule.estimate(test.animals, exact=exact)
            errors = percent_error(test.actual, estimate)
            # An animal with no box is a miss, but has no loss.
            loss = np.nanmean(rule.loss.each(test.actual, estimate, rule.link))
            scores.append((loss, 100 * np.mean(np.abs(errors) <= 10), 100 * np.mean(errors < -10)))
    print(name)
    means = np.reshape(scores, (-1, 2, 3)).mean(axis=0)
    for label, (loss, within, over) in zip(("exact", "printed"), means, strict=True):
        print(
            f"  {label:8} test loss {loss:.3f}, within 10% {within:.1f}%, over by more than 10% {over:.2f}%"
        )
    print(f"  rounding changes the mean test loss by {100 * (means[1, 0] / means[0, 0] - 1):+.2f}%")
    return rules


def print_choices(rules: list[Rule]) -> None:
    choices = Counter(
        f"{rule.form}: "
        + " + ".join([m.column for m in rule.measures] + [a.column for a in rule.adjustments])
        for rule in rules
    )
    for choice, count in choices.most_common():
        print(f"  {count:3} × {choice}")
    rows = [sum(len(adjustment.groups) - 1 for adjustment in rule.adjustments) for rule in rules]
    print(f"  adjustment rows beside the baselines: mean {mean(rows):.1f}, most {max(rows)}")


def simulate_large_herd(rows: int) -> tuple[Spec, Dataset]:
    """Simulate four measures that grow together, with 12 adjustment rows beside the baselines."""
    random = np.random.RandomState(0)
    size = random.normal(size=rows)
    measures = {name: np.round(100 + 8 * size + random.normal(0, 5, rows)) for name in "ABCD"}
    names = ("p", "q", "r", "s", "t")
    levels = {name: Levels(names, random.randint(5, size=rows)) for name in "EFG"}
    actual = np.array([1.37, 0.82, 0.46, 2.23]) @ np.array(list(measures.values())) - 211.3
    actual += sum(random.normal(0, 12, 5)[level.codes] for level in levels.values())
    actual *= random.normal(1, 0.04, rows)
    spec = Spec.model_validate(
        {
            "title": "Large",
            "data": {"file": "large.csv"},
            "target": {"column": "Y"},
            "measure": [{"column": name} for name in measures],
            "adjust": [{"column": name, "groups": [[level] for level in names]} for name in levels],
            "model": {"form": "linear", "loss": "anaesthetic"},
        }
    )
    ranges = tuple(Measure(name, "", x.min(), x.max(), 1, 100) for name, x in measures.items())
    return spec, Dataset(
        "metric", Target("Y", "", True), ranges, Animals(measures, levels), actual, np.arange(rows)
    )


def print_time(name: str, work: Callable[[], object]) -> None:
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    print(f"  {1000 * median(times):6.0f} ms  {name}")


def prepare_rounding(spec: Spec, train: Dataset) -> Callable[[], object]:
    fit = solve(rank_candidates(spec, train)[0].shape, train, spec.loss)
    return partial(round_rule, fit.build_rule(train, spec.loss), fit, train, "standard")


def main() -> None:
    book = load_spec(DONKEYS)
    score_splits("The book's measures and groups", book)
    print_choices(score_splits("All six columns optional", auto := make_open_spec(book)))
    print(f"Processor time, median of 5 ({platform.machine()}, Python {platform.python_version()})")
    train = split_dataset(load_dataset(book), 20, 42)[0]
    print_time("rounding search, donkeys", prepare_rounding(book, train))
    print_time("rounding search, 4 measures and 12 rows", prepare_rounding(*simulate_large_herd(1000)))
    print_time("whole fit, donkeys", partial(fit_rule, book, train))
    print_time(
        "whole fit, six optional columns",
        partial(fit_rule, auto, split_dataset(load_dataset(auto), 20, 42)[0]),
    )
    for rows in (18_330, 183_300):
        spec, dataset = simulate_large_herd(rows)
        open_ended = {
            "model": auto.model,
            "adjust": [a.model_copy(update={"groups": None}) for a in spec.adjust],
        }
        work = partial(fit_rule, spec.model_copy(update=open_ended), dataset)
        print_time(f"whole fit, automatic form and groups, 7 columns, {rows:,} rows", work)


if __name__ == "__main__":
    main()
