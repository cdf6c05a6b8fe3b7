"""Turns a template into source that runs without NN Explorer, by copying out just the definitions that it uses.

So an exported script frames a picture or reads a table with the very code that the application does.
"""

import ast
import re
import symtable
import sys
from collections.abc import Iterable, Iterator, Mapping
from graphlib import TopologicalSorter
from itertools import groupby
from typing import NamedTuple

from explorer.core.settings import Settings
from explorer.interop.scripts.excerpts import OPTIONAL, TEMPLATES, Excerpt, Origin, import_lines, module_named

_BESIDE = ("helpers", "model")
_DISTRIBUTIONS = {"PIL": "pillow", "dateutil": "python-dateutil"}
_HELPERS = '"""Copied from NN Explorer, so that the script does as it did."""\n\nfrom __future__ import annotations'


class _Piece(NamedTuple):
    text: str
    needs: list[Origin]


def link(template: str, name: str, given: Mapping[str, object], remarks: Iterable[str] = ()) -> dict[str, bytes]:
    """The script, its helpers and its requirements, by their files' names.

    `given` replaces the values of constants, and the defaults of classes of settings. `remarks` end the docstring.
    """
    root = module_named(f"{TEMPLATES}.{template}")
    pieces = _gathered(root.excerpts, given)
    names = [name for excerpt in pieces for name in excerpt.names]
    assert len(names) == len(set(names)), f"{template} needs two things of one name: {sorted(names)}"

    settings = {name for name, value in given.items() if isinstance(value, Settings)}
    in_script = {each.module for each in pieces if each.module.is_template or settings.intersection(each.names)}
    script = {each: piece for each, piece in pieces.items() if each.module in in_script}
    helpers = {each: piece for each, piece in pieces.items() if each.module not in in_script}
    docstring = "\n\n".join([root.docstring, *remarks])
    texts = {name: _file(f'"""{docstring}\n"""', script)} | (
        {"helpers.py": _file(_HELPERS, helpers)} if helpers else {}
    )
    texts["requirements.txt"] = "".join(sorted(_requirements("".join(texts.values()))))
    return {file: text.encode() for file, text in texts.items()}


def _requirements(source: str) -> Iterator[str]:
    imported = set(re.findall(r"^ *(?:import|from(?= \S+ import )) (\w+)", source, re.MULTILINE))
    for package in imported - {*_BESIDE, *sys.stdlib_module_names}:
        purpose = f"  # only for {OPTIONAL[package]}" if package in OPTIONAL else ""
        yield f"{_DISTRIBUTIONS.get(package, package.replace('_', '-'))}{purpose}\n"


def _gathered(roots: list[Excerpt], given: Mapping[str, object]) -> dict[Excerpt, _Piece]:
    """Each after what it needs. A method is kept if anything kept names it, so this goes on until no more are."""
    attributes: set[str] = set()
    while True:
        pieces: dict[Excerpt, _Piece] = {}
        waiting = list(roots)
        while waiting:
            if (excerpt := waiting.pop()) not in pieces:
                text = excerpt.text(attributes, given)
                needs = [origin for name in sorted(_globals(text)) if (origin := excerpt.module.origin_of(name))]
                pieces[excerpt] = _Piece(text, needs)
                waiting += [
                    each for need in needs if need.is_ours for each in module_named(need.module).for_(need.name)
                ]
        nodes = (node for piece in pieces.values() for node in ast.walk(ast.parse(piece.text)))
        uses = [ast.unparse(node).split(".") for node in nodes if isinstance(node, ast.Attribute)]
        named = {".".join(use[-parts:]) for use in uses for parts in (1, 2)}  # such as clip and recipe.clip
        if named <= attributes:
            return _in_order(pieces)
        attributes |= named


def _in_order(pieces: dict[Excerpt, _Piece]) -> dict[Excerpt, _Piece]:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for excerpt, piece in pieces.items():
        own = excerpt.module.name
        sorter.add(own, *(need.module for need in piece.needs if need.is_ours and need.module != own))
    # What a reader may want to change comes first.
    order = sorted(sorter.static_order(), key=lambda name: (name.startswith(TEMPLATES), not name.endswith(".given")))
    return dict(sorted(pieces.items(), key=lambda pair: (order.index(pair[0].module.name), pair[0].node.lineno)))


def _globals(text: str) -> set[str]:
    def within(scope: symtable.SymbolTable) -> Iterator[str]:
        yield from (each.get_name() for each in scope.get_symbols() if each.is_global() and each.is_referenced())
        for inner in scope.get_children():
            yield from within(inner)

    return set(within(symtable.symtable(text, "excerpt", "exec")))


def _file(opening: str, pieces: Mapping[Excerpt, _Piece]) -> str:
    defined = {name for excerpt in pieces for name in excerpt.names}
    needs = {
        need._replace(module="helpers") if need.is_ours else need
        for piece in pieces.values()
        for need in piece.needs
        if not (need.is_ours and need.name in defined) and need.module not in OPTIONAL
    }

    def group(need: Origin) -> int:
        return 0 if need.module.partition(".")[0] in sys.stdlib_module_names else 2 if need.module in _BESIDE else 1

    imports = (import_lines(list(alike)) for _, alike in groupby(sorted(needs, key=group), group))
    body = "".join(
        f"\n{piece.text}\n" if isinstance(excerpt.node, ast.Assign | ast.AnnAssign) else f"\n\n{piece.text}\n\n\n"
        for excerpt, piece in pieces.items()
    )
    return re.sub(r"\n{4,}", "\n\n\n", "\n\n".join([opening, *imports]) + "\n" + body).rstrip() + "\n"
