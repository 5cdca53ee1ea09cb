"""Nomograms, read from the finished PDF."""

import ast
from pathlib import Path

import numpy as np
import pypdfium2
import pytest

from .adjusted_proof import prove_adjusted_chart
from .proofs import PAPERS, Proof
from .random_cards import adjustment, card, fitted_card, random_card
from .reader.charts import Rulers, Straightedge, open_chart
from .reader.counting import Misprint
from .reader.working import tick_values
from .table_proof import prove_table

DONKEY = ("2 * a + b - 177", [(90, 134), (68, 112)])
LOOSE = "[verify]\ntolerance = 25\n"
COAT = adjustment("Coat", {"usual": 0, "thin": -6, "thick": 17})
SEX = adjustment("Sex", {"female": 0, "male": 4})
ADDS = 'adjust = "add"\n'
FACTORS = 'adjust = "multiply"\n' + adjustment("Coat", {"usual": 1, "thin": 0.9, "thick": 1.15})


def test_the_reader_imports_nothing_from_fieldcard():
    files = list((Path(__file__).parent / "reader").glob("*.py"))
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))]
    imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    imported |= {"." * node.level + (node.module or "") for node in nodes if isinstance(node, ast.ImportFrom)}
    assert "pdfplumber" in imported
    assert not [name for name in imported if name.startswith(("fieldcard", ".."))]


@pytest.mark.parametrize("seed", range(24))
def test_every_form_on_every_paper(proof_of, seed):
    """The seeds run through five forms, and one to four measures; each form meets each paper."""
    proof_of(random_card(seed, LOOSE)).nomogram(list(PAPERS)[seed % 6])


@pytest.mark.parametrize(
    ("formula", "ranges", "paper"),
    [
        pytest.param("20 * a + b", [(10, 30), (10, 30)], "a6", id="one measure matters 20 times more"),
        pytest.param("30 + 0.5 * (a - 2000)", [(2001, 2010)], "4x6", id="years"),
        pytest.param("3 * a^0.75", [(0.01, 5000)], "a4", id="six decades"),
        pytest.param("0.00002 * a + 0.0004", [(1, 9)], "a5", id="tiny"),
        pytest.param("9000 * a * b", [(20, 90), (11, 60)], "letter", id="huge"),
        pytest.param("12 - 2 * a - 3 * b", [(-20, 35), (-4, 9)], "a3", id="falling through zero"),
        pytest.param("100 + a^3 - 12 * a", [(-5, 5)], "a6", id="turns back twice"),
    ],
)
def test_awkward_rules(proof_of, formula, ranges, paper):
    proof_of(card(formula, ranges, more=LOOSE)).nomogram(paper)


@pytest.mark.parametrize(("count", "paper"), [(3, "a5"), (4, "letter")])
def test_turning_lines(proof_of, count, paper):
    proof = proof_of(card(" + ".join("abcd"[:count]), [(90, 134), (68, 112), (80, 120), (10, 50)][:count]))
    chart = open_chart(proof.nomogram(paper), proof.equation)
    assert isinstance(chart, Straightedge)
    assert sum(not line.scales for line in chart.lines) == count - 2


@pytest.mark.parametrize("degree", [1, 3])
def test_a_fitted_spline_that_turns_back(proof_of, tmp_path, degree):
    model = f'form = "spline"\ndegree = {degree}'
    proof = proof_of(fitted_card(tmp_path, lambda a: 200 - 0.1 * (a - 45) ** 2, [(10, 80)], model))
    lines = open_chart(proof.nomogram("a4"), proof.equation).lines
    found = np.concatenate([line.right.values for line in lines])
    assert 0 < found.argmax() < len(found) - 1
    proof.steps("card", "a6")
    prove_table(proof, "a5")


