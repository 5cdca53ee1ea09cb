"""Give each row its band of the dose chart, by its estimate or by its weight on a scale."""

from collections.abc import Mapping

import numpy as np

from fieldcard.dataset.cases.cases import Cases
from fieldcard.dataset.cases.row_faults import find_missing_values, find_unreadable_cells
from fieldcard.dataset.filters.other_cards import OTHER_CARD
from fieldcard.dataset.filters.rejected_records import REJECTED
from fieldcard.rule import Floats, Ints, Mask
from fieldcard.rule.digits import write_range
from fieldcard.rule.dose_chart import DoseChart


def find_dose_bands(
    chart: DoseChart, unit: str, cases: Cases, estimate: Floats, faults: Mapping[str, Mask]
) -> tuple[Ints, Mask, dict[str, Mask]]:
    """Return each row's band or -1, the rows that were weighed, and the `faults` with those of the doses.

    A weight from a scale outranks the estimate, which never stands in for one that cannot be read.
    """
    weights, is_weighed, statuses = estimate, np.zeros(len(estimate), bool), dict(faults)
    for target in cases.having("target") if chart.scale_from is not None else ():
        is_weighed = ~target.numbers.missing & ~cases.table.overfull & ~faults[REJECTED] & ~faults[OTHER_CARD]
        weights = np.where(is_weighed, target.values, estimate)
        for column in cases.having("measure") + cases.having("adjust"):
            blank = find_missing_values(column)
            statuses[blank.status] = blank.rows & ~is_weighed
        unread = find_unreadable_cells(cases.table, target, is_weighed)
        statuses = {f"no dose: {fault.status}": fault.rows for fault in unread} | statuses
    bands = chart.find_bands(weights)
    outside = np.isfinite(weights) & (bands < 0)
    span = write_range(chart.edges[0], chart.spans[-1][1], unit)
    of_doses = {
        "dosed by scale weight": is_weighed & (bands >= 0),
        f"no dose: the scale weight is outside the bands, {span}": outside & is_weighed,
        f"no dose: the estimate is outside the bands, {span}": outside & ~is_weighed,
    }
    for drug in chart.drugs:
        of_doses[f"no dose of {drug.name}"] = (bands >= 0) & np.isnan(drug.amount_in(bands))
    return bands, is_weighed, of_doses | statuses
