"""Tell which line of a chart is which, from the titles above it."""

import re
from typing import NamedTuple

from .counting import require


class Title(NamedTuple):
    mark: str  # a letter, or the number of a turning line
    words: str
    line: object
    side: int  # of the line that the title stands on; 0 if it is over it


def find_titles(page, lines, edge=0):
    """`edge` is the right edge of a chart that reaches past its last label."""
    groups = []
    for run in _title_runs(page, lines, edge):
        if run.bold and re.fullmatch("[A-Za-z1-2]", run.text):
            groups.append([run])
        elif groups:
            groups[-1].append(run)
    named = [group for group in groups if group[1:]]
    marks = [group[0] for group in groups if not group[1:]]
    if not marks:
        return [Title(group[0].text, _words(group), *_line_under(group, lines)) for group in named]
    require(len(marks) == len(lines), "some lines carry a letter and others do not")
    titles = []
    for mark, line in zip(marks, lines, strict=True):
        require(abs(mark.x - line.x) < 0.4 * mark.points * 0.53, f"{mark.text} is not over its line")
        key = next((group for group in named if group[0].text == mark.text), [])
        require(key or mark.is_number, f"{mark.text} is not explained")
        named = [group for group in named if group is not key]
        titles.append(Title(mark.text, _words(key), line, 0))
    return titles


def _title_runs(page, lines, edge):
    """The stretch of text that ends just above the lines. Only its units are not in bold."""
    labels = [run for run in page.runs if run.drawn]
    left, right = min(run.left for run in labels), max(edge, *(run.right for run in labels))
    runs = [run for run in page.runs if not run.drawn]

    def belongs(run):
        aside = len(run.text) == 1 and run.left > right + 4
        if run.text.endswith("."):  # a sentence, such as the chart's heading
            return False
        return run.baseline < lines[0].top and not aside and (run.bold or re.search(r"^\(|\)$|\|", run.text))

    over = [i for i, run in enumerate(runs) if belongs(run) and run.right > left and run.left < right]
    start = end = max(over, key=lambda i: runs[i].baseline)
    while start and belongs(runs[start - 1]):
        start -= 1
    while belongs(runs[end]):
        end += 1
    return runs[start:end]


def _words(group):
    return " ".join(run.text for run in group[1:])


def _line_under(group, lines):
    left, right = min(run.left for run in group) - 1, max(run.right for run in group)
    (away, _, line), *others = sorted((max(left - line.x, line.x - right, 0), line.x, line) for line in lines)
    require(
        away < 4 and all(other > away + 1 for other, *_ in others),
        f"{group[0].text} could name two lines, or none",
    )
    return line, 0 if not away else 1 if left > line.x else -1