@pytest.mark.parametrize(
    ("formula", "ranges", "more", "paper", "placings"),
    [
        pytest.param(*DONKEY, COAT + SEX, "a6", 3, id="two adjustments"),
        pytest.param("a^2.5 / 1000", DONKEY[1][:1], ADDS + COAT, "a5", 1, id="one measure"),
        pytest.param("400 - a - b", DONKEY[1], COAT, "a3", 2, id="falling"),
        pytest.param("a^2 * b / 9000", DONKEY[1], ADDS + COAT, "letter", 2, id="a subtotal is carried"),
        pytest.param("a^2 * b / 9000", DONKEY[1], FACTORS, "a4", 2, id="factors"),
    ],
)
def test_a_straight_edge_alone_gives_the_answer(proof_of, formula, ranges, more, paper, placings):
    proof = proof_of(card(formula, ranges, more=more))
    name = "pocket nomogram" if paper in ("a6", "a5") else "nomogram"
    chart = prove_adjusted_chart(proof, proof.pages("nomogram", paper), name)
    assert len(chart.moves) == placings
    assert list(chart.dots[min(chart.dots)]) == ["thick", "usual", "thin"]


def test_kg_and_lb_share_a_chart_that_ends_at_the_answer(proof_of):
    proof = proof_of(card(*DONKEY, units=["cm", "cm"], more=COAT + SEX + "[card]\nboth_units = true\n"))
    prove_adjusted_chart(proof, proof.pages("nomogram", "a4"), "second scales", ["in", "in", "lb"])


def test_kg_and_lb_share_a_subtotal(proof_of):
    coat = {"thin": -6, "usual": 0, "thick": 7}
    more = adjustment("Coat", coat) + "[card]\nboth_units = true\n"
    proof = proof_of(card("b + 150 - (a - 120)^2 / 10", DONKEY[1], units=["cm", "cm"], more=more))
    pages = proof.nomogram("a4")
    pounds = tick_values(pages, coat, column=2)
    assert pounds == [-13, 0, 15]
    proof.second_scales(pages, ["in", "in", "lb"], [pounds])


@pytest.mark.parametrize(
    ("formula", "ranges"), [("a^2.5 / 1000", [(90, 134)]), ("b + 150 - (a - 120)^2 / 10", DONKEY[1])]
)
def test_rulers_in_both_systems(proof_of, formula, ranges):
    proof = proof_of(card(formula, ranges, units=["cm", "cm"], more="[card]\nboth_units = true\n"))
    proof.second_scales(proof.nomogram("letter"), ["in"] * len(ranges) + ["lb"])


@pytest.mark.parametrize(("formula", "count"), [("20 * a + b", 2), ("a + b + c", 3)])
def test_both_systems_get_one_design_of_chart(proof_of, formula, count):
    ranges, more = [(90, 134), (68, 112), (80, 120)][:count], LOOSE + "[card]\nboth_units = true\n"
    proof = proof_of(card(formula, ranges, units=["cm"] * count, more=more))
    proof.second_scales(proof.nomogram("a4"), ["in"] * count + ["lb"])


def test_no_long_label_is_clipped(proof_of):
    """Clipped text is still in the PDF, so only its picture can tell."""
    proof = proof_of(card("a / 2000 + 3000 * b + 50", [(200000, 480000), (0.002, 0.09)]))
    (page,) = proof.nomogram("a6")
    dots = 20  # in a mm
    dark = np.array(pypdfium2.PdfDocument(proof.pdf)[0].render(dots * 25.4 / 72).to_pil().convert("L")) < 128
    labels = [run for run in page.runs if run.drawn and "1" not in (run.text[0], run.text[-1])]
    assert "480000" in [label.text for label in labels]
    for label in labels:
        left, top, right, bottom = (round(dots * mm) for mm in label.box)
        inked = np.flatnonzero(dark[top:bottom, left:right].any(axis=0))
        assert max(inked[0], right - left - inked[-1]) < 0.35 * dots, label.text


