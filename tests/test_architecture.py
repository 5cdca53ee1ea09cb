import ast
import subprocess
import sys

import pytest

from fieldcard.bundled import PACKAGE

ORDER = [
    "errors",
    "shell_quoting",
    "fingerprint",
    "file_fingerprints",
    "bundled",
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
    "api",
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


@pytest.mark.parametrize("module", ["fieldcard.rule.card", "fieldcard.aids.steps.steps", "fieldcard.api"])
def test_using_a_rule_needs_no_heavy_library(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"pandas", "scipy", "weasyprint", "pydantic"} & set(loaded)
