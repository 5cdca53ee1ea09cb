import io
import re
from base64 import b64decode
from dataclasses import replace

import numpy as np
import pdfplumber
import pytest

from fieldcard.bundled import find_spec
from fieldcard.render.drawing.axes import PlotAxis, PlotFrame
from fieldcard.render.drawing.plots import draw_scatter_plots
from fieldcard.render.drawing.svg import Svg
from fieldcard.render.pdf.printing import print_document
from fieldcard.spec import load_spec
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.stages import fit_and_verify
from tests.herd import GIRTH_SPEC
from tests.pages import make_report

SPEC = GIRTH_SPEC.replace("Goats", "Goats & <kids>")
DOSE = """[dose]
drug = "Testazine"
mg_per_kg = 2
mg_per_ml = 20
route = "IM"
syringe_step = 0.1
safe_range = [1.5, 2.5]
approved_by = "the clinic"
"""


def goats(folder, settings, rows=60, noise=0.03, breeds=3, shift=0):
    """Goats of breed 0 vary far more than the rest, once there are many breeds."""
    random = np.random.RandomState(3)
    girth, breed = random.randint(60, 100, rows), np.arange(rows) % breeds
    spread = np.where((breed == 0) & (breeds > 3), 0.3, noise)
    weight = (girth**2 / 150 * np.exp(random.normal(0, spread)) + shift).round(1)
    lines = [f"{w},{g},kind {b}" for w, g, b in zip(weight, girth, breed, strict=True)]
    (folder / "goats.csv").write_text("\n".join(["Weight,Girth,Breed", *lines]))
    (folder / "card.toml").write_text(SPEC + settings)
    return load_spec(folder / "card.toml")


def document(spec, paper="a4", result=lambda result: result):
    study = fit_and_verify(spec, Options())
    found = result(study.verification.systems[study.saved.system])
    return make_report(spec, study.saved, found, study.evidence, paper)


def pages(report):
    with pdfplumber.open(io.BytesIO(print_document(report).pdf)) as pdf:
        return [" ".join(page.extract_text().split()) for page in pdf.pages]


def source_text(report):
    html = report.html(report.layouts[0]).partition("<body")[2]
    return " ".join(re.sub("<[^>]*>", " ", html).split())


def svg(image):
    return b64decode(image["src"].partition(",")[2]).decode()


def new_svg(width, height):
    return Svg(width, height, ("Noto Sans",), str)


def test_the_donkeys_report_holds_the_published_figures(data_dir):
    printed = pages(document(load_spec(find_spec("donkeys"))))
    text = " ".join(printed)
    assert len(printed) == 3
    assert printed[0].index("Passed, but the verdict is close.") < printed[0].index("The rule Girth × 2")
    for expected in (
        "100 of them (92.6%) were within 10%",
        "85.9–96.7%",
        "3 more misses",
        "In the file 544",
        "Left out: Weight is below 40",
        "Exact: Girth × 1.9745 + Length × 1.0126 − 175.25",
        "Body condition 4 +20.046 +20",
        "15 53.28 +0.15%",
        "counts 3 times as much",
        "0.5 mm slip",
    ):
        assert expected in text
    assert re.search(r"Pearson & Ouassat 1996 541 \S+ \S+ 81\.\d%", text)
    assert re.search(r"Milner & Rougier 2014 541 \S+ \S+ 92\.8% \S+ 20 19", text)  # 502 within, 20 over


@pytest.mark.parametrize(
    ("model", "number"),
    [
        ('form = "polynomial"\ndegree = 2', ") × Girth"),
        ('form = "spline"\ndegree = 1\nknots = [80]', "if Girth < 80"),
        ('form = "exponential"\nloss = "least-squares"', "difference of logs"),
        ('form = "power"\nloss = "antibiotic"', "Printed: Girth^"),
        ('form = "root-log"\nloss = { over = 2, under = 1 }', "Printed: (ln(Girth)"),
        ('formula = "Girth^2 / 150"\ncitation = "A handbook"', "published formula was tested on all 60"),
    ],
)
def test_every_form_has_a_report(tmp_path, model, number):
    assert number in " ".join(pages(document(goats(tmp_path, f"[model]\n{model}"), "letter")))


def test_a_failure_comes_first_and_cannot_be_signed(tmp_path):
    printed = pages(document(goats(tmp_path, '[model]\nform = "power"', noise=0.2)))
    assert "Goats & <kids>" in printed[0]
    assert "Failed. Do not use this rule. Each of 60 records" in printed[0]
    assert re.search(r"support a tolerance of \d\d%", printed[0])
    assert "Approved by" not in " ".join(printed)


def test_values_on_both_sides_of_zero(tmp_path):
    spec = goats(tmp_path, '[model]\nform = "linear"\nloss = "least-squares"', shift=-45)
    assert "Failed" in pages(document(spec))[0]


