"""The first screen: earlier work, and the ways to start a card or a programme."""

import tomllib
from contextlib import suppress
from datetime import datetime
from functools import cache

from flask import Blueprint, abort, current_app, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fieldcard.browser.routes.answers import run_job, take_upload
from fieldcard.browser.saving.history import Contents
from fieldcard.browser.saving.project import SPREADSHEETS, Project, list_projects, start_project
from fieldcard.bundled import CARDS, READY_CARDS, SPEC_NAME
from fieldcard.card_files import NamedFile
from fieldcard.errors import InputError

routes = Blueprint("starting", __name__)


@routes.app_template_global()
@cache
def list_ready_drawings() -> dict[str, NamedFile]:
    drawings = {}
    for name in READY_CARDS:
        settings = tomllib.loads((CARDS / name / SPEC_NAME).read_text(encoding="utf-8"))
        path = CARDS / name / settings["card"]["drawing"]
        drawings[name] = NamedFile(path.name, path.read_bytes())
    return drawings


@routes.app_template_global()
def find_title(project: Project) -> str:
    with suppress(InputError, OSError):
        return str(project.read_settings().get("title") or "Untitled")
    return project.name


@routes.get("/")
def show_start() -> str:
    root = current_app.config["ROOT"]
    changed = {each: datetime.fromtimestamp(each.path.stat().st_mtime) for each in list_projects(root)}
    return render_template("start.html", changed=changed, root=root)


@routes.get("/start/<any(spreadsheet, formula, programme):way>")
def show_way(way: str) -> str:
    return render_template(f"start-{way}.html")


@routes.post("/start/ready")
def start_ready() -> ResponseReturnValue:
    (like,) = _take_animals() or abort(400)
    return _start(like, run_job("starting.copy_ready_card", like), "products")


@routes.post("/start/spreadsheet")
def start_spreadsheet() -> ResponseReturnValue:
    like, sheet = next(iter(_take_animals()), ""), take_upload(SPREADSHEETS, "animals")
    return _start(like or "card", run_job("starting.start_from_spreadsheet", like, sheet), "columns")


@routes.post("/start/formula")
def start_formula() -> ResponseReturnValue:
    return _start("formula", run_job("starting.start_from_formula", request.form["formula"]), "animals")


@routes.post("/start/programme")
def start_programme() -> ResponseReturnValue:
    return _start("programme", run_job("starting.start_programme", _take_animals()), "products")


def _take_animals() -> list[str]:
    return [name for name in request.form.getlist("like") if name in READY_CARDS]


def _start(name: str, contents: Contents, step: str) -> ResponseReturnValue:
    project = start_project(current_app.config["ROOT"], name, contents)
    return {"go": url_for("editing.show_step", project=project.name, step=step)}
