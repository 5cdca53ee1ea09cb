import re
from dataclasses import replace

import pytest

from fieldcard.language.catalogue import Plurals
from fieldcard.language.checks import Notation, find_translation_problem
from fieldcard.language.language import Language
from fieldcard.language.po import read_po
from fieldcard.language.report_words import FOLDER, ReportWords
from fieldcard.workflows.pack.advice import advise
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.stages import fit_and_verify
from tests.language.report_gaps import CODES, list_gaps
from tests.pages import make_report
from tests.render.pages.test_report import DOSE, goats, source_text


@pytest.mark.parametrize("code", CODES)
def test_every_sentence_has_a_sound_translation(code):
    assert list_gaps(code) == []
    entries, notations = (
        read_po(FOLDER / f"{code}.po").translations,
        (Notation("en", "."), Notation(code, ",")),
    )
    assert entries.keys() == read_po(FOLDER / "fr.po").translations.keys()
    problems = {s: find_translation_problem(e, Plurals("", ()), *notations) for s, e in entries.items()}
    assert {source: problem for source, problem in problems.items() if problem} == {}


@pytest.mark.parametrize(
    ("saved", "written"),
    [
        ("97 of 108 (89.8%) within 2.5 °C", "97 de 108 (89,8%) dentro de 2,5 °C"),
        ("rows 4, 9 and 1,200 more", "filas 4, 9 y 1\N{NO-BREAK SPACE}200 más"),
        ("Pen 1.5 is table or tape", "Pen 1.5 es table o tape"),
        (
            "rounding: +2.50% training loss (limit: at most +2%)",
            "redondeo: +2,50% de pérdida en el ajuste (límite: como máximo +2%)",
        ),
        ("Pen 1.5 under 2.5: 3 of 9 within 10%", "Pen 1.5 menor de 2,5: 3 de 9 dentro de 10%"),
        ("something new at 1.5", "something new at 1.5"),
    ],
)
def test_a_saved_phrase_keeps_its_figures_and_the_users_words(saved, written):
    assert ReportWords(Language("es", decimal=","), names={"Pen 1.5"}).phrase(saved) == written


@pytest.mark.parametrize(
    ("settings", "herd", "verdict"),
    [
        (f'[[adjust]]\ncolumn = "Breed"\noptional = true\n{DOSE}', {}, "Validée"),
        ('[model]\nform = "power"', {"noise": 0.2}, "Échec"),
    ],
)
def test_a_whole_report_is_translated(tmp_path, settings, herd, verdict):
    spec = goats(tmp_path, settings, **herd)
    study = fit_and_verify(spec, Options())
    result = study.verification.systems["metric"]
    evidence = replace(study.evidence, advice=advise(spec, result, study.evidence.holdout, None))
    report = make_report(spec, study.saved, result, evidence, "a4", "fr")
    text = source_text(report)
    assert report.words.untranslated == set()
    assert verdict in text
    assert "Model-made" in text
    assert not re.search(r"\d\.\d", text)
