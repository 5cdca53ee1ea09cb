"""Curves as straight pieces. A point is a complex number: mm across, plus mm up times i."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from fieldcard.rule import Floats, Mask

Points = NDArray[np.complex128]
_Edge = tuple[int, int]  # two neighbouring nodes of a mesh: the one above a level, and the one below it
STRAY = 0.02  # mm that a straight piece may stray from its curve


def stretch(points: Points, across: float, up: float) -> Points:
    return np.asarray(points.real * across + 1j * points.imag * up)


def measure_distances(points: Points, line: Points) -> Floats:
    """Return how far each point is from the nearest part of the line."""
    runs = np.diff(line)
    lengths = np.abs(runs)
    # Each piece is turned to lie along the real axis. The pieces come first, which is faster.
    turns = np.where(lengths > 0, runs.conj(), 1) / np.where(lengths > 0, lengths, 1)
    turned = (points.ravel() - line[:-1, None]) * turns[:, None]
    beyond = turned.real - turned.real.clip(0, lengths[:, None])
    return np.asarray(np.sqrt((beyond**2 + turned.imag**2).min(axis=0))).reshape(points.shape)


def measure_along(line: Points) -> Floats:
    return np.append(0, np.cumsum(np.abs(np.diff(line))))


def find_points(line: Points, along: Floats) -> Points:
    """Return the points that are these distances along the line."""
    return np.asarray(np.interp(along, measure_along(line), line))


def simplify(line: Points) -> Points:
    """Keep only the points that the line's shape needs."""
    kept, stretches = [0], [(0, len(line) - 1)]
    while stretches:
        start, end = stretches.pop()
        offsets, run = line[start : end + 1] - line[start], complex(line[end] - line[start])
        strays = np.abs((offsets * (abs(run) / run)).imag if abs(run) > 1e-6 else offsets)
        if strays[worst := int(strays.argmax())] > STRAY:
            stretches += [(start + worst, end), (start, start + worst)]
        else:
            kept.append(end)
    return line[kept]


def trace_contours(
    function: Callable[[Points], Floats], mesh: Points, levels: list[float]
) -> list[tuple[float, Points]]:
    """Return every line across the mesh along which the function keeps one of these levels."""
    heights = function(mesh)
    traced = [(level, edges) for level in levels for edges in _follow_edges(heights > level)]
    if not traced:
        return []
    counts = [len(edges) for _, edges in traced]
    above, below = mesh.ravel()[np.array([edge for _, edges in traced for edge in edges]).T]
    sought = np.repeat([level for level, _ in traced], counts)
    for _ in range(9):
        middle = (above + below) / 2
        is_above = function(middle) > sought
        above, below = np.where(is_above, middle, above), np.where(is_above, below, middle)
    lines = np.split((above + below) / 2, np.cumsum(counts)[:-1])
    return [(level, simplify(line)) for (level, _), line in zip(traced, lines, strict=True)]


def _follow_edges(is_above: Mask) -> Iterator[list[_Edge]]:
    """Yield, for each line, the edges of the mesh that it crosses in turn."""
    width, flat = is_above.shape[1], is_above.ravel().tolist()
    corners = is_above[:-1, :-1].astype(np.int8) + is_above[:-1, 1:] + is_above[1:, 1:] + is_above[1:, :-1]
    rows, columns = np.nonzero(corners & 3)
    following: dict[_Edge, _Edge] = {}
    for first in (rows * width + columns).tolist():
        ring = (first, first + 1, first + width + 1, first + width) * 2
        for k in range(4):
            if flat[ring[k]] and not flat[ring[k + 1]]:
                j = k + 2 if flat[ring[k + 2]] else k + 3 if flat[ring[k + 3]] else k + 4
                following[ring[k], ring[k + 1]] = ring[j], ring[j - 1]
    # Lines that start at the frame come first, and what is left is closed loops.
    for start in (*sorted(following.keys() - following.values()), *following):
        edges = [start]
        while edges[-1] in following:
            edges.append(following.pop(edges[-1]))
        if len(edges) > 1:
            yield edges
