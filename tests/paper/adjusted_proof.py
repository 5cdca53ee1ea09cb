"""Hold a nomogram that takes in the adjustments against its rule and its verified aid."""

import numpy as np

from fieldcard.aids.sample_animals import make_example

from .reader.adjusted_chart import AdjustedChart
from .reader.counting import require
from .reader.equation import convert

PENCIL = 0.3  # mm for each mark on a turning line, at the chart's least size


def prove_adjusted_chart(proof, pages, name, units=None):
    chart, rule, equation = AdjustedChart(pages, units), proof.rule, proof.equation
    own = [*(measure["unit"] for measure in equation.measures), equation.unit]
    shown = units or own

    def follow(animals):
        values = [animals.measures[measure["column"]] for measure in equation.measures]
        boxes = []
        # The names stand in the order of their effects, and a test that knows them checks that.
        for letter, effects, groups in zip(
            sorted(chart.dots), equation.effects, rule.groups(animals), strict=True
        ):
            names = dict(
                zip(np.argsort(np.negative(effects), kind="stable"), chart.dots[letter], strict=True)
            )
            boxes.append([names[group] for group in groups])
        return chart.follow(list(map(convert, values, own, shown)), boxes)

    line, scale, points = follow(proof.herd)
    reached, aid = np.clip(line.bottom - points[-1][1], *scale.places[[0, -1]]), proof.aid(name)
    slack = (0.02 + PENCIL * (len(chart.moves) - 1)) * line.length / aid.size.length

    def miss(weights):
        return np.abs(np.interp(convert(weights, own[-1], shown[-1]), scale.values, scale.places) - reached)

    require(miss(aid.locate(proof.herd)).max() <= slack, "the chart is not the verified one")
    true = proof.adjusted(equation.base(proof.values))
    division = max(np.diff(each.places).max() for line in chart.lines for each in line.scales)
    require(miss(true).max() <= division / 2 + 0.1, "the chart strays from the rule")
    if not units:
        for x, y in follow(make_example(rule))[2]:
            away = np.hypot(*(np.array(chart.page.rings) - (x, y[0])).T).min()
            require(away <= slack, "the example is astray")
    for number, top, bottom in chart.find_bands(line):
        edges = np.interp([line.bottom - bottom, line.bottom - top], scale.places, scale.values)
        wanted = [*rule.doses.edges[:-1], rule.doses.spans[-1][1]][number - 1 : number + 1]
        np.testing.assert_allclose(edges, np.clip(wanted, *scale.values[[0, -1]]), atol=0.02)
    return chart
