"""The building blocks of everything that users write: strict models, durations, names, patterns."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from kubefault.errors import unknown_word

_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
_DURATION_PART = r"(\d+(?:\.\d+)?)\s*(ms|h|m|s)\s*"
_LONGEST_SECONDS = 24 * 3600
_IS_RECORDED = ContextVar("is_recorded", default=False)


def problem(message: str, *where: str | int) -> PydanticCustomError:
    """An error about the part at `where`, below the value that is being validated."""
    return PydanticCustomError("kubefault", "{text}", {"text": message, "where": where})


@contextmanager
def as_recorded() -> Iterator[None]:
    """A stored history must open, even if it has what is now refused as impossible."""
    token = _IS_RECORDED.set(True)
    try:
        yield
    finally:
        _IS_RECORDED.reset(token)


def refuse_as_impossible(why: str, *where: str) -> None:
    if not _IS_RECORDED.get():
        raise problem(f"{why}, so this could never be true", *where)


def first_problem(error: ValidationError) -> tuple[tuple[str | int, ...], str]:
    """Where the first error is, and what it is, in the terms of whoever wrote the value."""
    first = error.errors()[0]
    location, context = first["loc"], first.get("ctx", {})
    if first["type"] == "kubefault":
        return (*location, *context["where"]), context["text"]
    key = next((part for part in reversed(location) if isinstance(part, str)), "the value")
    if first["type"] == "missing":
        return location, f"`{key}` is missing"
    if first["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        return location, unknown_word(key, str(first["input"]), choices)
    if first["type"] == "model_type":
        return location, f"`{key}` should be a mapping"
    if first["type"] == "path_not_file":
        return location, f"there is no file {first['input']}"
    return location, f"`{key}`: {first['msg'].removeprefix('Value error, ')}"


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            known = {field.alias or name for name, field in cls.model_fields.items()}
            for key, value in data.items():
                if key not in known and key not in cls.model_fields:
                    hint = " (after a comma inside braces? quote this value)" * (value is None)
                    raise problem(unknown_word("key", str(key), known) + hint, key)
        return data

    def plain(self) -> dict[str, Any]:
        """The model as it would be written in a scenario file."""
        return self.model_dump(
            mode="json", by_alias=True, exclude_defaults=True, serialize_as_any=True
        )


M = TypeVar("M", bound=Model)


def one_of(what: str, kinds: Mapping[str, type[M]], data: Any) -> M:
    """Validate `data` as the first kind whose key it has."""
    if not isinstance(data, dict) or not data:
        raise problem(f"a {what} is a mapping with one of these keys: {', '.join(kinds)}")
    for key, kind in kinds.items():
        if key in data:
            return kind.model_validate(data)
    first = str(next(iter(data)))
    raise problem(unknown_word(what, first, kinds), first)


class Spelt:
    """A YAML number that remembers its spelling: as text, 1.30 is not 1.3, nor 0755 493."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling


class SpeltFloat(Spelt, float):
    pass


class SpeltInt(Spelt, int):
    pass


class Word(str):
    """Unquoted text such as `off`, which is a boolean only where no text is expected.

    A key can also mean a number. Pydantic makes a plain `str` or `bool` of it for such a field.
    """

    meaning: float

    @classmethod
    def of(cls, spelling: str, meaning: float) -> Self:
        word = cls(spelling)
        word.meaning = meaning
        return word


def meaning_of(value: Any) -> Any:
    return value.meaning if isinstance(value, Word) else value


def as_data(value: Any, *where: str | int) -> Any:
    """The JSON that kubectl makes of it, in which no spelling is left."""
    if isinstance(value, dict):
        return {as_text(as_data(k, *where)): as_data(v, *where, k) for k, v in value.items()}
    if isinstance(value, list):
        return [as_data(item, *where, index) for index, item in enumerate(value)]
    value = meaning_of(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise problem(f"JSON has no number {value}; quote this value", *where)
        return int(value) if value.is_integer() and abs(value) < 2**63 else float(value)
    return int(value) if isinstance(value, SpeltInt) else value


def as_text(value: Any) -> Any:
    """A scalar as YAML and kubectl spell it."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float | Word) else value


def merged(base: Any, override: Any) -> Any:
    """Mappings merge key by key; anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return override
    return base | {key: merged(base.get(key), value) for key, value in override.items()}


def _seconds(value: Any) -> float:
    text = str(as_text(value)).strip()
    if re.fullmatch(r"\d+(\.\d+)?", text):
        seconds = float(text)
    elif re.fullmatch(f"({_DURATION_PART})+", text):
        seconds = sum(float(n) * _UNIT_SECONDS[u] for n, u in re.findall(_DURATION_PART, text))
    else:
        raise problem(f"{text!r} is not a duration; write it as 30, 30s, 2m or 1m30s")
    if not 0 < seconds <= _LONGEST_SECONDS:
        raise problem(f"the duration {text} must be above zero and at most 24h")
    return seconds


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise problem(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


def _not_negative(count: int) -> int:
    if count < 0:
        refuse_as_impossible(f"`count` is {count}, which is below zero")
    return count


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def words(value: Any) -> Any:
    return value.split() if isinstance(value, str) else value


def matching(pattern: str, what: str) -> AfterValidator:
    def validate(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise problem(f"{text!r} is not {what}")
        return text

    return AfterValidator(validate)


OneOrMore = BeforeValidator(listed)
Text = Annotated[str, BeforeValidator(as_text)]
FreeForm = Annotated[dict[str, Any], BeforeValidator(as_data)]
Seconds = Annotated[float, BeforeValidator(_seconds)]
Count = Annotated[int, AfterValidator(_not_negative)]
Pattern = Annotated[Text, AfterValidator(_compiles)]
NodeName = Annotated[str, matching(r"node[1-9]\d*", "a node's name (node1, node2, ...)")]
ObjectName = Annotated[
    Text, matching(r"[a-z0-9]([-a-z0-9.]*[a-z0-9])?", "a Kubernetes name (lower case, digits, '-')")
]
