"""Whether a card's claims are true: build cards for simulated herds, and score each on new animals.

python benchmarks/calibration.py [HERDS [WORD]]

WORD picks the scenarios that have it in their name. The exit code is 1 if a scenario misses its figures.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from fieldcard.dataset.load import load_dataset
from fieldcard.errors import InputError
from fieldcard.fit.procedure import refit_rule
from fieldcard.fit.sense import find_sense_problem
from fieldcard.rule import Animals, Floats, Levels
from fieldcard.spec import load_spec
from fieldcard.verify.aid_results import AidVerifier
from fieldcard.verify.aids_and_doses import verify_aids_and_doses
from fieldcard.verify.dose_judge import measure_spread
from fieldcard.verify.folds import Holdout, split_for_training
from fieldcard.workflows.pack.rounding_choice import fit_for_paper

NEW_ANIMALS = 5000
MARGIN = 5  # points
MOST_OVERCLAIMS = 5  # percent of cards
MANY = 60  # independent animals, from which the mean claim must be near the truth
CONDITIONS = ("thin", "fair", "fat")
SPEC = """title = "Simulated herd"
[target]
column = "Weight"
unit = "kg"
[[measure]]
column = "Girth"
unit = "cm"
[[measure]]
column = "Length"
unit = "cm"
[[adjust]]
column = "Condition"
[[dose]]
drug = "Examplazole"
mg_per_ml = 50
mg_per_kg = 10
safe_range = [8, 12.5]
syringe_step = 0.2
route = "By mouth"
approved_by = "Nobody"
[model]
loss = "{loss}"
[data]
file = "herd.csv"
"""


@dataclass(frozen=True)
class Scenario:
    name: str
    animals: int
    sizes: float = 0.08  # the standard deviation of the log of girth
    uneven: float = 0  # the scatter of an animal one standard deviation smaller is e to this times as large
    weighings: int = 1
    farms: int = 0
    wild: float = 0  # the share of rows whose weight is written down wrongly


SCENARIOS = (
    *(Scenario(f"{count} animals", count) for count in (15, 25, 60, 150, 500)),
    *(Scenario(f"uneven scatter, {count} animals", count, uneven=0.4) for count in (60, 300)),
    *(Scenario(f"wide sizes, {count} animals", count, sizes=0.25) for count in (60, 300)),
    *(
        Scenario(f"{count} animals weighed {times} times", count, weighings=times)
        for count, times in ((15, 8), (80, 3))
    ),
    *(
        Scenario(f"{count} animals on {farms} farms", count, farms=farms)
        for count, farms in ((120, 4), (300, 12))
    ),
    *(Scenario(f"2% wild rows, {count} animals", count, wild=0.02) for count in (100, 300)),
)


class Claim(NamedTuple):
    stated: int
    truth: float  # a percent of the new animals that get an estimate, or a dose


class Claims(NamedTuple):
    weight: Claim  # the share within the card's tolerance
    dose: Claim | None  # the share in the drug's safe range, if the dose chart passed


def simulate(scenario: Scenario, random: np.random.RandomState) -> dict[str, Floats]:
    """Return the columns of one herd's table. Condition, Tag and Farm are whole numbers."""
    count = scenario.animals
    tag = np.repeat(np.arange(count), scenario.weighings)
    size, farm = random.normal(size=count), np.arange(count) % max(scenario.farms, 1)
    girth = 115 * np.exp(scenario.sizes * size)
    length = 0.82 * girth * np.exp(random.normal(0, 0.05, count))
    condition = random.choice(3, count, p=[0.3, 0.4, 0.3])
    build = random.normal(0, 0.055, count) * np.exp(-scenario.uneven * size) + 0.05 * (condition - 1)
    if scenario.farms:
        build += random.normal(0, 0.035, scenario.farms)[farm]
    weight = 150 * (girth / 115) ** 2 * (length / 94) ** 0.7 * np.exp(build)
    weight = weight[tag] * np.exp(random.normal(0, 0.01, len(tag)))
    wild = random.permutation(len(tag))[: round(scenario.wild * len(tag))]
    weight[wild] *= random.choice([0.55, 1.7], len(wild))
    return {
        "Weight": weight.round(1),
        "Girth": (girth[tag] + random.normal(0, 0.7, len(tag))).round(),
        "Length": (length[tag] + random.normal(0, 0.7, len(tag))).round(),
        "Condition": condition[tag].astype(float),
        "Tag": tag.astype(float),
        "Farm": farm[tag].astype(float),
    }


