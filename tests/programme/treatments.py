"""Treatments to enter in the form of kit.py, and checks of their records that suit any engine."""

import re
from datetime import date, datetime, time, timedelta
from random import Random

import numpy as np

from fieldcard import api

# For each of the goats' drugs: the hours from its first dose to its last, and then its label's hours.
NEVER, UNSTATED = "never", "see the label"
LABELS = {
    "dose_1": (0, {"meat": 14 * 24, "milk": 60}),
    "dose_2": (0, {"meat": 7 * 24, "milk": NEVER}),
    "dose_3": (0, {"meat": 21 * 24}),
    "dose_4": (0, {"meat": 0, "milk": 0}),
    "dose_5": (0, {"meat": 28 * 24, "milk": 7 * 24}),
    "dose_6": (36, {"meat": 10 * 24, "milk": 36}),
    "dose_7": (0, {"milk": NEVER}),
    "other": (0, {}),
}
# The clocks change soon after most of these days, in one hemisphere or the other. 2024 has a 29 February.
DAYS = ["2024-02-20", "2024-03-05", "2024-03-31", "2024-09-01", "2024-10-25", "2023-12-28"]
GOAT = {
    "date": DAYS[0],
    "owner": "A",
    "village": "B",
    "species": "goats",
    "goats_Girth": 70,
    "goats_Length": 62,
}
DONKEY = {"date": DAYS[0], "species": "donkeys", "donkeys_Girth": 116, "donkeys_Length": 96}
DONKEY |= {"donkeys_BCS": "3", "donkeys_Age": "5-10"}
SPECIAL = {
    "weighed kid": GOAT | {"goats_Weight": 6, "goats_Girth": 38, "goats_Length": 33, "goats_given": "dose_1"},
    "unweighed kid": GOAT | {"goats_Girth": 38},
    "weighed foal": {"date": DAYS[0], "species": "donkeys", "donkeys_Weight": 45}
    | DONKEY
    | {"donkeys_Girth": 75},
    "donkey": DONKEY | {"donkeys_given": "dose_1"},
    "near an edge": GOAT | {"goats_Girth": 70, "goats_Length": 70.7},
    "none": GOAT | {"goats_given": "none"},
    "none and one": GOAT | {"goats_given": "dose_1 none"},
    "tomorrow": GOAT | {"date": str(date.today() + timedelta(2))},
}


def list_treatments():
    random = Random(0)
    ticks = [
        *LABELS,
        *(" ".join(sorted(random.sample([*LABELS][:6], random.randint(2, 3)))) for _ in range(10)),
    ]
    sizes = ({"goats_Girth": random.randint(60, 85), "goats_Length": random.randint(55, 70)} for _ in ticks)
    goats = [
        GOAT | size | {"date": DAYS[number % len(DAYS)], "goats_given": given}
        for number, (given, size) in enumerate(zip(ticks, sizes, strict=True))
    ]
    return [*goats, *SPECIAL.values()]


def check_dates(records):
    """A food is safe from the start of its day, even after a dose at 23:59, and not much sooner."""
    for entered, record in zip(list_treatments()[: -len(SPECIAL)], records, strict=False):
        labels = [LABELS[tick] for tick in entered["goats_given"].split()]
        dosed = datetime.combine(date.fromisoformat(entered["date"]), time(23, 59))
        for food in ("meat", "milk"):
            periods, found = [hours.get(food, UNSTATED) for _, hours in labels], record[f"{food}_from"]
            if words := [each for each in (NEVER, UNSTATED) if each in periods]:
                assert found == words[0]
                assert (
                    f"{food.title()}: {'Never use' if found == NEVER else 'See the label'}"
                    in record["screen"]
                )
                continue
            assert f"{food.title()}: {found}" in record["screen"]
            if not any(periods):
                assert found == entered["date"]
                continue
            safe = max(dosed + timedelta(hours=course + hours[food]) for course, hours in labels)
            has_course = any(course for course, _ in labels)
            assert safe <= datetime.fromisoformat(found) < safe + timedelta(days=1 + has_course), entered
        assert ("given late" in record["screen"]) == ("dose_6" in entered["goats_given"])


def check_doses(folder, records):
    goats = list_treatments()[: -len(SPECIAL)]
    found = api.predict(folder / "goats", {c: [g[f"goats_{c}"] for g in goats] for c in ("Girth", "Length")})
    names = ["estimate", "band", *(f"goats_dose_{number}" for number in range(1, 9))]
    numbers = [[float(record.get(name) or "nan") for record in records[: len(goats)]] for name in names]
    np.testing.assert_array_equal(numbers, [found.estimate, found.band, *found.doses.values()])
    for entered, record in zip(goats, records, strict=False):
        drugs = {f"dose_{number}": name for number, name in enumerate(found.doses, 1)} | {"other": "other"}
        assert record["drugs"] == "; ".join(map(drugs.get, entered["goats_given"].split()))
        for tick, said in zip(entered["goats_given"].split(), record["amounts"].split("; "), strict=True):
            name, _, amount = said.partition(": ")
            assert name == drugs[tick]
            if charted := record.get(f"goats_{tick}"):
                number, unit = amount.split()
                assert float(number) == float(charted) and ("tablet" in unit) == ("bolus" in name)
            else:
                assert amount == ("" if tick == "other" else "not on the chart")
        if record["estimate"]:
            shown = re.search(r"Weight ([\d.]+) kg", record["screen"])[1]
            assert len(shown) <= 5 and abs(float(shown) - float(record["estimate"])) <= 0.05
        assert (record["version"], record["refused"]) == (found.rule.code, "")
        assert "Donkey" not in record["screen"]


def check_special(folder, records):
    found = dict(zip(SPECIAL, records[-len(SPECIAL) :], strict=True))
    refused = {name: record["refused"] for name, record in found.items() if record["refused"]}
    assert refused == {"unweighed kid": "goats_Girth", "none and one": "goats_given", "tomorrow": "date"}
    kid, foal, donkey = found["weighed kid"], found["weighed foal"], found["donkey"]
    assert (kid["estimate"], float(kid["goats_Girth"]), kid["meat_from"]) == ("", 38, "2024-03-06")
    by_scale = api.predict(folder / "goats", {"Weight": [6], "Girth": [None], "Length": [None]})
    assert float(kid["goats_dose_1"]) == by_scale.doses["Examplazole 2.5%"][0]
    assert (foal["estimate"], foal["band"], float(foal["donkeys_Girth"])) == ("", "", 75)
    assert all("there is no estimate" in each["screen"] for each in (kid, foal))
    expected = api.predict(folder / "donkeys", {"Girth": [116], "Length": [96], "BCS": [3], "Age": [7]})
    assert (float(donkey["estimate"]), donkey["version"]) == (expected.estimate[0], expected.rule.code)
    assert (donkey["meat_from"], donkey["milk_from"]) == (UNSTATED, UNSTATED)
    near = found["near an edge"]  # a band starts at 32 kg
    assert near["estimate"] == "31.964384" and "Weight 31.96 kg" in near["screen"]
    assert [found["none"][name] for name in ("drugs", "meat_from", "milk_from")] == ["", "", ""]
