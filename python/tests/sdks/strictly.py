"""Holds data to an SDK's own type, more strictly than the SDK does."""

from functools import cache

from pydantic import BaseModel, TypeAdapter

_adapter = cache(TypeAdapter)


def accepts(sdk_type, data):
    """Fails if `data` is not of the type, or has a key that the type would drop."""
    value = _adapter(sdk_type).validate_python(data)
    if isinstance(value, BaseModel):
        value = value.model_dump(mode="json", by_alias=True, exclude_unset=True)
    assert value == data
