"""A network as PyTorch source that needs only torch. Users' names reach it only as plain identifiers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from explorer.core.errors import UserError
from explorer.core.naming import free_name
from explorer.core.wording import shape_text
from explorer.graph.model import Port
from explorer.graph.names import is_repeat_call, module_paths
from explorer.graph.plan import Plan, Step
from explorer.interop.pytorch.classes import ModuleClass, Slot, Use, find_classes
from explorer.layers.analysis import Constructor, Expression
from explorer.layers.ends import BlockInput, Source

_WIDEST = 120


class Code(NamedTuple):
    """A network's generated source."""

    text: str
    lines: dict[str, list[int]]
    """The lines, counted from 0, that belong to each step, by its key."""
    layers: list[str]
    """The keys of the layers that it contains."""


class _Line(NamedTuple):
    text: str
    step: int | None = None
    """Its place among the steps of its class."""


def write_code(plan: Plan) -> Code:
    """The network's PyTorch source. Raises UserError if it cannot run."""
    plan.require_runnable()
    classes = find_classes(plan)
    steps = [step for kind in classes for use in kind.uses for step in use.steps]
    if broken := next((step for step in steps if step.problem), None):
        raise UserError(f"{broken.path}: {broken.problem and broken.problem.message}")
    written = {step.key for step in steps}
    if stray := next((step for step in steps if step.tied_to and step.tied_to not in written), None):
        owner = plan.by_key[str(stray.tied_to)].path
        raise UserError(f"{stray.path} uses the weights of {owner}, which leads to no output. Wire or delete {owner}.")

    used = {step.analysis.code.name for step in steps if step.analysis and isinstance(step.analysis.code, Constructor)}
    parts = [source for name, source in _parts().items() if name in used]
    body: list[tuple[str, list[str]]] = [(text, []) for source in parts for text in f"\n\n{source}".split("\n")]
    for kind in classes:
        for line in (_Line(""), _Line(""), *_class(kind, plan)):
            keys = [] if line.step is None else [use.steps[line.step].key for use in kind.uses]
            body += [(text, keys) for text in line.text.split("\n")]
    source = "\n".join(text for text, _ in body)
    imports = [*["import torch"] * ("torch." in source), f"from torch import {'Tensor, ' * bool(parts)}nn"]
    imports += ["from torch.nn import functional as F"] * bool(re.search(r"\bF\.", source))
    lines = defaultdict(list)
    for number, (_, keys) in enumerate(body, len(imports)):
        for key in keys:
            lines[key].append(number)
    return Code("\n".join([*imports, source, ""]), dict(lines), [step.key for step in steps if step.analysis])


@cache
def _parts() -> dict[str, str]:
    """The code of each file in runtime/parts, by its class. It is read as text, since importing it loads torch."""
    paths = sorted((files("explorer.runtime") / "parts").iterdir(), key=lambda path: path.name)
    texts = (path.read_text(encoding="utf-8") for path in paths if re.fullmatch(r"[a-z]\w*\.py", path.name))
    return {found[1]: found[0].rstrip() for text in texts if (found := re.search(r"(?ms)^class (\w+).*", text))}


def _ties(plan: Plan) -> Iterator[_Line]:
    paths = {key: re.sub(r"\.(\d+)", r"[\1]", path) for key, path in module_paths(plan).items()}
    for step in plan.in_use:
        if step.tied_to and not is_repeat_call(plan, step):
            for part in [""] if step.shares_all else [f".{name}" for name, _ in step.shared]:
                yield _Line(f"        self.{paths[step.key]}{part} = self.{paths[step.tied_to]}{part}")


def _class(kind: ModuleClass, plan: Plan) -> Iterator[_Line]:
    use = kind.uses[0]
    yield _Line(f"class {kind.name}(nn.Module):")
    if kind.name == "Network":
        yield _Line(f'    """{plan.parameters:,} parameters. Shapes leave out the batch."""\n')
    elif len({tuple(step.signal and step.signal.shape for step in each.steps) for each in kind.uses}) > 1:
        yield _Line('    """The shapes are those of its first use."""\n')
    members = [
        (index, member)
        for index, step in enumerate(use.steps)
        if not is_repeat_call(plan, step) and (member := _member(kind, step))
    ]
    if members:
        parameters = [
            each.name + ("" if each.default is ... else f"={_literal(each.default)}") for each in kind.arguments(use)
        ]
        yield _Line(_wrapped("def __init__(", ["self", *parameters], "):", indent=1))
        yield _Line("        super().__init__()")
        yield from (_Line(member, index) for index, member in members)
        yield from _ties(plan) if kind.name == "Network" else ()
        yield _Line("")
    yield from _Forward(use, plan).lines()


