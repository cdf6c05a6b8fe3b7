"""Values as Python source. A user's text reaches it only through repr, so it stays text."""

from dataclasses import fields, is_dataclass
from functools import partial
from typing import Any

from explorer.core.settings import Settings

WIDEST = 120


def literal(value: Any, margin: str = "", taken: int = 0) -> str:
    """`taken` is how much of the first line is already used."""
    if not (call := _as_call(value)):
        text = repr(value)
        return f'"{text[1:-1]}"' if text.startswith("'") and '"' not in text else text
    start, arguments, end = call
    inner = margin + "    "
    parts = [name + literal(each, inner, len(inner + name)) for name, each in arguments]
    line = start + ", ".join(parts) + "," * (start == "(" and len(parts) == 1) + end
    if taken + len(line) < WIDEST and "\n" not in line:
        return line
    rows = [inner + parts[0] + ","]
    for part, (name, each) in zip(parts[1:], arguments[1:], strict=True):
        if not name and not _as_call(each) and len(rows[-1] + part) + 2 <= WIDEST:
            rows[-1] += f" {part},"
        else:
            rows.append(f"{inner}{part},")
    return "\n".join([start, *rows, margin + end])


def _as_call(value: Any) -> tuple[str, list[tuple[str, Any]], str] | None:
    def named(values: dict[str, Any]) -> list[tuple[str, Any]]:
        return [(f"{name}=", each) for name, each in values.items()]

    start = f"{type(value).__name__}("
    if isinstance(value, partial):
        return f"partial(torch.optim.{value.func.__name__}, ", named(value.keywords), ")"
    if isinstance(value, Settings):
        return start, named(value.model_dump(exclude_defaults=True)), ")"
    if is_dataclass(value):
        held = {each.name: getattr(value, each.name) for each in fields(value)}
        return (
            start,
            named({each.name: held[each.name] for each in fields(value) if held[each.name] != each.default}),
            ")",
        )
    if hasattr(value, "_asdict"):
        return start, named({name: each for name, each in value._asdict().items() if each is not None}), ")"
    if type(value).__name__ == "Tensor":
        return "torch.tensor(", [("", value.tolist())], ")"
    if isinstance(value, list | tuple):
        start, end = ("[", "]") if isinstance(value, list) else ("(", ")")
        return start, [("", each) for each in value], end
    return None
