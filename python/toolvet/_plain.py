"""What the SDKs' own objects are as JSON data."""

from collections.abc import Iterator, Mapping, MappingView
from enum import Enum
from io import IOBase
from os import PathLike

# The fields that lead to a call's arguments. Pydantic would turn NaN into null, replace half of a
# surrogate pair, and raise on deep nesting, so these reach the engine as they are.
_FROM_THE_MODEL = ("arguments", "args", "input", "params", "function_call")


def plain(value: object) -> object:
    """The data that `value` stands for in a catalog or a call, or `None` if there is none."""
    if isinstance(value, type | IOBase):
        return None
    if hasattr(value, "model_dump"):
        fields = getattr(type(value), "model_fields", {})
        sent = {key: getattr(value, key) for key in _FROM_THE_MODEL if key in fields}
        rest = {"exclude": set(sent)} if sent else {}
        dumped = value.model_dump(mode="json", by_alias=True, exclude_none=True, **rest)
        return dumped | sent if sent else dumped
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Iterator | MappingView):
        return list(value)  # type: ignore[arg-type]
    return None


def advice(value: object) -> str:
    """What to pass in place of a value that is not data, where that is plain."""
    if isinstance(value, IOBase | PathLike):
        return ". To load a file, pass its path to `Registry.from_file`"
    if hasattr(value, "model_json_schema"):
        return ". For a model's schema, call its `model_json_schema()`"
    return ""
