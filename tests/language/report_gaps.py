"""List what the report can say and has no translation for. Run `python -m tests.language.report_gaps`."""

import ast
import re

from fieldcard.aids.registry import AID_KINDS
from fieldcard.bundled import PACKAGE, TEMPLATES
from fieldcard.language.language import Language
from fieldcard.language.report_words import ReportWords
from fieldcard.rule.forms import FORMS

CODES = ("es", "fr", "pt")
SAVERS = ("Gate", "Tried", "Unsuitable", "Unfit", "leave_out")


def list_arguments(paths, functions):
    """Yield each call's name and its literal texts, with 1 for whatever is filled in."""
    for path in paths:
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(call, ast.Call) and (name := ast.unparse(call.func).split(".")[-1]) in functions:
                for each in call.args:
                    if isinstance(each, ast.JoinedStr):
                        yield (
                            name,
                            "".join(p.value if isinstance(p, ast.Constant) else "1" for p in each.values),
                        )
                    elif isinstance(each, ast.Constant) and isinstance(each.value, str):
                        yield name, each.value


def list_gaps(code):
    words = ReportWords(Language(code), names={"1"})
    for path in (TEMPLATES / "report.html", *TEMPLATES.glob("report/*.html")):
        for _, text in re.findall(r"""\b_\((["'])(.*?)\1\)""", path.read_text(encoding="utf-8")):
            words.text(text)
    for _, text in list_arguments(PACKAGE.glob("render/pages/report/*.py"), ["text"]):
        words.text(text)
    for name, text in list_arguments(PACKAGE.rglob("*.py"), SAVERS):
        # These four never reach a report as they stand.
        if re.search("[a-z]{2}", text) and text not in (
            "rule 1, 1",
            'there is no design "1"',
            "animals",
            "coverage",
        ):
            words.phrase(f"it {text}" if name == "Unfit" else text)
    for name in (*AID_KINDS, *FORMS):
        words.phrase(name)
    return sorted(words.untranslated)


if __name__ == "__main__":
    for code in CODES:
        for text in list_gaps(code):
            print(f"templates/locale/report/{code}.po lacks: {text}")