def _member(kind: ModuleClass, step: Step) -> str | None:
    use = kind.uses[0]
    name = use.names[step.key]

    def written(repeat: int) -> list[str]:
        slots = (slot for slot in use.passed if slot[:2] == (name, repeat))
        return list(filter(None, (_argument(kind, slot) for slot in slots)))

    if step.analysis and isinstance(step.analysis.code, Constructor):
        module = step.analysis.code.name
        return _wrapped(f"self.{name} = {'' if module in _parts() else 'nn.'}{module}(", written(0), ")")
    repeats = use.inner.get(step.key, [])
    if len(repeats) <= 1:
        return _wrapped(f"self.{name} = {repeats[0].kind.name}(", written(0), ")") if repeats else None
    calls = [f"{each.kind.name}({', '.join(written(repeat))})" for repeat, each in enumerate(repeats)]
    runs = [(call, len(list(same))) for call, same in groupby(calls)]
    parts = [call if count == 1 else f"*({call} for _ in range({count}))" for call, count in runs]
    if len(step.inputs) == 1:
        return _wrapped(f"self.{name} = nn.Sequential(", parts, ")")
    return _wrapped(f"self.{name} = nn.ModuleList([", parts, "])")


def _argument(kind: ModuleClass, slot: Slot) -> str | None:
    argument, parameter = kind.uses[0].passed[slot], kind.parameters.get(slot)
    if not parameter and all(use.passed[slot].value == use.passed[slot].default for use in kind.uses):
        return None
    value = parameter or _literal(argument.value)
    return value if argument.positional else f"{argument.name}={value}"


def _literal(value: object) -> str:
    return repr(value).replace("'", '"')


def _wrapped(start: str, parts: Sequence[str], end: str, indent: int = 2) -> str:
    margin = "    " * indent
    if len(line := f"{margin}{start}{', '.join(parts)}{end}") <= _WIDEST:
        return line
    if len(together := f"{margin}    {', '.join(parts)}") <= _WIDEST:
        return "\n".join([margin + start, together, margin + end])
    return "\n".join([margin + start, *(f"{margin}    {part}," for part in parts), margin + end])


class _Forward:
    """Names values as a person does: x along the main path, and another name only while x is still needed."""

    def __init__(self, use: Use, plan: Plan) -> None:
        self._use = use
        self._readers = Counter(port for step in use.steps for port in step.node.inputs)
        self._variables: dict[Port | None, str] = {}
        self._exits = plan.outputs if use.kind.name == "Network" else use.exits

    def lines(self) -> Iterator[_Line]:
        steps = self._use.steps
        entries = [step for step in steps if isinstance(step.node.layer, Source)]
        arguments = self._assign([Port(step.node.id) for step in entries], "x2")
        yield _Line(f"    def forward({', '.join(['self', *arguments])}):")
        for step, name in zip(entries, arguments, strict=True):
            if not isinstance(step.node.layer, BlockInput):
                yield _Line(f"        # {name}: {_shapes(step)}{_meaning(step)}", steps.index(step))
        statements = [
            (index, self._statement(step)) for index, step in enumerate(steps) if step.outputs and step not in entries
        ]
        width = min(56, max((len(text.split("\n")[-1]) for _, text in statements), default=0))
        for index, text in statements:
            *loop, last = text.split("\n")
            lines = (*loop, f"{last:{width}}  # {_shapes(steps[index])}")
            yield _Line("\n".join(f"        {line}" for line in lines), index)
        results = ", ".join(self._variables[step.node.inputs[0]] for step in self._exits)
        yield _Line(f"        return {results}", steps.index(self._exits[0]))

    def _statement(self, step: Step) -> str:
        inputs = [self._variables[port] for port in step.node.inputs] or ["x"]  # which tells the batch's size
        self._readers.subtract(step.node.inputs)
        freed = next((self._variables[port] for port in step.node.inputs if not self._readers[port]), "branch1")
        outputs = ", ".join(self._assign([Port(step.node.id, slot) for slot in range(len(step.outputs))], freed))
        module, given = f"self.{self._use.names[step.key]}", ", ".join(inputs)
        if step.analysis and isinstance(step.analysis.code, Expression):
            return f"{outputs} = {step.analysis.code.on(*inputs)}"
        if step.analysis and isinstance(step.analysis.code, Constructor) and step.analysis.code.call:
            return f"{outputs} = {step.analysis.code.call.on(*inputs, layer=module)}"
        if len(step.repeats) > 1 and len(inputs) > 1:
            start = f"{outputs} = {given}\n" * (outputs != given)
            return f"{start}for block in {module}:\n    {outputs} = block({outputs})"
        return f"{outputs} = {module}({given})"

    def _assign(self, ports: Sequence[Port], wanted: str) -> list[str]:
        """Names values that come into being together."""
        self._variables = {port: name for port, name in self._variables.items() if self._readers[port] > 0}
        for port in ports:
            taken = self._variables.values()
            self._variables[port] = "x" if "x" not in taken else free_name(wanted, taken)
        return [self._variables[port] for port in ports]


def _shapes(step: Step) -> str:
    return ", ".join(shape_text(signal.shape) for signal in step.outputs if signal).replace("×", "x")


def _meaning(entry: Step) -> str:
    vocabulary = entry.signal and entry.signal.vocabulary
    return f" characters, numbered from 0 to {vocabulary - 1}" if vocabulary else ""
