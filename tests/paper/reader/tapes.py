"""Cut out a printed tape's strips and glue them together."""

import numpy as np

from .counting import require
from .scales import SAME, Scale, check_clear


def check_ruler(page):
    """The length of the check ruler at the foot of a page, between its end ticks."""
    foot = [s for s in page.strokes if s.y0 > page.height - 16 and abs(s.x0 - s.x1) < SAME]
    require(len(foot) == 11 and "must measure 100 mm" in page.text, "a page has no check ruler")
    return np.ptp([tick.x0 for tick in foot])


def glue(pages):
    """The whole tape as one scale, in mm from its start."""
    ticks, done, count = [], 0, 0
    for page in pages:
        require(page.thinnest >= 0.15, "a line is under 0.15 mm")
        check_clear(page, [run for run in page.runs if run.drawn])
        upright = [stroke for stroke in page.strokes if abs(stroke.x0 - stroke.x1) < SAME]
        for top in sorted({round(s.box[1], 3) for s in upright if s.length > 10}):
            hanging = sorted((s.x0, s.length) for s in upright if abs(s.box[1] - top) < SAME)
            (start, height), (join, _), *_ = [each for each in hanging if each[1] > 10]
            inside = [run for run in page.runs if top < run.y < top + height]
            count += 1
            require(any(r.text == str(count) and r.bold for r in inside), f"strip {count} is not numbered")
            marks = [(x, length) for x, length in hanging if length < 10]
            require(all(x < join + SAME for x, _ in marks), "a tick would be glued over")
            labels = {}
            for run in (run for run in inside if run.drawn):
                require(start < run.left and run.right < join, f"{run.text} would be cut or glued over")
                under = [x for x, _ in marks if abs(x - run.x) < 0.15]
                require(under or (not ticks and not labels), f"{run.text} has no tick")
                labels[under[0] if under and (ticks or labels) else marks[0][0]] = run
            ticks += [(done + x - start, round(length, 2), labels.get(x)) for x, length in marks]
            done += join - start
    return Scale.of(*zip(*ticks, strict=True))
