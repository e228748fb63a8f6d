"""What an adapter has decided about one call, and how the host learns of it."""

import inspect
import logging
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from .. import OptionError, ToolvetError, UnknownToolError
from .._records import Change

OnEvent: TypeAlias = Callable[[dict[str, Any]], object]

_MAX_DEFERRED = 1024

logger = logging.getLogger("toolvet")


class Verdict(NamedTuple):
    """A call to run, with the `changes` that repairs have made, or the `error` that refuses it."""

    name: str
    arguments: Any
    changes: Sequence[Change] = ()
    error: ToolvetError | None = None
    # Messages that the tool's author wrote. They may hold values, so only the caller gets them.
    notes: Sequence[str] = ()

    @property
    def text(self) -> str:
        """The refusal, as the caller reads it."""
        if not (self.error and self.notes):
            return str(self.error)
        faults = str(self.error).removesuffix(self.error.hint).rstrip()
        return "\n".join([faults, *self.notes, self.error.hint])

    def after(self, earlier: "Verdict") -> "Verdict":
        """This verdict, joined with one that an earlier step has reached on the same call."""
        if not (earlier.changes or earlier.error):
            return self
        changes = [*earlier.changes, *self.changes]
        return self._replace(changes=changes, error=earlier.error or self.error)

    def event(self) -> dict[str, Any]:
        """What `on_event` is given. It has no values."""
        error = self.error
        return {
            # The error's form of the name is cut where arguments are stuck to it.
            "tool": error.tool if error else self.name,
            "outcome": "refused" if error else "repaired" if self.changes else "accepted",
            "code": error.code if error else None,
            "reason": error.reason if error else None,
            "issues": _pick(error.issues if error else (), "path", "keyword"),
            "changes": _pick(() if error else self.changes, "kind", "path"),
        }


class Reporter:
    """Logs refusals and repairs, and calls `on_event` once for each call."""

    def __init__(self, on_event: OnEvent | None, observes: bool) -> None:
        if on_event is not None and (
            inspect.iscoroutinefunction(on_event) or not callable(on_event)
        ):
            raise OptionError("`on_event` must be a function, and not an async one.")
        self.on_event = on_event
        self._refused = "Would refuse" if observes else "Refused"
        self._repaired = "Would repair" if observes else "Repaired"
        self._deferred: OrderedDict[str | None, Verdict] = OrderedDict()

    def defer(self, verdict: Verdict, call_id: str | None) -> None:
        """Keeps a verdict until a later step of the framework reports the same call."""
        if call_id is not None:
            self._deferred[call_id] = verdict._replace(arguments=None)
        if len(self._deferred) > _MAX_DEFERRED:
            self._deferred.popitem(last=False)

    def report(self, verdict: Verdict, call_id: str | None = None) -> None:
        if earlier := self._deferred.pop(call_id, None):
            verdict = verdict.after(earlier)
        if error := verdict.error:
            # Not even an observer lets a call to an unknown tool run.
            verb = "Refused" if isinstance(error, UnknownToolError) else self._refused
            logger.info("%s a call to %a: %s (%s)", verb, error.tool, error.code, error.reason)
        elif verdict.changes:
            kinds = ", ".join(sorted({change.kind for change in verdict.changes}))
            logger.info("%s a call to %a: %s", self._repaired, verdict.name, kinds)
        if self.on_event:
            try:
                self.on_event(verdict.event())
            except Exception as fault:  # noqa: BLE001
                # Watching must not break a tool. A traceback could hold values.
                logger.error("on_event raised %s", type(fault).__name__)


def _pick(records: Sequence[dict[str, Any]], *keys: str) -> list[dict[str, Any]]:
    return [{key: record[key] for key in keys} for record in records]
