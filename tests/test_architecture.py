import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter

import pytest

from fieldcard.bundled import PACKAGE
from fieldcard.cli import COMMANDS, cli
from fieldcard.cli.cures import CURES

ORDER = [
    "errors",
    "shell_quoting",
    "fingerprint",
    "file_fingerprints",
    "bundled",
    "card_files",
    "rule",
    "spec",
    "dataset",
    "language",
    "fit",
    "aids",
    "verify",
    "render",
    "exports",
    "workflows",
    "output",
    "api",
    "browser",
    "cli",
    "__main__",
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_follow_the_stage_order():
    backward = [
        (path.relative_to(PACKAGE).as_posix(), name)
        for path in PACKAGE.rglob("*.py")
        for name in imports(path)
        if name.startswith("fieldcard.")
        and ORDER.index(name.split(".")[1])
        > ORDER.index(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))
    ]
    assert backward == []


def list_modules():
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for path in PACKAGE.rglob("*.py")
    }
    return {name.removesuffix(".__init__"): path for name, path in paths.items()}


def test_no_imports_go_round_in_a_circle():
    modules = list_modules()
    graph = {
        name: {each if each in modules else each.rpartition(".")[0] for each in imports(path)}
        & modules.keys() - {name}
        for name, path in modules.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(modules)


def test_pages_and_exports_are_made_from_a_card_and_never_from_a_spec():
    paths = [*(PACKAGE / "render").rglob("*.py"), *(PACKAGE / "exports").rglob("*.py")]
    assert [
        path.name for path in paths if any(name.startswith("fieldcard.spec") for name in imports(path))
    ] == []


def test_only_the_command_line_names_a_flag():
    flags = {flag for name in COMMANDS for each in cli.get_command(None, name).params for flag in each.opts}
    named = re.compile(rf"(?<![\w-])(?:{'|'.join(flag for flag in flags if flag[0] == '-')})(?![\w:-])")
    others = (path for path in PACKAGE.rglob("*.py") if PACKAGE / "cli" not in path.parents)
    assert len(flags) > 30
    assert [
        (path.name, flag) for path in others for flag in named.findall(path.read_text(encoding="utf-8"))
    ] == []


def test_every_cure_of_the_command_line_is_for_a_kind_of_problem():
    source = "".join(
        path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py") if "cures" not in path.parts
    )
    assert [kind for kind in CURES if f'"{kind}"' not in source and not kind.startswith("untranslated")] == []


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py"))
    names = Counter(
        node.name.lstrip("_") for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("module", ["fieldcard.rule.card", "fieldcard.aids.steps.steps", "fieldcard.api"])
def test_using_a_rule_needs_no_heavy_library(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"pandas", "scipy", "weasyprint"} & set(loaded)
