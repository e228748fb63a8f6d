"""What the SDKs' own objects are as JSON data."""

from collections.abc import Iterable, Iterator, Mapping, MappingView
from enum import Enum
from io import IOBase
from os import PathLike


def plain(value: object) -> object:
    """The data that `value` stands for in a catalog, or `None` if there is none."""
    if isinstance(value, type | IOBase):
        return None
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Iterator | MappingView):
        return list(value)  # type: ignore[arg-type]
    return None


def fields(value: object) -> object:
    """`plain` for a part of a response, one level deep.

    Pydantic's own dump would alter the arguments: it turns NaN into null, and replaces half of a
    surrogate pair. A `None` that the API has sent is kept: a stop reason of null has a meaning.
    """
    sent = getattr(value, "model_fields_set", None)
    if sent is not None and isinstance(value, Iterable):
        return {key: field for key, field in value if field is not None or key in sent}
    return plain(value)


def advice(value: object) -> str:
    """What to pass in place of a value that is not data, where that is plain."""
    if isinstance(value, IOBase | PathLike):
        return ". To load a file, pass its path to `Registry.from_file`"
    if hasattr(value, "model_json_schema"):
        return ". For a model's schema, call its `model_json_schema()`"
    return ""
