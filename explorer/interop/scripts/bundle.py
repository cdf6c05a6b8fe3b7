"""A script with a whole copy of each module of ours that it imports, so that it runs the application's own code."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import PurePosixPath

_PACKAGE = "helpers"
"""What the copy is called, so that it cannot be mistaken for an installed NN Explorer."""
_REQUIREMENTS = {"PIL": "pillow", "dateutil": "python-dateutil", "pydantic": "pydantic>=2.14"}


def bundle(script: str, name: str, remarks: Iterable[str] = ()) -> dict[str, bytes]:
    """The files that run the module `script` under the file name `name`: itself, its helpers and requirements.txt.

    `remarks` are added to its docstring.
    """
    modules = imported_by(script)
    ours = {module for module in modules if module.startswith("explorer.")}
    paths = {module: PurePosixPath(_PACKAGE, *module.split(".")[1:]) for module in sorted(ours)}
    # Our packages' own code declares tasks and layers, which no script needs.
    texts = {f"{folder}/__init__.py": "" for path in paths.values() for folder in path.parents[:-1]}
    texts[f"{_PACKAGE}/__init__.py"] = '"""Modules copied from NN Explorer, so that the script does as it did."""\n'
    texts |= {f"{path}.py": _renamed(_source(module)) for module, path in paths.items()}
    _, docstring, code = _renamed(_source(script)).split('"""', 2)
    texts[name] = '"""' + "\n\n".join([docstring.rstrip(), *remarks]) + '\n"""' + code
    libraries = {module.partition(".")[0] for module in modules - ours} - {"model", *sys.stdlib_module_names}
    requirements = sorted(_REQUIREMENTS.get(library, library.replace("_", "-")) for library in libraries)
    texts["requirements.txt"] = "\n".join(requirements) + "\n"
    return {file: text.encode() for file, text in texts.items()}


def imported_by(script: str) -> set[str]:
    """The modules that a module of ours imports, directly or through others of ours."""
    found: set[str] = set()
    waiting = [script]
    while waiting:
        new = set(_imports(waiting.pop())) - found
        found |= new
        waiting += [module for module in new if module.startswith("explorer.")]
    return found


def _imports(module: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(_source(module))):
        match node:
            case ast.Import(names):
                yield from (each.name for each in names)
            case ast.ImportFrom(str(origin), names) if origin.startswith("explorer") and _is_package(origin):
                yield from (f"{origin}.{each.name}" for each in names)
            case ast.ImportFrom(str(origin)):
                yield origin


def _is_package(module: str) -> bool:
    return files("explorer").joinpath(*module.split(".")[1:]).is_dir()


def _source(module: str) -> str:
    path = module.removeprefix("explorer.").replace(".", "/")
    return (files("explorer") / f"{path}.py").read_text(encoding="utf-8")


def _renamed(source: str) -> str:
    return re.sub(r"^( *from )explorer\b", rf"\1{_PACKAGE}", source, flags=re.MULTILINE)