def build_card(scenario: Scenario, seed: int, folder: Path) -> Claims | None:
    """Fit and verify one herd's card. If the default tolerance fails, state the one that is advised."""
    random = np.random.RandomState(seed)
    lines = [
        f"{weight},{girth:.0f},{length:.0f},{CONDITIONS[int(condition)]},A{tag:.0f},F{farm:.0f}"
        for weight, girth, length, condition, tag, farm in zip(
            *simulate(scenario, random).values(), strict=True
        )
    ]
    (folder / "herd.csv").write_text("\n".join(["Weight,Girth,Length,Condition,Tag,Farm", *lines]))
    loss = ("anaesthetic", "relative")[seed % 2]
    (folder / "card.toml").write_text(
        SPEC.format(loss=loss) + ('together = "Farm"' if scenario.farms else "")
    )
    spec = load_spec(folder / "card.toml")
    try:
        dataset = load_dataset(spec)
        spec, rule, _ = fit_for_paper(spec, split_for_training(spec, dataset)[0])
        trial = Holdout.of(spec, rule, dataset, partial(refit_rule, spec))
    except InputError:
        return None
    judge = AidVerifier(
        rule,
        trial,
        spec.tolerance_in(rule.system),
        spec.verify.share,
        find_sense_problem(rule, trial.train),
    )
    result = judge.result("steps")
    if not result.passed and result.holds_at:
        judge = replace(judge, tolerance=result.holds_at)
        result = judge.result("steps")
    if not result.passed or result.accuracy is None:
        return None
    # Each new animal is weighed once and correctly, and is from a new farm if there are farms.
    farms = NEW_ANIMALS if scenario.farms else 0
    new = simulate(replace(scenario, animals=NEW_ANIMALS, weighings=1, farms=farms, wild=0), random)
    animals = Animals(new, {"Condition": Levels(CONDITIONS, new["Condition"].astype(np.intp))})
    estimates = rule.estimate(animals)
    errors = (100 * np.abs(new["Weight"] / estimates - 1))[np.isfinite(estimates)]
    weight = Claim(result.accuracy, 100 * float(np.mean(errors <= judge.tolerance)))
    read = judge.make_reader("steps", result.design)
    dosed = verify_aids_and_doses(spec, judge, {"steps": result}, measure_spread(trial.estimate_all(read)))
    if not (dosed.chart and dosed.passed) or (stated := dosed.doses[0].accuracy) is None:
        return Claims(weight, None)
    (drug,), low, high = dosed.chart.drugs, dosed.doses[0].low, dosed.doses[0].high
    given = drug.amount_in(dosed.chart.find_bands(read(rule, animals))) * drug.strength / new["Weight"]
    given = given[np.isfinite(given)]
    return Claims(weight, Claim(stated, 100 * float(np.mean((low <= given) & (given <= high)))))


def build_cards(scenario: Scenario, herds: int) -> list[Claims]:
    with TemporaryDirectory() as folder:
        return [card for seed in range(herds) if (card := build_card(scenario, seed, Path(folder)))]


def summarise(scenario: Scenario, claims: list[Claim]) -> tuple[str, bool]:
    """Return four cells of a row, and whether these claims meet their figures."""
    if not claims:
        return "0 | | |", True
    claim, truth = (mean(column) for column in zip(*claims, strict=True))
    overclaims = 100 * mean(each.stated > each.truth + MARGIN for each in claims)
    many = (scenario.farms or scenario.animals) >= MANY
    met = overclaims <= MOST_OVERCLAIMS and (not many or abs(claim - truth) <= MARGIN)
    return f"{len(claims)} | {claim:.1f} | {truth:.1f} | {overclaims:.1f}%", met


def main(herds: int, word: str) -> int:
    print(f"Of {herds} herds each. A claim is too high if it is over {MARGIN} points above the truth.\n")
    weights, doses = "cards | mean claim | mean truth", "dose charts | claimed in range | truly in range"
    print(f"| scenario | {weights} | too high | {doses} | too high | verdict |\n{'|---' * 10}|")
    missed, scenarios = False, [each for each in SCENARIOS if word in each.name]
    with ProcessPoolExecutor() as pool:
        built = pool.map(partial(build_cards, herds=herds), scenarios)
        for scenario, cards in zip(scenarios, built, strict=True):
            weights, weights_met = summarise(scenario, [card.weight for card in cards])
            doses, doses_met = summarise(scenario, [card.dose for card in cards if card.dose])
            missed |= not (met := weights_met and doses_met)
            print(f"| {scenario.name} | {weights} | {doses} | {'met' if met else 'MISSED'} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200, " ".join(sys.argv[2:])))
