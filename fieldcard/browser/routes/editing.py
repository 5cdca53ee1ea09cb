"""Show each step's form, and save what is changed in it."""

import json
import re
from typing import Any

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fieldcard.browser import steps
from fieldcard.browser.forms import FormField, group_fields, list_changes
from fieldcard.browser.routes.answers import run_job, save, take_upload
from fieldcard.browser.saving.project import PICTURES, READING, SPREADSHEETS, Direction
from fieldcard.browser.saving.settings_text import find_setting
from fieldcard.errors import InputError

routes = Blueprint("editing", __name__, url_prefix="/p/<project>")


def _list_steps() -> dict[str, str]:
    return steps.PROGRAMME_STEPS if g.project.is_programme else steps.CARD_STEPS


def _describe_step(step: str, item: str) -> dict[str, Any]:
    """`item` numbers a product, or a species and one of its doses, as in "2-0". Or it names a language."""
    revision, settings, is_programme = g.project.revision, g.project.read_settings(), g.project.is_programme
    if step not in _list_steps() and (is_programme or step != "columns"):
        abort(404)
    index, dose = (*map(int, re.findall(r"\d+", item) or [0]), None)[:2]
    table = "species" if step == "species" else "product" if is_programme else "dose"
    listed = steps.list_tables(settings, table)
    index = max(0, min(index or 0, len(listed) - (step == "species")))
    if is_programme:
        dose = dose if dose in range(len(steps.list_tables(settings, "species", index, "dose"))) else None
        fields = steps.list_programme_fields(settings, step, index, dose)
    else:
        fields = steps.list_card_fields(settings, step, index)
    look = () if is_programme else ("card",)
    return {
        **{"step": step, "item": item, "index": index, "dose": dose, "table": table, "listed": listed},
        **{"revision": revision, "settings": settings, "fields": fields, "look": look},
    }


@routes.get("/")
def show_project() -> ResponseReturnValue:
    return redirect(url_for(".show_step", step=next(iter(_list_steps()))))


@routes.get("/<step>")
@routes.get("/<step>/<item>")
def show_step(step: str, item: str = "") -> ResponseReturnValue:
    shown = _describe_step(step, item)
    if item.isdecimal() and int(item) > shown["index"]:
        # Its form is sent to this address, which would name another product once the first save added one.
        return redirect(url_for(".show_step", step=step, item=shown["index"]))
    logo = find_setting(shown["settings"], (*shown["look"], "logo"))
    if step == "look" and isinstance(logo, str) and logo.lower().endswith(PICTURES):
        shown |= {"logo_name": logo, "logo": g.project.read(logo)}
    settings, fields, listed = shown["settings"], shown["fields"], shown["listed"]
    if shown["table"] == "dose" and listed and shown["index"] == len(listed):
        # A new product's form starts with the last one's approver, who is saved with its first entry.
        shown["settings"] = settings | {"dose": [*listed, {"approved_by": listed[-1].get("approved_by")}]}
    (languages,) = steps.list_language_fields(settings, *shown["look"])
    shown |= {"groups": group_fields(fields), "languages": languages.show(settings)}
    return render_template(f"steps/{step}.html", steps=_list_steps(), **shown)


@routes.post("/<step>")
@routes.post("/<step>/<item>")
def save_step(step: str, item: str = "") -> ResponseReturnValue:
    g.project.check_revision(request.form["revision"])
    shown = _describe_step(step, item)
    settings: dict[str, Any] = shown["settings"]
    fields: list[FormField] = shown["fields"]
    changed = list(list_changes(fields, settings, request.form.to_dict(flat=False)))
    changes = {field.path: value for field, value in changed}
    if (path := ("product", shown["index"], "name")) in changes:  # a product that is renamed keeps its doses
        if (changes[path] or "") in (each.get("name") for each in shown["listed"]):
            # A dose names its product, so the two products' doses could never be told apart again.
            raise InputError.of("same name", "Another product has this name.", "Give this one its own.")
        uses = [(*dose, "product") for dose in steps.list_uses(settings, shown["index"])]
        changes |= dict.fromkeys([path, *uses], changes[path] or "")
    label = f"the change to “{changed[0][0].label}”" if changed else ""
    return save(g.project.with_changes(changes.items()) if changes else {}, label)


@routes.post("/change")
def apply_changes() -> ResponseReturnValue:
    """Make the changes that a button holds, such as a problem's cure."""
    changes = [(tuple(path), value) for path, value in json.loads(request.form["changes"])]
    return save(g.project.with_changes(changes), request.form["label"], request.form.get("go", "."))


@routes.post("/history/<any(undo, redo):direction>")
def take_step(direction: Direction) -> ResponseReturnValue:
    step = g.project.find_step(direction)
    g.project.take_step(direction, request.form["revision"])
    return {"go": ".", "done": step and f"{'Undid' if direction == 'undo' else 'Redid'} {step.label}"}


@routes.post("/logo")
def add_logo() -> ResponseReturnValue:
    logo = take_upload(PICTURES, "logo")
    path = ("logo",) if g.project.is_programme else ("card", "logo")
    return save({logo.name: logo.content, **g.project.with_changes([(path, logo.name)])}, "the new logo", ".")


@routes.post("/language")
def add_language() -> ResponseReturnValue:
    (field,) = (shown := _describe_step("languages", ""))["fields"]
    code = request.form["code"] if request.form["code"] in steps.LANGUAGE_NAMES else abort(400)
    codes = list(dict.fromkeys([*field.show(shown["settings"]), code]))
    following = url_for(".show_step", step="languages", item=code)
    return save(g.project.with_changes([(field.path, codes)]), "the new language", following)


@routes.post("/spreadsheet")
def add_spreadsheet() -> ResponseReturnValue:
    contents = run_job("starting.replace_spreadsheet", g.project, take_upload(SPREADSHEETS, "animals"))
    return save(contents, "the new spreadsheet", url_for(".show_step", step="columns"))


@routes.post("/choose-reading")
def choose_reading() -> ResponseReturnValue:
    answers = {key: request.form[key] for key in READING if key in request.form}
    return save(run_job("starting.choose_reading", g.project, answers), "the choice of how to read it", ".")


@routes.post("/choose-columns")
def choose_columns() -> ResponseReturnValue:
    form = request.form
    chosen = dict(
        zip(form.getlist("header"), zip(form.getlist("role"), form.getlist("unit"), strict=True), strict=True)
    )
    return save(run_job("starting.choose_columns", g.project, chosen), "the choice of columns")


@routes.post("/translation/<code>")
def save_translation(code: str) -> ResponseReturnValue:
    form = request.form
    if "file" in request.files:
        contents = run_job(
            "translating.import_sheet", g.project, code, take_upload((".xlsx",), "translation")
        )
        return save(contents, "the translator’s spreadsheet", ".")
    if "reviewer" in form:
        return save(
            run_job("translating.record_review", g.project, code, form["reviewer"]), "the review", "."
        )
    typed = {name.removeprefix("text:"): form.getlist(name) for name in form if name.startswith("text:")}
    contents = run_job("translating.save_texts", g.project, code, typed, form.getlist("accepted"))
    return save(contents, "the change to the translation")
