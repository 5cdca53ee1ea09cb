"""Put a tape together: its drawing, and the words that are laid over it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from math import floor
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.aids.tape import TAPE
from fieldcard.aids.tape.weigh_tape import Tape
from fieldcard.aids.ticks import Tick
from fieldcard.render.document import Layout, TemplateData
from fieldcard.render.doses.dose_text import describe_doses
from fieldcard.render.drawing.svg import LABEL_SIZE, Span, Svg, SvgImage, find_gaps, measure_figures
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.text_size import measure_line
from fieldcard.render.tape.drawing import BORDER, CLEAR, OVERLAP, START_ROW, StripDrawing
from fieldcard.render.tape.geometry import EDGE, HEAD, NAME, Geometry, measure_band_number
from fieldcard.render.tape.panels import TapePanel, fit_doses, fit_topic
from fieldcard.render.tape.strips import GAP, lay_out
from fieldcard.render.tape.wording import NAME_POINTS, Paragraph, TapeWording, Topic, write_tape

# Each layout allows for wider text than the one before. The last keeps the doses off the tape.
ALLOWANCES = {"roomy": 1.0, "loose": 1.25, "looser": 1.7, "flowing": 2.2}
NAME_EVERY = 100  # mm
IDENTITY_EVERY = 250
PAST_ENDS = 9  # mm past each end of the lanes, for a label and the number of a sliver of a band
PADDING = 1.2  # mm above and below the panels


class Tag(NamedTuple):
    """A tag is one line of words at a fixed place."""

    style: str
    span: Span
    top: float
    text: Markup


class Artwork(NamedTuple):
    strips: list[TemplateData]
    length: float  # mm
    width: float
    lacks_doses: bool  # the card has doses, and they did not fit on the tape
    left_off: list[Paragraph]  # too long for any panel


def list_tape_layouts(most_pages: int) -> tuple[Layout, ...]:
    return tuple(Layout(name, most_pages, elastic=False) for name in ALLOWANCES)


def prepare_artwork(inputs: PageInputs, longest: float) -> Callable[[str], Artwork]:
    """Return a function from a layout's name to the tape, in strips of at most this many mm."""
    geometry = Geometry(inputs.make_aid(TAPE.id, Tape))
    return cache(lambda layout: _make_artwork(inputs, geometry, longest, layout))


def draw_check_ruler(inputs: PageInputs, length: int) -> TemplateData:
    words = inputs.words
    svg = Svg(length + 2 * BORDER, 4, inputs.assets.fonts, words.digits)
    svg.line((BORDER, 3.5), (BORDER + length, 3.5), weight=0.35)
    ticks = [Tick(i, i * length / 10, 0 if i % 5 == 0 else 1, False) for i in range(11)]
    svg.scale(ticks, lambda at: (BORDER + at, 3.5), (0, -1))
    return {**svg.image(), "length": words.with_unit(words.number(length), "mm")}


