"""Print a card with fieldcard, and hold each PDF against its rule.json and its verified aids."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from fieldcard import api
from fieldcard.aids.registry import make_aid
from fieldcard.aids.sample_animals import make_example, sample_animals
from fieldcard.rule import Animals

from .adjusted_proof import prove_adjusted_chart
from .reader import working
from .reader.adjusted_chart import is_adjusted
from .reader.charts import Rulers, open_chart
from .reader.counting import number, require
from .reader.equation import Equation, convert
from .reader.page import NUMBER, open_pages

PAPERS = {"a6": (105, 148), "4x6": (101.6, 152.4), "a5": (148, 210)}
PAPERS |= {"a4": (210, 297), "letter": (215.9, 279.4), "a3": (297, 420)}
ALIGNMENT = 0.02  # mm


@dataclass
class Proof:
    """`animals` are those to read; by default, 500 from all over the valid range."""

    card: str | Path
    out: Path
    names: list[str]  # of the measures, as printed
    target: str = "Weight"
    animals: Animals | None = None

    def pages(self, kind, paper):
        outcome = api.build(self.card, out=self.out, only=kind, paper=paper, lang="en")
        self.rule, self.equation = outcome.rule.rule(), Equation(outcome.folder / "rule.json")
        self.equation.typical = [float(x[0]) for x in make_example(self.rule).measures.values()]
        self.results = outcome.verification.systems[outcome.rule.system].aids
        animals = self.animals or sample_animals(self.rule)
        self.herd = animals.take(np.flatnonzero(np.isfinite(self.rule.estimate(animals))))
        self.values = [self.herd.measures[measure["column"]] for measure in self.equation.measures]
        path = outcome.folder / "en" / f"{kind}.pdf"
        pages, self.pdf = open_pages(path), path.read_bytes()
        path.unlink()  # or the next build would print it again
        for page in pages:
            assert sorted(page[:2]) == pytest.approx(PAPERS[paper], abs=0.01)
        return pages

    def aid(self, name):
        return make_aid(name, self.results[name].design, self.rule)

    def adjusted(self, bases, effects=None):
        for row, groups in zip(effects or self.equation.effects, self.rule.groups(self.herd), strict=True):
            bases = bases + np.array(row)[groups] if self.equation.adds else bases * np.array(row)[groups]
        return bases

    def same_as(self, name, readings):
        """For each animal, one of the readings from paper is the verified aid's."""
        verified = self.aid(name).read(self.herd)
        close = np.isclose(
            np.atleast_2d(readings),
            verified,
            rtol=1e-9,
            atol=1e-9 * np.nanmax(np.abs(verified)),
            equal_nan=True,
        )
        require(
            close.any(axis=0).all(), f"{(~close.any(axis=0)).sum()} animals read differently from the {name}"
        )

    def chart(self, pages, name):
        if is_adjusted(pages):
            return prove_adjusted_chart(self, pages, name)
        chart = open_chart(pages, self.equation)
        chart.check_legible()
        require((error := chart.misalignment(self.values)) <= ALIGNMENT, f"the chart is {error:.3f} mm out")
        self.same_as(name, self.adjusted(chart.read(self.values)))
        for index, (letter, measure) in enumerate(zip("ABCD", self.equation.measures, strict=False)):
            title = next(title for title in chart.titles if title.mark == letter)
            require(
                title.words.startswith(self.names[index]), f"{self.names[index]} is printed as {title.words}"
            )
            ends = [sorted(scale.values[[0, -1]]) for scale in title.line.scales]
            if isinstance(chart, Rulers) and not self.values[1:]:
                ends = [[chart.pieces[0].left.values[0], chart.pieces[-1].left.values[-1]]]
            require([measure["low"], measure["high"]] in ends, f"{letter} does not span its range")
        for point in chart.example():
            require(np.hypot(*(np.array(chart.page.rings) - point).T).min() < 0.02, "the example is astray")
        self.error = error
        return chart

    def nomogram(self, paper):
        pages = self.pages("nomogram", paper)
        chart = self.chart(pages, "pocket nomogram" if paper in ("a6", "4x6", "a5") else "nomogram")
        if is_adjusted(pages):
            return pages
        # A crowded pocket page gives its example as the dashed line alone.
        if paper not in ("a6", "4x6") or any(run.text.startswith("Example") for run in pages[0].runs):
            self.looked_up(pages, chart)
        return pages

    def second_scales(self, pages, units, effects=None):
        chart, own = open_chart(pages, self.equation, units), [m["unit"] for m in self.equation.measures]
        values = list(map(convert, self.values, own, units))
        require(chart.misalignment(values) <= ALIGNMENT, "the second scales are out")
        self.same_as(
            "second scales",
            convert(self.adjusted(chart.read(values), effects), units[-1], self.equation.unit),
        )

    def example(self, pages):
        """Its sums are right and its animal is the typical one. Returns its sums and its answer."""
        animal, sums, answer = working.worked_example(pages, self.target)
        for name, typical in zip(self.names, self.equation.typical, strict=True):
            assert float(number(animal.split(name)[1].split()[0])) == typical
        for keys, stated in sums:
            # An 8-digit window cuts a little off each step.
            largest = max(abs(float(number(found[0]))) for found in NUMBER.finditer(" ".join(keys)))
            assert working.work(keys, {}) == pytest.approx(stated, rel=1e-6, abs=1e-6 * max(largest, 1))
        return sums, answer

    def looked_up(self, pages, chart):
        sums, answer = self.example(pages)
        typical = np.reshape(self.equation.typical, (-1, 1))
        readings = chart.read(typical)
        if isinstance(chart, Rulers) and len(typical) > 1:
            (keys, _), *sums = sums
            for key, points in zip(keys[::2], chart.found(typical), strict=True):
                assert np.isclose(np.ravel(points), float(number(key))).any()
        found = float(number(sums[0][0][0])) if sums else float(answer)
        assert np.isclose(np.ravel(readings), found, rtol=6e-4, atol=0).any()
        assert not sums or float(answer) == pytest.approx(sums[-1][1], rel=6e-4)

    def steps(self, kind, paper):
        """The keys give the equation's answer for every animal, so every coefficient is right."""
        pages = self.pages(kind, paper)
        lines = working.key_lines(pages, "Calculate")
        found = [
            working.follow(lines, dict(zip("ABCD", a, strict=False)))
            for a in np.transpose(self.values).tolist()
        ]
        true = self.equation.base(self.values)
        # A spline's bands are printed to the 8 digits that can be typed.
        assert found == pytest.approx(true, rel=1e-7, abs=1e-9 * np.ptp(true))
        # The example under the boxes is what the printed keys give.
        samples = working.read_samples(pages)
        worked = {letter: samples[letter] for letter in "ABCD"[: len(self.values)]}
        assert working.follow(lines, worked) == pytest.approx(samples[lines[-1][2]], rel=1e-4)
        if self.equation.effects:
            ((_, keys, box),) = working.key_lines(pages, "Add it up" if self.equation.adds else "Multiply")
            assert keys[0] == lines[-1][2]
            assert keys[1::2] == ["+" if self.equation.adds else "×"] * len(self.equation.effects)
            assert all(
                samples[key] in row for key, row in zip(keys[2::2], self.equation.effects, strict=True)
            )
            assert working.work(keys, samples) == pytest.approx(samples[box], rel=1e-6)
        name = "sheet nomogram" if kind == "sheet" else "pocket nomogram"
        if name in self.results and self.results[name].passed:
            self.chart(pages, name)
        return pages
