"""Settle the columns of a herd that was measured by its girth alone."""

import pytest
from flask import Flask

from fieldcard.browser.jobs import starting
from fieldcard.browser.routes import answers, editing, results
from fieldcard.browser.saving.project import start_project
from fieldcard.card_files import NamedFile
from fieldcard.errors import InputError

POUNDS = 2.2046


def make_sheet(factor=1.0, more=""):
    rows = (f"G{g},{g},{factor * g**3 / 12500 * (0.95 + g % 3 / 20):.1f}\n" for g in range(50, 90))
    return NamedFile("animals.csv", f"Na.,HG,Uzito\n{''.join(rows)}{more}".encode())


def start(folder, sheet):
    return start_project(folder, "Goats", starting.start_from_spreadsheet("goats", sheet))


def choose(project, unit):
    project.write(starting.choose_columns(project, {"HG": ("like:Girth", "cm"), "Uzito": ("target", unit)}))


def show(project, panel):
    """Return a panel as the page is sent it, with no worker process."""
    app = Flask("fieldcard.browser.server")
    app.jinja_env.trim_blocks = True
    worker = type("Worker", (), {"run": lambda _, __, job, *given: getattr(starting, job[9:])(*given)})()
    app.config.update(ROOT=project.root, WORKERS={"screen": worker})
    for part in (answers, editing, results):
        app.register_blueprint(part.routes)
    return app.test_client().get(f"/p/{project.name}/panel/{panel}").json


@pytest.mark.parametrize(("factor", "wrong", "right"), [(1, "lb", "kg"), (POUNDS, "kg", "lb")])
def test_pounds_and_kilograms_are_told_apart_without_a_length(tmp_path, factor, wrong, right):
    project = start(tmp_path, make_sheet(factor))
    with pytest.raises(InputError, match="times what the formula gives"):
        choose(project, wrong)
    choose(project, right)
    assert project.read_settings()["target"]["data_unit"] == right


@pytest.mark.parametrize("factor", [0.7, 1.4])
def test_a_light_or_a_heavy_breed_is_taken(tmp_path, factor):
    choose(project := start(tmp_path, make_sheet(factor)), "kg")
    assert starting.show_cells(project, {})["used"] == 40


def test_a_new_spreadsheet_in_other_units_is_questioned(tmp_path):
    choose(project := start(tmp_path, make_sheet()), "kg")
    assert starting.show_columns(project, {})["refusals"] == []
    project.write(starting.replace_spreadsheet(project, make_sheet(POUNDS)))
    assert "2.2 times what the formula gives" in show(project, "columns")["html"]


def test_the_columns_can_be_taken_as_shown_and_a_repeated_row_is_named(tmp_path):
    html = show(start(tmp_path, make_sheet(more="G51,51,10.1\n")), "columns")["html"]
    assert "Use the columns as they are shown" in html and "repeated, tag and all, in row 42" in html


def test_a_bad_cell_clears_what_the_panel_said_before(tmp_path):
    choose(project := start(tmp_path, make_sheet(more="G1,7O,27\n")), "kg")
    answer = show(project, "cells")
    assert answer["html"].isspace() and "is not a number" in answer["problems"]