def _make_artwork(inputs: PageInputs, geometry: Geometry, longest: float, layout: str) -> Artwork:
    allowance, height = ALLOWANCES[layout], geometry.width - HEAD - EDGE - 2 * PADDING
    wording, panels = _fit_panels(inputs, geometry, height, layout)
    name = min(100, 2 + allowance * max(measure_line(text, NAME_POINTS) for text in wording.lanes) * 1.04)
    first, last = geometry.span
    start = Markup("<b>{}</b>").format(inputs.words.say("tape_start"))
    starts = {at: start + " " + text for at, text in wording.starts.items()} or {0: start}
    flags = [
        Tag("start", (at + 4.4, at + 7 + allowance * measure_line(text, 10)), HEAD + START_ROW * row, text)
        for row, (at, text) in enumerate(starts.items())
    ]
    edge = _label_edge(inputs, geometry, allowance)
    free_from = max(flag.span[1] for flag in flags) + GAP / 2
    # Short lanes are named before their start if there is room, and at both ends if they are not very short.
    before = geometry.is_short and first - PAST_ENDS - name > free_from - GAP / 2
    after = geometry.is_short and (not before or 90 < last - first < 210 - 2 * name)
    marked = first - PAST_ENDS - name * before, last + PAST_ENDS + name * after
    labels = [*_list_labels(inputs, geometry, marked), *(tag.span for tag in edge)]
    strips, placed = lay_out([panel for panel in panels if panel.width], marked, free_from, labels, longest)
    if flags[0].span[1] > first - PAST_ENDS:
        flags = []  # the lanes begin at the very start, whose arrow is then its only mark
    names = [_place_names(geometry, wording, strip, name, marked) for strip in strips]
    for row, runs in enumerate(geometry.bands):
        covering = [tag.span for each in names for tag in each[row]] * geometry.names_cover_bands
        if _count_hidden(runs, [*covering, *((join, join) for join, _ in strips)]):
            # A band without its number is no use, so the reader goes by the weight.
            return _make_artwork(inputs, Geometry(geometry.tape, may_band=False), longest, layout)
    described: list[TemplateData] = []
    for number, (strip, own) in enumerate(zip(strips, names, strict=True), 1):
        identity = Markup("{} ").format(inputs.words.number(number)) if strips[1:] else Markup()
        tags = [*flags, *edge, *(tag for lane in own for tag in lane)]
        tags += _place_identity(strip, wording, max(geometry.tape.starts) * (number == 1), allowance)
        tagged = [(tag, _position(tag.span, tag.top, strip)) for tag in tags if _is_on(tag.span, strip)]
        shown = [
            (panel, _position(span, HEAD + PADDING, strip) + f";height:{height:.2f}mm")
            for span, panel in placed
            if _is_on(span, strip)
        ]
        image = _draw(inputs, geometry, strip, own, glued=number < len(strips))
        described.append({"image": image, "number": identity, "tags": tagged, "panels": shown})
    lacks_doses = bool(inputs.rule.doses) and not any(panel.drugs for panel in panels)
    left_off = [p for panel in panels if not panel.width and not panel.optional for p in panel.paragraphs]
    return Artwork(described, strips[-1][1], geometry.width, lacks_doses, left_off)


def _fit_panels(
    inputs: PageInputs, geometry: Geometry, height: float, layout: str
) -> tuple[TapeWording, list[TapePanel]]:
    words, allowance, doses = inputs.words, ALLOWANCES[layout], describe_doses(inputs)
    wording, chart = write_tape(inputs, geometry.tape, bands=geometry.has_bands, doses=True), []
    if doses and layout != "flowing":
        chart = fit_doses(doses, words, wording.species, height, allowance)
    if doses and chart:
        notes = [words.say("dose_read") + " " + words.say("dose_outside"), *doses.notes()]
        chart += fit_topic(Topic("notes", [Paragraph("", note) for note in notes]), height, allowance)
    elif doses:
        wording = write_tape(inputs, geometry.tape, bands=geometry.has_bands, doses=False)
    # The notice comes last, so that it knows of every translated string before it.
    wording.topics[0].paragraphs.extend(Paragraph("small", line) for line in words.notice())
    panels = [panel for topic in wording.topics for panel in fit_topic(topic, height, allowance)]
    if inputs.assets.look.drawing and (width := height * inputs.assets.drawing_shape) < 90:
        after = next(i for i, panel in enumerate(panels) if panel.style == "steps")
        panels.insert(after, TapePanel("picture", width, optional=True))
    return wording, panels + chart


def _label_edge(inputs: PageInputs, geometry: Geometry, allowance: float) -> list[Tag]:
    """Label the edge that measures length. Each label has a unit, so that none passes for a weight."""
    words, edge, tags = inputs.words, geometry.edge, []
    for at in geometry.list_edge_labels():
        text = words.with_unit(words.number(round(at / edge.size)), edge.unit)
        width = min(allowance * measure_line(text, 8) + 1, edge.block * edge.every - 1)
        tags.append(Tag("length", (at - 0.6 - width, at + 0.2), geometry.width - EDGE + 0.1, text))
    return tags


def _list_labels(inputs: PageInputs, geometry: Geometry, marked: Span) -> Iterator[Span]:
    """Yield the stretches that a join should not cross."""
    first = geometry.span[0]
    for lane in geometry.tape.lanes:
        for tick in (tick for tick in lane.scale.ticks if tick.labelled):
            half = measure_figures(inputs.words.digits(tick.value), geometry.zoom * LABEL_SIZE) / 2 + CLEAR
            yield tick.at - half, tick.at + half
    for band, start, stop in (run for runs in geometry.bands for run in runs):
        if stop - start < 2 * measure_band_number(band):
            yield start, stop
    yield marked[0], first + max(geometry.tape.starts) + 5
    yield geometry.tape.reach[1] - 5, marked[1]


