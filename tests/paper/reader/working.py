"""Follow a card's calculator steps, tick boxes and worked example from their printed text."""

import math
import re
from itertools import dropwhile

from .counting import number, require
from .page import MM, NUMBER

KEYS = {"+": "+", "−": "-", "×": "*", "÷": "/", "xʸ": "**"}
FUNCTIONS = {"ln": math.log, "eˣ": math.exp, "√": math.sqrt}
RANGE = re.compile(rf"({NUMBER.pattern}) ?– ?<?(?P<high>{NUMBER.pattern})")
NEXT_PART = re.compile(
    "Tick one box|Compare fairly|Find the weight|How to judge|No calculator|Or use this|Name$|Version"
)


def work(tokens, boxes):
    """As on a scientific calculator, where "=" settles all that came before it."""
    sum_so_far, pending = "", None
    for token in tokens:
        if token == "=":
            sum_so_far = f"({sum_so_far})"
        elif token in KEYS:
            sum_so_far += KEYS[token]
        elif token in FUNCTIONS:
            pending = FUNCTIONS[token]
        else:
            value = boxes[token] if token.isalpha() else float(number(token.strip("()")))
            sum_so_far += f"({(pending(value) if pending else value)!r})"
            pending = None
    return eval(sum_so_far)


def statements(tokens):
    """Each ends where "=" is followed by something other than a key."""
    line = []
    for token in tokens:
        if line and line[-1] == "=" and token not in KEYS:
            yield line[:-1], token
            line = []
        else:
            line.append(token)
    require(not line, f"{' '.join(line)} leads nowhere")


def key_lines(pages, heading):
    """The lines of keys under a heading, as (lowest value of its band or None, keys, box)."""
    page = next(page for page in pages if any(run.text == heading for run in page.runs))
    head = next(run for run in page.runs if run.text == heading)
    rem = head.points / 1.11 * MM
    below = [run for run in page.runs if run.y > head.y + rem and not run.drawn]
    # On a sheet, the steps are one of two columns, and end under the word that names their example.
    legend = min((run for run in page.runs if run.text == "Example"), key=lambda run: abs(run.y - head.y))
    below = [run for run in below if head.left - 3 * rem < run.left < legend.right + rem]
    ends = [page.height, *(run.y for run in below if NEXT_PART.match(run.text))]
    below = [run for run in below if run.y < min(ends) - rem]
    prose = [
        run.y
        for run in below
        if re.match("Needs a|For a number below|Find the range", run.text)
        or re.search("after the|number\\.|work that row|calculator", run.text)
    ]
    below = [run for run in below if all(abs(run.y - y) > rem / 2 for y in prose)]
    bands = [run for run in below if RANGE.fullmatch(run.text)]
    rows = []
    for run in sorted((run for run in below if _is_keys(run, bool(bands))), key=lambda run: run.y):
        if not rows or run.y - rows[-1][0].y > 0.85 * rem:
            rows.append([])
        rows[-1].append(run)
    lines, tokens = [], []
    for row in rows:
        words = [word for run in sorted(row, key=lambda run: run.x) for word in run.text.split()]
        if not tokens and all(len(word) == 1 and word.isalpha() for word in words):
            continue  # boxes to write in, under a table of bands
        tokens += words
        if tokens[-2:-1] == ["="] and tokens[-1] not in KEYS:
            first = min(map(page.runs.index, row))
            band = [
                run for run in bands if page.runs.index(run) < first and run.right < min(r.left for r in row)
            ]
            low = float(number(RANGE.match(band[-1].text)[1])) if band else None
            lines += [(low, *statement) for statement in statements(tokens)]
            tokens = []
    require(not tokens, f"{' '.join(tokens)} leads nowhere")
    return lines


def _is_keys(run, plain_too):
    known = (
        w in KEYS or w in FUNCTIONS or re.fullmatch(rf"=|[A-Za-z]|{NUMBER.pattern}", w)
        for w in run.text.split()
    )
    return all(known) and (run.bold or (plain_too and not run.text.isalpha() and not run.is_number))


def read_samples(pages):
    """The example's number under each lettered box."""
    samples = {}
    for page in pages:
        runs = [run for run in page.runs if not run.drawn]
        for box in (run for run in runs if run.bold and re.fullmatch("[A-Z]", run.text)):
            rem = box.points / 0.9 * MM
            for run in runs:
                under = 1.55 * rem < run.y - box.y < 2.25 * rem and 0 < run.x - box.x < 3.5 * rem
                if under and run.is_number and not run.bold:
                    samples[box.text] = float(number(run.text))
    return samples


def follow(lines, boxes, banded="A"):
    """Fills in the boxes, and returns what goes in the last."""
    chosen = max((low for low, *_ in lines if low is not None and low <= boxes[banded]), default=None)
    for low, keys, box in lines:
        if low in (None, chosen):
            boxes[box] = answer = work(keys, boxes)
    return answer


def tick_values(pages, names, column=1, after=""):
    """The number that follows each of these tick boxes' names."""
    runs = iter(run.text for page in pages for run in page.runs if not run.drawn)
    runs, values = dropwhile(lambda text: not text.startswith(after), runs), []
    for name in names:
        seen = ""
        while not seen.endswith(name.replace(" ", "")):
            seen = seen[-60:] + next(runs).replace(" ", "")
        values.append([float(number(next(runs).lstrip("×+"))) for _ in range(column)][-1])
    return values


def worked_example(pages, target):
    """The words that describe the animal, each sum as (keys, stated answer), and the final answer."""
    runs = [run for page in pages for run in page.runs if not run.drawn]
    head = next(run for run in runs if run.text == "Example")
    (own,) = [page.runs for page in pages if head in page.runs]
    runs = runs[runs.index(head) + 1 :]
    end = next(i for i, run in enumerate(runs) if run.bold and run.text.startswith(target))
    answer = NUMBER.search(" ".join(run.text for run in runs[end : end + 2]).removeprefix(target))[0]
    token = rf"\(?{NUMBER.pattern}\)?|[=+−×÷]|xʸ|ln|eˣ|√"
    start = next(
        (
            i
            for i, run in enumerate(runs[:end])
            if " " in run.text and re.fullmatch(rf"(({token})( |$))+", run.text)
        ),
        end,
    )
    sums = statements(" ".join(run.text for run in runs[start:end]).split())
    # A list's items are set after the rest of the page, so they are found by their place.
    listed = [r for r in own if r.left > head.left - 1 and head.y - 1 < r.y < runs[end].y and not r.drawn]
    animal = " ".join(run.text for run in listed)
    return animal, [(keys, float(number(stated))) for keys, stated in sums], number(answer)
