"""Settings, and the kinds of value that they take. Each also accepts its typed form, such as '3x5'."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from explorer.core.errors import UserError, first_complaint

LARGEST = 1_000_000_000
_LISTED = object()


class Settings(BaseModel):
    """Immutable, validated values, from whose fields the window makes a form."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    title: ClassVar[str]
    rare: ClassVar[tuple[str, ...]] = ()
    """The fields that sit under More."""

    @classmethod
    def names(cls) -> list[str]:
        """The fields that a user sets, which are those with a description."""
        return [name for name, field in cls.model_fields.items() if field.description]

    @classmethod
    def choices(cls, name: str) -> list[str]:
        """Empty unless the field takes one of a few words."""
        field = cls.model_fields[name]
        if get_origin(field.annotation) is Literal:
            return list(get_args(field.annotation))
        listed = field.json_schema_extra.get("enum") if isinstance(field.json_schema_extra, dict) else None
        return list(map(str, listed)) if isinstance(listed, list) else []

    def title_of(self, name: str) -> str:
        """What a field is called on screen, in lower case."""
        return type(self).model_fields[name].title or name.replace("_", " ")

    def text_of(self, name: str) -> str:
        """The typed form of a field's value. Sizes are joined by ×, and axes by commas."""
        text = setting_text(getattr(self, name))
        return text.replace("×", ", ") if _LISTED in type(self).model_fields[name].metadata else text

    def changed(self, **settings: object) -> Self:
        try:
            return type(self).model_validate({**dict(self), **settings})
        except ValidationError as error:
            raise UserError(f"{self.title}: {first_complaint(error)}.") from None


def _whole_numbers(value: Any, least: int) -> tuple[int, ...]:
    parts = re.split(r"\s*[xX×,\s]\s*", value.strip()) if isinstance(value, str) else value
    parts = parts if isinstance(parts, list | tuple) else [parts]
    if not 1 <= len(parts) <= 5 or not all(re.fullmatch(r"-?[0-9]{1,10}", str(part)) for part in parts):
        raise ValueError("should be up to five whole numbers, such as 3 or 3×5")
    numbers = tuple(map(int, parts))
    if not all(least <= number <= LARGEST for number in numbers):
        raise ValueError(f"should be between {least} and {LARGEST:,}")
    return numbers


def _one_or_two(value: Any, least: int) -> int | tuple[int, ...]:
    numbers = _whole_numbers(value, least)
    if len(numbers) > 2:
        raise ValueError("should be one number, or height×width")
    return numbers[0] if len(set(numbers)) == 1 else numbers


def _padding(value: Any) -> int | tuple[int, ...] | str:
    word = str(value).strip().lower()
    return word if word in ("same", "causal") else _one_or_two(value, least=0)


Count = Annotated[int, Field(ge=1, le=LARGEST)]
Axis = Annotated[int, Field(ge=1, le=5)]
Probability = Annotated[float, Field(ge=0, lt=1)]
Sizes = Annotated[tuple[int, ...], BeforeValidator(lambda value: _whole_numbers(value, least=1))]
Axes = Annotated[Sizes, _LISTED]
OpenSizes = Annotated[tuple[int, ...], BeforeValidator(lambda value: _whole_numbers(value, least=-1))]
Extent = Annotated[int | tuple[int, ...], BeforeValidator(lambda value: _one_or_two(value, least=1))]
Margin = Annotated[int | tuple[int, ...], BeforeValidator(lambda value: _one_or_two(value, least=0))]
Padding = Annotated[int | tuple[int, ...] | Literal["same", "causal"], BeforeValidator(_padding)]


def setting_text(value: object) -> str:
    """The typed form of a value."""
    if isinstance(value, tuple):
        return "×".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
