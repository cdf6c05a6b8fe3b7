"""Our own modules as text, a definition at a time, without the parts that tie them to the application."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import groupby
from textwrap import indent, wrap
from typing import Literal, NamedTuple, get_args, get_origin

from explorer.core.settings import Settings
from explorer.interop.scripts.literals import WIDEST, literal

TEMPLATES = "explorer.interop.scripts.templates"
OPTIONAL = {"pillow_heif": "HEIC pictures", "python_calamine": "Excel files", "dateutil": "dates other than 2024-01-31"}
"""These are imported where they are used, so that a script runs without them."""


class Origin(NamedTuple):
    module: str
    name: str = ""
    """Empty for the module itself."""
    alias: str = ""

    @property
    def is_ours(self) -> bool:
        return self.module.partition(".")[0] == "explorer"


_FOR_REWRITING = {
    "dataclass": Origin("dataclasses", "dataclass"),
    "suppress": Origin("contextlib", "suppress"),
    "Literal": Origin("typing", "Literal"),
}


def import_lines(origins: Sequence[Origin]) -> str:
    lines = []
    ordered = sorted(origins, key=lambda each: (bool(each.name), each.module.lower(), each.name))
    for (module, is_from), alike in groupby(ordered, lambda each: (each.module, bool(each.name))):
        names = [(each.name or module) + f" as {each.alias}" * bool(each.alias) for each in alike]
        start, listed = f"from {module} " * is_from + "import ", ", ".join(names)
        lines.append(start + (listed if len(start + listed) <= WIDEST else f"(\n{_filled(listed, '    ')}\n)"))
    return "\n".join(lines)


class Module:
    def __init__(self, name: str) -> None:
        self.name, self.is_template = name, name.startswith(TEMPLATES)
        source = _file_of(name).read_text(encoding="utf-8")
        self._imports = dict(_imports(ast.parse(source)))
        while change := self._next_change(source):
            source = _replaced(source, *change)
        tree = ast.parse(source)
        self.lines, self.docstring = source.split("\n"), ast.get_docstring(tree) or ""
        kinds = ast.FunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign
        self.excerpts = [
            Excerpt(self, node, after if _is_text(after) else node)
            for node, after in zip(tree.body, [*tree.body[1:], ast.Pass()], strict=True)
            if isinstance(node, kinds) or _is_call(node) or (isinstance(node, ast.If) and not _is_for_types(node))
        ]

    def origin_of(self, name: str) -> Origin | None:
        """None for a builtin."""
        if any(name in each.names for each in self.excerpts):
            return Origin(self.name, name)
        origin = self._imports.get(name) or _FOR_REWRITING.get(name)
        return module_named(origin.module).origin_of(origin.name) if origin and origin.is_ours else origin

    def for_(self, name: str) -> list[Excerpt]:
        """Its definition, and whatever the module does on being imported."""
        return [each for each in self.excerpts if name in each.names or _is_call(each.node)]

    def _next_change(self, source: str) -> tuple[ast.expr, str] | None:
        """Types lose what only pydantic reads, and names their module, since all end up in one file."""
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Subscript(ast.Name("Annotated"), ast.Tuple([kind, *_])):
                    return node, ast.unparse(kind)
                case ast.Name("FiniteFloat"):
                    return node, "float"
                case ast.Attribute(ast.Name(owner), name) if (origin := self._imports.get(owner)) and origin.is_ours:
                    if _file_of(module := f"{origin.module}.{origin.name}").is_file():
                        self._imports[name] = Origin(module, name)
                        return node, name
        return None


@cache
def module_named(name: str) -> Module:
    return Module(name)


@dataclass(frozen=True)
class Excerpt:
    module: Module
    node: ast.stmt
    last: ast.stmt
    """A constant's docstring, or else the node itself."""

    @property
    def names(self) -> list[str]:
        match self.node:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                return [name]
            case ast.Assign([target]) | ast.AnnAssign(target):
                return [each.id for each in ast.walk(target) if isinstance(each, ast.Name)]
        return []

    def text(self, attributes: Collection[str], given: Mapping[str, object]) -> str:
        """Of a class, only the methods and given settings that are among the `attributes`."""
        node, name = self.node, "".join(self.names[:1])
        if isinstance(node, ast.ClassDef) and not self.module.is_template:
            return self._class(node, attributes, given.get(name))
        if name in given and self.module.is_template:
            remark = self._source(self.last) if self.last is not node else ""
            return f"{name} = {literal(given[name], taken=len(name) + 3)}\n{remark}".rstrip()
        return self._source(node, self.last)

    def _class(self, node: ast.ClassDef, attributes: Collection[str], values: object) -> str:
        methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
        kept = [self._source(each) for each in methods if each.name in attributes or each.name.startswith("__")]
        kind = getattr(import_module(self.module.name), node.name)
        if issubclass(kind, Settings):
            owners = ("self", node.name.lower())
            names = [name for name in kind.names() if not values or any(f"{it}.{name}" in attributes for it in owners)]
            fields = [_field(values if isinstance(values, Settings) else kind(), name) for name in names]
            start = "\n".join([f"@dataclass\nclass {node.name}:", *fields])
        else:
            end = _first_line(methods[0]) - 1 if methods else node.end_lineno
            start = "\n".join(self.module.lines[_first_line(node) - 1 : end]).rstrip()
        if start.endswith(":"):
            return f"{start}\n" + ("\n\n".join(kept) or "    pass")
        return "\n\n".join([start, *kept])

    def _source(self, node: ast.stmt, last: ast.stmt | None = None) -> str:
        first = _first_line(node) - 1
        lines = self.module.lines[first : (last or node).end_lineno]
        origins = {self.module.origin_of(each.id) for each in ast.walk(node) if isinstance(each, ast.Name)}
        if optional := import_lines([each for each in origins if each and each.module in OPTIONAL]):
            if not isinstance(node, ast.FunctionDef):
                return "with suppress(ImportError):\n" + indent("\n".join([optional, *lines]), "    ")
            statement = node.body[_is_text(node.body[0])]
            lines.insert(_first_line(statement) - 1 - first, indent(optional, " " * statement.col_offset) + "\n")
        # The application puts off importing torch. A script imports it at the top.
        return re.sub(r"^ +import torch\b.*\n\n?", "", "\n".join(lines), flags=re.MULTILINE)


