"""Give what the core makes of a project: the panels beside the forms, downloads, checks and releases."""

from io import BytesIO

from flask import Blueprint, abort, g, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from fieldcard.browser.routes.answers import run_job, take_upload
from fieldcard.browser.saving.project import SPREADSHEETS

routes = Blueprint("results", __name__, url_prefix="/p/<project>")
_PANEL_JOBS = {
    "verdict": "cards.show_verdict",
    "chart": "cards.show_chart",
    "kit": "cards.show_kit",
    "pages": "printing.show_pages",
    "columns": "starting.show_columns",
    "cells": "starting.show_cells",
    "texts": "translating.show_texts",
    "progress": "translating.show_progress",
    "changes": "releasing.show_changes",
}
_DOWNLOAD_JOBS = {"translation": "translating.export_sheet", "release": "releasing.pack_release"}


@routes.get("/panel/<name>")
def show_panel(name: str) -> ResponseReturnValue:
    revision = g.project.revision
    shown = run_job(_PANEL_JOBS.get(name) or abort(404), g.project, request.args.to_dict())
    return _answer(name, shown) | {"revision": revision}


@routes.post("/check-animals")
def check_animals() -> ResponseReturnValue:
    sheet = take_upload(SPREADSHEETS, "new animals")
    return _answer("check", run_job("checking.check_animals", g.project, sheet, request.form.to_dict()))


@routes.post("/download")
def download() -> ResponseReturnValue:
    job = _DOWNLOAD_JOBS.get(request.form["what"], "printing.make_download")
    return _send(*run_job(job, g.project, request.form.to_dict(), worker="files"))


@routes.post("/download-verdict")
def download_verdict() -> ResponseReturnValue:
    sheet = take_upload(SPREADSHEETS, "new animals")
    return _send(*run_job("checking.make_verdict_pdf", g.project, sheet, request.form.to_dict()))


@routes.post("/issue")
def release() -> ResponseReturnValue:
    name = run_job("releasing.release", g.project, request.form["revision"], worker="files")
    return {"go": url_for("editing.show_step", step="release", item=name)}


def _send(name: str, content: bytes) -> ResponseReturnValue:
    return send_file(BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name)


def _answer(panel: str, shown: dict[str, object]) -> dict[str, object]:
    """A job that found problems, and has nothing else to show, leaves the panel's last content in place."""
    html = render_template(f"panels/{panel}.html", **shown) + "\n" if shown.keys() - {"problems"} else None
    return {"html": html, "problems": render_template("problems.html", problems=shown.get("problems", ()))}