def test_the_clinical_share_is_of_the_actual_weight(tmp_path):
    spec = goats(tmp_path, '[model]\nformula = "Girth^2 / 135"', noise=0.08)
    weight, girth = np.loadtxt(tmp_path / "goats.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
    off = np.abs(girth**2 / 135 - weight)
    shares = [np.mean(off <= limit) for limit in (0.1 * weight, 0.2 * weight, 0.1 * girth**2 / 135)]
    assert shares[0] != shares[2]
    assert "This rule 60 " + " ".join(f"{share:.1%}" for share in shares) in source_text(document(spec))


def test_the_dose_chain_and_a_left_out_aid(tmp_path):
    def without_table(result):
        table = replace(result.aids["table"], passed=False, reason="its cells are too coarse")
        return replace(result, aids=result.aids | {"table": table})

    text = source_text(document(goats(tmp_path, f'[model]\nform = "power"\n{DOSE}'), result=without_table))
    row = re.search(
        r"Testazine · 20 mg/mL · doses in mg/kg 2 1.5–2.5 "
        r"(\d+) of 60 \(\S+\) \d+ \d+ ([\d.]+) ([\d.]+) ([\d.]+)",
        text,
    )
    assert int(row[1]) >= 54 and float(row[2]) < float(row[3]) < float(row[4])
    assert "Testazine accuracy" in text
    assert "The table is left out: its cells are too coarse." in text


@pytest.mark.parametrize(
    ("language", "words"),
    [("en", "Stated Median"), ("fr", "prévue reçoivent"), ("pt", "fixada")],
)
def test_the_chart_stands_over_the_signature_and_no_heading_is_broken(tmp_path, language, words):
    spec = goats(tmp_path, f'[model]\nform = "power"\n{DOSE}withdrawal = {{ meat = 17 }}')
    study = fit_and_verify(spec, Options())
    result, chart = study.verification.systems["metric"], study.saved.rule().doses
    text = " ".join(pages(make_report(spec, study.saved, result, study.evidence, "a4", language)))
    given = next(part for part in text.split("Testazine") if re.search(r"\b9 (in|sur|em) 10", part))
    assert set(words.split()) <= set(given.split())
    signed = text[text.rindex("20 mg/mL") :].replace(",", ".")
    assert re.findall(r"([\d.]+) mL", signed) == [f"{amount:g}" for amount in chart.drugs[0].amounts]
    assert re.search(r"(muscle|músculo) .* 17 (days|jours|dias)", signed)


def test_a_drugs_name_keeps_its_capitals_and_a_long_one_fits(tmp_path):
    name = "Testazine LA " + "W" * 120
    report = document(goats(tmp_path, f'[model]\nform = "power"\n{DOSE.replace("Testazine", name)}'))
    assert f"{name} accuracy" in source_text(report)
    assert "Approved by" in pages(report)[-1]


def test_a_chart_that_failed_is_not_in_the_report(tmp_path):
    text = source_text(document(goats(tmp_path, f'[model]\nform = "power"\n{DOSE}', noise=0.2)))
    assert "Failed." in text and "20 mg/mL" not in text


def test_a_weak_level_is_found_among_200(tmp_path):
    settings = '[[adjust]]\ncolumn = "Breed"\n[model]\nform = "power"'
    printed = pages(document(goats(tmp_path, settings, rows=4000, breeds=200)))
    assert "It did not pass for: weak spot" in printed[0]
    assert "Breed: kind 0." in printed[0]
    assert len(printed) <= 4


def test_the_source_holds_no_path_and_no_order_of_rows(tmp_path):
    spec = goats(tmp_path, '[model]\nform = "power"')
    study = fit_and_verify(spec, Options())
    rows, found = study.evidence.judged
    turned = replace(study.evidence, judged=(rows.take(np.arange(60)[::-1]), found[::-1]))
    result = study.verification.systems["metric"]
    first, second = (make_report(spec, study.saved, result, e, "a4") for e in (study.evidence, turned))
    assert first.fingerprint() == second.fingerprint()
    assert tmp_path.name not in first.html(first.layouts[0])


def test_dots_lie_on_the_grid_where_their_rows_are():
    frame = PlotFrame(new_svg(80, 80), PlotAxis(0, 100), PlotAxis(0, 200))
    frame.dots(np.array([25, 25.01, 75]), np.array([50, 50.01, 200]), np.array([0, 0, 1.0]))
    dots = re.findall(
        r'width="([\d.]+)" stroke-linecap="round"(.*?) d="M([\d.]+) ([\d.]+)L', svg(frame.svg.image())
    )
    (pooled, grey, *hit), (single, black, *miss) = dots
    width, height = frame.right - frame.left, frame.bottom - frame.top
    assert list(map(float, hit)) == [round(frame.left + width / 4), round(frame.bottom - height / 4)]
    assert list(map(float, miss)) == [round(frame.left + 3 * width / 4), round(frame.top)]
    assert float(pooled) > float(single)
    assert (bool(grey), black) == (True, "")


def test_a_plot_of_any_number_of_rows_stays_small():
    random = np.random.RandomState(0)
    estimates = random.uniform(50, 200, 300_000)
    actual = estimates * np.exp(random.normal(0, 0.3, len(estimates)))
    estimates[:3] = np.nan, 0, 1e12
    plots = draw_scatter_plots(new_svg, (87, 78), actual, estimates, 10)
    assert max(len(svg(plots[name])) for name in ("against", "errors")) < 200_000
    assert "nan" not in svg(plots["errors"])
    assert plots["undrawn"] == 1
    assert draw_scatter_plots(new_svg, (87, 78), actual[:1], estimates[:1], 10)["undrawn"] == 1
