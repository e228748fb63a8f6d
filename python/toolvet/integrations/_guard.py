"""What every adapter does: find the tool that is meant, check its arguments, and report.

A framework may show each caller other tools, and change them at any time without notice, so no
catalog is kept. Each schema is compiled alone, on first use, and is found again by its text.
"""

import json
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from pydantic_core import to_json

from .. import OptionError, Registry, ToolvetError
from ._validator import Validator, author_messages, checks_anything, is_valid, loses_a_key
from ._verdict import OnEvent, Reporter, Verdict
from ._view import View, ViewOption, Views

if TYPE_CHECKING:
    from .._native import _RepairKind

Schema: TypeAlias = dict[str, Any]
Repairs: TypeAlias = "Collection[_RepairKind] | None"
Mode: TypeAlias = Literal["enforce", "observe"]

# The frameworks take "3" for an integer, so such calls must go on working. Other kinds would
# run calls that the framework refuses, which is for its user to choose.
COERCION: "tuple[_RepairKind, ...]" = ("type",)
ANY_OBJECT: Schema = {"type": "object"}
# Stands for the arguments of a call in which the model's output ran out.
CUT_OFF = object()

_PROBE = Registry([{"name": "probe", "inputSchema": ANY_OBJECT}])


class Parameters(NamedTuple):
    """A tool's published schema, and the Pydantic validator behind it if there is one."""

    schema: Schema
    validator: Validator | None = None


class Guard:
    """Checks calls under one choice of the adapters' options."""

    def __init__(
        self,
        repair: Repairs,
        mode: Mode,
        on_event: OnEvent | None,
        view: ViewOption,
        options: dict[str, Any],
    ) -> None:
        if mode not in ("enforce", "observe"):
            raise OptionError('`mode` must be "enforce" or "observe".')
        self._options = options
        self._kinds = tuple(repair or ())
        self._tool = lru_cache(maxsize=4096)(self._load_tool)
        self._names = lru_cache(maxsize=32)(self._load_names)
        # A bad option should fail here, and not on some later call.
        self._names(())
        _PROBE.repair("probe", None, repair)
        self.observes = mode == "observe"
        self.views = Views(view, self._load_names)
        self.reporter = Reporter(on_event, self.observes)

    def accepts(self, name: str, schema: Schema, arguments: object, view: View | None) -> bool:
        """A shortcut for a tool that is known to be offered. If it says no, `vet` decides."""
        # Only the whole list can tell whether a name outside ASCII imitates another.
        is_sound = (
            name.isascii()
            and (view is None or view.permits(name))
            and self._compiled(name, schema).diagnose(name, arguments) is None
        )
        if is_sound and self.reporter.on_event:
            self.reporter.report(Verdict(name, arguments))
        return is_sound

    def vet(
        self,
        name: str,
        arguments: object,
        offered: Collection[str],
        parameters: Callable[[str], Parameters],
        view: View | None = None,
        *,
        repair: bool = True,
        call_id: str | None = None,
    ) -> Verdict:
        """Judges a call and reports it. Without an error or changes, it is to run as it came."""
        verdict = self.resolve(name, offered, view, repair=repair)
        if not verdict.error:
            judged = self.judge(verdict.name, arguments, parameters(verdict.name), repair=repair)
            verdict = judged.after(verdict)
        self.reporter.report(verdict, call_id)
        # Even when observing, a tool that the caller is not offered must not run.
        if self.observes and name in offered and (view is None or view.permits(name)):
            return Verdict(name, arguments)
        return verdict

    def resolve(
        self, name: str, offered: Collection[str], view: View | None = None, *, repair: bool = True
    ) -> Verdict:
        """The verdict on the name alone."""
        if name.isascii() and name in offered and (view is None or view.permits(name)):
            return Verdict(name, None)
        names = self._names(tuple(offered))
        # An observer repairs nothing, and a call cannot run under a wrong name.
        kinds = self._chosen(repair and not self.observes)
        try:
            call = (view.of(names) if view else names).repair(name, None, kinds)
        except ToolvetError as error:
            return Verdict(name, None, error=error)
        return Verdict(call.name, None, call.changes)

    def judge(self, name: str, arguments: Any, tool: Parameters, *, repair: bool = True) -> Verdict:
        """The verdict on the arguments. The tool's own validator has the last word on values."""
        registry = self._compiled(name, tool.schema)
        if arguments is CUT_OFF:
            # The engine words this refusal only for a call whose own status says that it ran out.
            incomplete = {"type": "function_call", "name": name, "status": "incomplete"}
            return Verdict(name, None, error=registry.vet("openai_responses", incomplete).error)
        error = registry.diagnose(name, arguments)
        if error is None:
            return Verdict(name, arguments)
        try:
            call = registry.repair(name, arguments, self._chosen(repair))
            verdict = Verdict(name, call.arguments, call.changes)
        except ToolvetError:
            verdict = Verdict(name, arguments, error=error)
        validator = tool.validator
        if validator is None or error.reason != "schema" or not checks_anything(validator):
            return verdict
        if verdict.changes and is_valid(validator, verdict.arguments):
            return verdict
        sent = _as_value(arguments)
        if not is_valid(validator, sent):
            return verdict._replace(notes=author_messages(validator, sent))
        return verdict if loses_a_key(validator, sent, error) else Verdict(name, arguments)

    def _chosen(self, repair: bool) -> "tuple[_RepairKind, ...]":
        return self._kinds if repair else ()

    def _compiled(self, name: str, schema: Schema) -> Registry:
        # A default of infinity is listed as null.
        return self._tool(name, to_json(schema, inf_nan_mode="null"))

    def _load_tool(self, name: str, schema: bytes) -> Registry:
        return Registry([{"name": name, "inputSchema": json.loads(schema)}], **self._options)

    def _load_names(self, names: Iterable[str]) -> Registry:
        return Registry([{"name": name} for name in dict.fromkeys(names)], **self._options)


def _as_value(arguments: Any) -> Any:
    return json.loads(arguments.strip() or "{}") if isinstance(arguments, str) else arguments or {}


def text_fault(text: str) -> str | None:
    """The reason why `text` cannot be any tool's arguments, if there is one."""
    error = _PROBE.diagnose("probe", text)
    return error.reason if error else None
