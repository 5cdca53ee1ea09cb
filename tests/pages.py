"""Make single pages straight from a spec, without a whole build."""

from fieldcard.language.load import load_language
from fieldcard.render.assets import Assets
from fieldcard.render.pages.report.report import build_report
from fieldcard.workflows.pack.look import gather_look
from fieldcard.workflows.pack.plan import list_report_columns
from fieldcard.workflows.pack.printable import describe_languages


def assets_of(spec):
    return Assets.of(*gather_look(spec), spec.source.files)


def make_report(spec, saved, result, evidence, paper, code="en"):
    language = load_language(code, describe_languages(spec)) if code != "en" else None
    return build_report(saved, assets_of(spec), result, evidence, list_report_columns(spec), paper, language)
