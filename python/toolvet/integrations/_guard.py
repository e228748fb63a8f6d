"""What every adapter does: find the tool that is meant, check its arguments, and log.

A framework may show each caller other tools, and change them at any time without notice. So no
catalog is kept. Each schema is compiled alone, on first use, and found again by its text; the list
of names is only needed for a call that is not sound as it came.
"""

import json
import logging
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic_core import to_json

from .. import Registry, Repaired, ToolvetError

if TYPE_CHECKING:
    from .._native import _RepairKind

Schema: TypeAlias = dict[str, Any]
Repairs: TypeAlias = "Collection[_RepairKind] | None"

# The frameworks take "3" for an integer, so such calls must go on working.
COERCION: "tuple[_RepairKind, ...]" = ("type",)
ANY_OBJECT: Schema = {"type": "object"}
# The text to check in place of a call in which the model's output ran out.
CUT_OFF = "{"

_PROBE = Registry([{"name": "probe", "inputSchema": ANY_OBJECT}])

logger = logging.getLogger("toolvet")


class Guard:
    """Checks calls under one choice of repairs and of `Registry` options."""

    def __init__(self, repair: Repairs, options: dict[str, Any]) -> None:
        self._options = options
        self._kinds = tuple(repair or ())
        self._tool = lru_cache(maxsize=4096)(self._load_tool)
        self._names = lru_cache(maxsize=32)(self._load_names)
        # A bad option should fail here, and not on some later call.
        self._load_names(())
        _PROBE.repair("probe", None, repair)
        self.repairs_names = "name" in self._kinds

    def passes(self, name: str, schema: Schema, arguments: object) -> bool:
        """Whether the call is sound as it came. If not, `name` and `arguments` decide."""
        # Only the whole list can tell whether a name outside ASCII imitates another.
        return name.isascii() and self._compiled(name, schema).diagnose(name, arguments) is None

    def name(self, name: str, offered: Iterable[str], *, repair: bool = True) -> str:
        """The offered name that `name` stands for, or raises."""
        return self._repair(self._names(tuple(offered)), name, None, repair).name

    def repaired_name(self, name: str, offered: Iterable[str]) -> str:
        """Like `name`, but it leaves the refusal, and its line in the log, to a later step."""
        try:
            return _logged(self._names(tuple(offered)).repair(name, None, self._kinds)).name
        except ToolvetError:
            return name

    def arguments(
        self, name: str, schema: Schema, arguments: object, *, repair: bool = True
    ) -> dict[str, Any]:
        """The arguments to run the tool with, or raises."""
        return self._repair(self._compiled(name, schema), name, arguments, repair).arguments

    def _repair(self, registry: Registry, name: str, arguments: object, repair: bool) -> Repaired:
        try:
            return _logged(registry.repair(name, arguments, self._kinds if repair else ()))
        except ToolvetError as error:
            logger.info("Refused a call to %a: %s (%s)", error.tool, error.code, error.reason)
            raise

    def _compiled(self, name: str, schema: Schema) -> Registry:
        # A default of infinity is listed as null.
        return self._tool(name, to_json(schema, inf_nan_mode="null"))

    def _load_tool(self, name: str, schema: bytes) -> Registry:
        return Registry([{"name": name, "inputSchema": json.loads(schema)}], **self._options)

    def _load_names(self, names: tuple[str, ...]) -> Registry:
        return Registry([{"name": name} for name in dict.fromkeys(names)], **self._options)


def text_fault(text: str) -> str | None:
    """The reason why `text` cannot be any tool's arguments, if there is one."""
    error = _PROBE.diagnose("probe", text)
    return error.reason if error else None


def _logged(call: Repaired) -> Repaired:
    if call.changes:
        kinds = ", ".join(sorted({change.kind for change in call.changes}))
        logger.info("Repaired a call to %a: %s", call.name, kinds)
    return call
