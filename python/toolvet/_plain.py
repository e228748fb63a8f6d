"""What the SDKs' own objects are as JSON data."""

from collections.abc import Iterator, Mapping, MappingView
from enum import Enum


def plain(value: object) -> object:
    """The data that `value` stands for in a catalog or a call, or `None` if there is none."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Iterator | MappingView):
        return list(value)  # type: ignore[arg-type]
    return None
