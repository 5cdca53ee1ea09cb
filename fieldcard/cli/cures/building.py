"""The terminal's cures for problems with specs, saved rules, translations and output folders."""

_TRANSLATE = "Run `fieldcard translate {card}%s --lang {lang}`, and finish the file."
_ELSEWHERE = "or choose another folder with -o."
CURES = {
    "data as spec": "Make one with: fieldcard new {file}",
    "no spec": "`fieldcard new DATA` writes a spec.",
    "no such units": "Make one with: fieldcard build --units {system}",
    "not verified": "Run `fieldcard verify`, or `fieldcard build`.",
    "changed spec": "Run `fieldcard build`.",
    "changed fit": "Run `fieldcard fit` again.",
    "stale folder": "Run `fieldcard build`.",
    "old chart": "Run `fieldcard build` for a new chart, with a new version code, and have that approved.",
    "report needs data": "`fieldcard verify` and `fieldcard build` print it.",
    "imposed with bleed": "Choose one of --impose and --bleed.",
    "unsuited page": "Leave out `--only {page}`.",
    "overfull page": "Shorten the text, or choose a larger --paper.",
    "aid not verified": "Run `fieldcard verify` again.",
    "killed worker": "Try --workers 1.",
    "untranslated pages": _TRANSLATE % "",
    "untranslated draft": _TRANSLATE % "" + " Or print with --draft.",
    "untranslated form": _TRANSLATE % " --form",
    "untranslated exports": _TRANSLATE % " --exports",
    "language left out": "To finish one, run `fieldcard translate {card} --exports --lang {lang}`.",
    "phone page too large": "Choose fewer languages with --lang.",
    "folder taken": f"Give this spec a `name` of its own, {_ELSEWHERE} "
    "To replace those cards, delete that folder first.",
    "folder of another rule": "Choose another folder with -o.",
    "folder not written": f"Free some space, {_ELSEWHERE}",
    "input in the way": f"Copy it elsewhere and name the copy in the spec, {_ELSEWHERE}",
    "file in the way": f"Move it, {_ELSEWHERE}",
}