def _field(settings: Settings, name: str) -> str:
    field, value = type(settings).model_fields[name], getattr(settings, name)
    if get_origin(field.annotation) is Literal:
        kind = f"Literal[{', '.join(map(literal, get_args(field.annotation)))}]"
    else:
        kind = field.annotation.__name__ if isinstance(field.annotation, type) else "object"
    return f"{_filled(field.description or '', '    # ')}\n    {name}: {kind} = {literal(value)}"


def _filled(text: str, margin: str) -> str:
    return "\n".join(wrap(text, WIDEST, initial_indent=margin, subsequent_indent=margin))


def _file_of(module: str) -> Traversable:
    return files("explorer").joinpath(module.removeprefix("explorer.").replace(".", "/") + ".py")


def _imports(tree: ast.Module) -> Iterator[tuple[str, Origin]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for each in node.names:
                place = (node.module or "", each.name) if isinstance(node, ast.ImportFrom) else (each.name, "")
                yield each.asname or each.name, Origin(*place, each.asname or "")


def _replaced(source: str, node: ast.expr, text: str) -> str:
    lines = source.encode().splitlines(keepends=True)  # columns count bytes
    assert node.end_lineno
    before, after = lines[node.lineno - 1][: node.col_offset], lines[node.end_lineno - 1][node.end_col_offset :]
    lines[node.lineno - 1 : node.end_lineno] = [before, text.encode(), after]
    return b"".join(lines).decode()


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_call(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)


def _is_for_types(node: ast.If) -> bool:
    return ast.unparse(node.test) == "TYPE_CHECKING"