def move(page, line, side):
    """The page with one scale's ticks and labels 1 mm lower."""
    scale = line.right if side > 0 else line.left
    ticks = [s for s in page.strokes if s.y0 == s.y1 and s.x0 == line.x and 0 < side * (s.x1 - s.x0) < 5]
    return page._replace(
        strokes=[
            s._replace(y0=s.y0 + 1, y1=s.y1 + 1) if s in ticks and not s.dashed else s for s in page.strokes
        ],
        runs=[run._replace(baseline=run.baseline + 1) if run in scale.labels else run for run in page.runs],
    )


@pytest.mark.parametrize(("formula", "kind"), [(DONKEY[0], Straightedge), ("b + (a - 100)^2 / 10", Rulers)])
def test_the_reader_catches_any_scale_moved_by_1_mm(proof_of, formula, kind):
    proof = proof_of(card(formula, DONKEY[1]))
    (page,) = proof.nomogram("a4")
    chart = open_chart([page], proof.equation)
    assert isinstance(chart, kind)
    scales = [
        (line, side) for line in chart.lines for side, scale in ((-1, line.left), (1, line.right)) if scale
    ]
    assert len(scales) >= 3
    for line, side in scales:
        assert open_chart([move(page, line, side)], proof.equation).misalignment(proof.values) > 0.3


def test_the_reader_catches_a_scale_that_is_drawn_1_mm_out(proof_of, monkeypatch):
    from fieldcard.render.drawing.svg import Svg

    draw = Svg.scale

    def shifted(svg, ticks, at, toward, **options):
        draw(svg, ticks, lambda up: (at(up)[0], at(up)[1] + (toward[0] < 0)), toward, **options)

    monkeypatch.setattr(Svg, "scale", shifted)
    with pytest.raises(Misprint, match=r"the chart is 0\.66\d mm out"):
        proof_of(card(*DONKEY)).nomogram("a6")


def test_the_reader_catches_a_label_that_is_missing_wrong_or_touched(proof_of):
    proof = proof_of(card(*DONKEY))
    (page,) = proof.nomogram("a6")
    end, inner = (next(run for run in page.runs if run.drawn and run.text == text) for text in ("134", "125"))
    across = page.strokes[0]._replace(x0=inner.left - 1, x1=inner.right, y0=inner.y, y1=inner.y, dashed=True)
    for fault, spoiled in {
        "an end has no label": page._replace(runs=[run for run in page.runs if run != end]),
        "cannot be counted": page._replace(
            runs=[r._replace(text="126") if r == inner else r for r in page.runs]
        ),
        "touches": page._replace(strokes=[*page.strokes, across]),
    }.items():
        with pytest.raises(Misprint, match=fault):
            open_chart([spoiled], proof.equation).check_legible()


def test_a_lone_ruler_gives_most_length_to_the_end_where_its_answer_changes_fastest(proof_of):
    proof = proof_of(card("100 * a / (a + 20)", [(1, 100)]))
    proof.nomogram("a6")
    assert proof.results["pocket nomogram"].design.startswith("spaced-ruler")


def test_a_lone_scale_is_folded_across_its_page_beside_its_formula(proof_of):
    proof = proof_of(card("73.11 - 1.958 * a + 0.019 * a^2", [(80, 130)]))
    (page,) = proof.nomogram("a4")
    pieces = open_chart([page], proof.equation).pieces
    assert pieces[-1].x - pieces[0].x > page.width / 3
    assert "Formula:73.11−1.9580×A+0.019×A2=" in page.text.replace(" ", "")


@pytest.mark.parametrize(("kind", "paper"), [("card", "a6"), ("sheet", "a4"), ("nomogram", "a4")])
def test_the_goats_printed_chart_has_a_label_every_20_mm(tmp_path, kind, paper):
    proof = Proof("goats", tmp_path, ["Girth", "Length"])
    pages = proof.nomogram(paper) if kind == "nomogram" else proof.steps(kind, paper)
    for line in open_chart(pages, proof.equation).lines:
        assert np.diff(sorted(label.y for label in line.scales[0].labels)).max() <= 20