def _place_names(
    geometry: Geometry, wording: TapeWording, strip: Span, width: float, marked: Span
) -> list[list[Tag]]:
    """Name each lane on this strip: at the ends of a short lane, and all along a long one."""
    first, last = geometry.span
    start, stop = max(first, strip[0] + 1), min(last, strip[1] - 1)
    if strip[1] <= first or strip[0] >= last:
        return [[] for _ in wording.lanes]
    found = []
    for row, (text, runs) in enumerate(zip(wording.lanes, geometry.bands, strict=True)):
        top = geometry.first_lane_top + row * geometry.lane_height
        if geometry.is_short:
            top += (geometry.lane_height - NAME) / 2
            before = Tag("before", (first - PAST_ENDS + 3 - width, first - PAST_ENDS + 3), top, text)
            after = Tag("after", (last + PAST_ENDS - 3, last + PAST_ENDS - 3 + width), top, text)
            found.append([tag for tag in (before, after) if _is_on(tag.span, marked)])
            continue
        count = max(1, min(round((stop - start) / NAME_EVERY + 0.2), floor((stop - start) / (width + 12))))
        covered = runs if geometry.names_cover_bands else []
        spans: list[Span] = []
        for wanted in (start + (stop - start) * (i + 0.5) / count - width / 2 for i in range(count)):
            lefts = (min(max(wanted + step, strip[0] + 1), strip[1] - 1 - width) for step in _STEPS)
            free = [left for left in lefts if not spans or left > spans[-1][1] + 2]
            # A name stands where it leaves room for the most bands' numbers.
            left = min(free, default=None, key=lambda at: _count_hidden(covered, [*spans, (at, at + width)]))
            if left is not None and not (spans and _count_hidden(covered, [*spans, (left, left + width)])):
                spans.append((left, left + width))
        found.append([Tag("lane covering" if covered else "lane", span, top, text) for span in spans])
    return found


_STEPS = sorted(range(-40, 41, 4), key=abs)


def _count_hidden(runs: Sequence[tuple[int, float, float]], names: list[Span]) -> int:
    """Count the bands that have room for their number, but not beside these names."""
    return sum(
        all(right - left < measure_band_number(index) for left, right in find_gaps((start, stop), names))
        for index, start, stop in runs
        if stop - start >= measure_band_number(index)
    )


def _place_identity(strip: Span, wording: TapeWording, free_from: float, allowance: float) -> Iterator[Tag]:
    """Head the strip with its title and version, or with as much of them as it has room for."""
    count = max(1, round((strip[1] - strip[0]) / IDENTITY_EVERY))
    length = (strip[1] - strip[0]) / count
    for left in (strip[0] + length * i for i in range(count)):
        span = max(left + 8, free_from + 2), left + length - 1
        fitting = (t for t in wording.identities if allowance * measure_line(t, 6.9) < span[1] - span[0])
        if text := next(fitting, None):
            yield Tag("identity", span, 0.4, text)


def _draw(
    inputs: PageInputs, geometry: Geometry, strip: Span, names: list[list[Tag]], *, glued: bool
) -> SvgImage:
    size = strip[1] - strip[0] + OVERLAP * glued + 2 * BORDER, geometry.width + 2 * BORDER
    svg = StripDrawing(*size, inputs.assets.fonts, inputs.words.digits, geometry=geometry, strip=strip)
    svg.draw_outline(glued=glued)
    svg.draw_edge()
    for row, (lane, runs, tags) in enumerate(zip(geometry.tape.lanes, geometry.bands, names, strict=True)):
        top = geometry.first_lane_top + row * geometry.lane_height
        svg.draw_lane(lane, top)
        svg.draw_bands(runs, top, [tag.span for tag in tags])
    svg.draw_starts()
    return svg.image()


def _is_on(span: Span, strip: Span) -> bool:
    return strip[0] <= span[0] and span[1] <= strip[1]


def _position(span: Span, top: float, strip: Span) -> str:
    left, width = BORDER + span[0] - strip[0], span[1] - span[0]
    return f"left:{left:.2f}mm;top:{BORDER + top:.2f}mm;width:{width:.2f}mm"
