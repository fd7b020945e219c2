"""Each folder of the package imports only from the rows below its own."""

import ast
from pathlib import Path

import finsig

LAYERS = [
    ["__main__"],
    ["cli", "api", "contracts"],
    ["following", "promoting", "orchestration"],
    ["report", "fetch", "demo"],
    ["pipeline", "tables"],
    ["filings", "calls"],
    ["engine"],
    ["checks"],
    ["lake", "neural"],
    ["config"],
    ["text", "webhook"],
    ["errors", "progress", "__version__"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
ROOT = Path(finsig.__file__).parent


def imported(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("finsig"):
            yield from (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)


def test_no_folder_imports_from_its_own_row_or_from_one_above():
    edges = {
        (file.relative_to(ROOT).parts[0].removesuffix(".py"), target)
        for file in ROOT.rglob("*.py")
        if file != ROOT / "__init__.py"
        for target in imported(file)
    }
    upward = {(source, target) for source, target in edges if source != target and DEPTH[source] >= DEPTH[target]}
    assert upward == {("tables", "pipeline")}  # The view of problems is computed from the stages.
