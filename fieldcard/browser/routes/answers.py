"""What every address shares: finding the project, running a job, and answering the page's script."""

from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from mimetypes import guess_type
from pathlib import PurePath
from typing import Any

from flask import Blueprint, abort, current_app, g, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from fieldcard.browser import steps
from fieldcard.browser.messages import reword, show_problem
from fieldcard.browser.saving.history import Contents
from fieldcard.browser.saving.project import PICTURES, SPREADSHEETS, Project, list_projects
from fieldcard.browser.saving.settings_text import find_setting
from fieldcard.card_files import MOST_BYTES, NamedFile
from fieldcard.errors import FieldcardError, InputError, Problem, SettingPath

routes = Blueprint("answers", __name__)
routes.add_app_template_filter(reword)
_STEP_OF_TABLE = {"dose": "products", "product": "products", "species": "species", "card": "look"}
_REFUSALS = {
    404: "There is no such page. Its card may have been moved or deleted.",
    413: f"That file is over the limit of {MOST_BYTES // 10**6} MB.",
    500: "Something went wrong inside Fieldcard. Your saved work is safe.",
}


@routes.app_context_processor
def list_constants() -> dict[str, object]:
    uploads = {"pictures": PICTURES, "spreadsheets": SPREADSHEETS, "most_bytes": MOST_BYTES}
    causes = {"too-large": _REFUSALS[413], "saved-again": "That file has changed. Choose it again."}
    problems = {name: Problem("refused", cause) for name, cause in causes.items()}
    return {"known": steps, "upload_problems": problems, **uploads}


@routes.app_template_test()
def is_set(path: SettingPath, settings: dict[str, Any]) -> bool:
    return find_setting(settings, path) is not None


@routes.app_url_value_preprocessor
def take_project_name(_: str | None, values: dict[str, Any] | None) -> None:
    g.name = (values or {}).pop("project", None)


@routes.before_app_request
def find_project() -> None:
    found = (each for each in list_projects(current_app.config["ROOT"]) if each.name == g.name)
    g.project = g.name and (next(found, None) or abort(404))


@routes.app_url_defaults
def add_project_name(endpoint: str, values: dict[str, Any]) -> None:
    if current_app.url_map.is_endpoint_expecting(endpoint, "project"):
        values.setdefault("project", g.get("name"))


def run_job(job: str, *arguments: object, worker: str = "screen") -> Any:
    asker = request.headers.get("X-Asker", "")
    return current_app.config["WORKERS"][worker].run(asker, job, *arguments)


def take_upload(endings: tuple[str, ...], stem: str) -> NamedFile:
    """Return the uploaded file under a name of ours. Its own name gives only an ending from our list."""
    upload = request.files["file"]
    if (ending := PurePath(upload.filename or "").suffix.lower()) not in endings:
        cause = f"The file must end in {', '.join(endings[:-1])}{' or ' * (len(endings) > 1)}{endings[-1]}."
        raise InputError.of("wrong upload", cause, "Choose another file.")
    return NamedFile(stem + ending, upload.read())


def save(contents: Contents, label: str, go: str = "", **more: object) -> ResponseReturnValue:
    """Save files as one step that can be undone. The script then loads the page `go`, if there is one."""
    revision = g.project.save(contents, request.form["revision"], label, request.form.get("edit", ""))
    return describe_state(g.project) | {"revision": revision, "go": go, **more}


@routes.app_template_global()
def describe_state(project: Project) -> dict[str, object]:
    undo, redo = project.find_step("undo"), project.find_step("redo")
    return {"undo": undo and undo.label, "redo": redo and redo.label}


@routes.app_template_global()
def show_problems(problems: Iterable[Problem]) -> list[Any]:
    settings: dict[str, Any] = {}
    with suppress(InputError):
        settings = g.project.read_settings() if g.get("project") else {}
    return [show_problem(problem, settings) for problem in problems if problem.kind != "column list"]


@routes.app_template_global()
def link_setting(path: SettingPath) -> str:
    """Return the address of the form that holds a setting."""
    if not (path and g.get("project")) or str(path[0]).startswith("text-"):
        return ""
    own = "look" if g.project.is_programme or path == ("title",) else "animals"
    own = "species" if path[0] in ("approved_by", "rounds", "wastage") else own
    step = "languages" if "languages" in path else _STEP_OF_TABLE.get(str(path[0]), own)
    numbers = [key for key in path[1:4:2] if isinstance(key, int) and step in ("products", "species")]
    if path[0] == "data" or path[-1] in ("column", "data_unit"):
        step = "columns"
    item = "-".join(map(str, numbers)) or None
    return url_for("editing.show_step", step=step, item=item, _anchor=".".join(map(str, path)))


@routes.app_template_filter()
def as_picture(content: bytes, name: str = "page.png") -> str:
    """A picture is only ever given inside an <img>, where no script that it holds can run."""
    return f"data:{guess_type(name)[0]};base64,{b64encode(content).decode()}"


@routes.app_template_filter()
def name_release(name: str) -> str:
    """Write "2027-01-04-2" as "4 Jan 2027 (2)"."""
    day = date.fromisoformat(name[:10])
    return f"{day.day} {day:%b %Y}" + f" ({name[11:]})" * bool(name[11:])


@routes.app_errorhandler(FieldcardError)
@routes.app_errorhandler(OSError)
@routes.app_errorhandler(HTTPException)
def refuse(error: Exception) -> ResponseReturnValue:
    if isinstance(error, FieldcardError):
        problems = error.problems
        status = 409 if problems[0].kind == "changed elsewhere" else 422
    elif isinstance(error, HTTPException):
        status = error.code or 500
        problems = [Problem("refused", _REFUSALS.get(status, "The page cannot do that."))]
    else:
        cause = f"A file could not be used: {getattr(error, 'strerror', error)}."
        status, problems = 500, [Problem("refused", cause, "Close it if it is open, and check the disk.")]
    if "X-Asker" not in request.headers:
        return render_template("refused.html", problems=problems), status
    return {"problems": render_template("problems.html", problems=problems)}, status


@routes.get("/status")
@routes.get("/p/<project>/status")
def tell_status() -> ResponseReturnValue:
    busy = (worker.progress for worker in current_app.config["WORKERS"].values())
    return {"revision": g.project and g.project.revision, "progress": next(filter(None, busy), None)}


@routes.post("/stop")
def stop_work() -> ResponseReturnValue:
    for worker in current_app.config["WORKERS"].values():
        worker.stop()
    return {}
