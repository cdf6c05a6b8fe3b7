import ast

import pytest

from explorer.interop.scripts.bundle import bundle, imported_by
from explorer.training.registry import TASKS, task_spec

SCRIPTS = [script for spec in map(task_spec, TASKS) for script in (spec.predict_script, spec.train_script) if script]
APPLICATION = ("explorer.app", "explorer.cli", "explorer.widgets", "explorer.tools", "explorer.project")


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_brings_neither_qt_nor_projects_nor_graphs(script):
    unwanted = ("PySide6", "pyqtgraph", *APPLICATION, "explorer.graph", "explorer.layers", "explorer.data.dataset")
    assert [module for module in imported_by(script) if module.startswith(unwanted)] == []


@pytest.mark.parametrize("script", SCRIPTS)
def test_the_copies_never_import_the_application_and_parse_as_python_3_12(script):
    sources = [source for name, source in bundle(script, "main.py").items() if name.endswith(".py")]
    nodes = [node for source in sources for node in ast.walk(ast.parse(source, feature_version=(3, 12)))]
    imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    assert [line for line in imports if "explorer" in line] == []


@pytest.mark.parametrize(
    ("script", "own"),
    [
        ("classification.predict_script", {"pillow", "pillow-heif"}),
        ("classification.train_script", {"pillow"}),
        ("forecasting.predict_script", {"chardet", "python-calamine", "python-dateutil"}),
        ("forecasting.train_script", set()),
        ("language.predict_script", set()),
    ],
)
def test_a_script_requires_just_the_libraries_that_it_uses(script, own):
    lines = bundle(f"explorer.tasks.{script}", "main.py")["requirements.txt"].decode().split()
    assert {line.partition(">")[0] for line in lines} == {"numpy", "pydantic", "safetensors", "torch", *own}
