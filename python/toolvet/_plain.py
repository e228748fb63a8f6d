"""What the SDKs' own objects are as JSON data."""

from collections.abc import Iterator, Mapping, MappingView
from enum import Enum
from io import IOBase
from os import PathLike

from .errors import CatalogError, OptionError

# The keys under which some API keeps a schema. Bedrock's is `json`.
_INPUT_KEYS = {"inputSchema", "input_schema", "parameters", "json"}
_INPUT_KEYS |= {"parametersJsonSchema", "parameters_json_schema"}
_OUTPUT_KEYS = {"outputSchema", "output_schema", "response"}
_OUTPUT_KEYS |= {"responseJsonSchema", "response_json_schema"}


def plain(value: object) -> object:
    """The data that `value` stands for, or `None` if there is none."""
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


def schema_of(cls: type, key: str) -> object:
    """The JSON Schema of a Pydantic model class, if `key` is a place for one. Otherwise the class.

    Arguments are what the model validates, and a result is what it serializes. The two differ in
    aliases and in computed fields.
    """
    is_resource = ":" in key or "/" in key or "." in key
    is_place = key in _INPUT_KEYS or key in _OUTPUT_KEYS or is_resource
    if not is_place or not hasattr(cls, "model_json_schema"):
        return cls
    try:
        return cls.model_json_schema(mode="serialization" if key in _OUTPUT_KEYS else "validation")
    except Exception as cause:
        words = str(cause).partition("\n")[0]
        message = f"The model {cls.__name__!a} cannot be written as JSON Schema: {words!a}."
        raise (OptionError if is_resource else CatalogError)(message) from cause


def advice(value: object) -> str:
    """What to pass in place of a value that is not data, where that is plain."""
    if isinstance(value, IOBase | PathLike):
        return ". To load a file, pass its path to `Registry.from_file`"
    if hasattr(value, "model_json_schema"):
        return ". A model class must be a whole schema. Elsewhere, call its `model_json_schema()`"
    if isinstance(value, type):
        return ". Pass a Pydantic model class, or a JSON Schema such as `TypeAdapter` writes"
    return ""
