"""Finds the calls that LangChain presents as whole although they are not.

While a model streams, LangChain completes cut-off JSON and drops any ending that it cannot read:
`{"path": "a", "dryRun": tr` becomes `{"path": "a"}`. Only the raw text or the stop reason tells.
"""

import json
import re
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.tracers.context import register_configure_hook
from typing_extensions import Self

from .._guard import CUT_OFF, text_fault

# Each provider has its own key for the stop reason, and its own words for an early stop.
_REASON_KEYS = frozenset(
    {
        "normalized_finish_reason",
        "finish_reason",
        "stop_reason",
        "stopReason",
        "done_reason",
        "status",
    }
)
_EARLY_STOP = re.compile(
    "length|max_tokens|context|incomplete|filter|refusal|safety|guardrail|error", re.IGNORECASE
)


class StreamRecorder(BaseCallbackHandler):
    """Inside `with`, keeps the pieces of the tool calls that any model streams."""

    run_inline = True
    ignore_chat_model = True

    def __init__(self) -> None:
        self._runs: dict[UUID, list[AIMessageChunk]] = {}

    def __enter__(self) -> Self:
        self._token = _recorder.set(self)
        return self

    def __exit__(self, *_exception: object) -> None:
        _recorder.reset(self._token)

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, run_id: UUID, **_: Any) -> None:
        message = getattr(chunk, "message", None)
        if isinstance(message, AIMessageChunk) and message.tool_call_chunks:
            self._runs.setdefault(run_id, []).append(message)

    def messages(self) -> list[AIMessage]:
        """What each model has streamed, with the raw text of its calls."""
        return [add_ai_message_chunks(*chunks) for chunks in self._runs.values()]


_recorder: ContextVar[StreamRecorder | None] = ContextVar("toolvet_recorder", default=None)
register_configure_hook(_recorder, inheritable=True)


def misread_calls(message: AIMessage, *streamed: AIMessage) -> dict[str | None, object]:
    """By id, the text or `CUT_OFF` for each call that must not run as LangChain has read it."""
    texts = {id: text for source in (message, *streamed) for id, text in _raw_texts(source) if id}
    misread: dict[str | None, object] = {
        id: text for id, text in texts.items() if _is_misread(text)
    }
    if message.tool_calls and _stopped_early(message) and _ends_in_last_call(message, texts):
        misread[message.tool_calls[-1]["id"]] = CUT_OFF
    return misread


def _raw_texts(message: AIMessage) -> Iterator[tuple[str | None, str]]:
    """The id and the text of the calls, from each place where a provider leaves them."""
    for call in message.additional_kwargs.get("tool_calls") or ():
        if isinstance(text := (call.get("function") or {}).get("arguments"), str):
            yield call.get("id"), text
    for block in _blocks(message):
        if block.get("type") in ("tool_use", "function_call"):
            text = block.get("partial_json") or block.get("arguments") or block.get("input")
            if isinstance(text, str):
                yield _call_id(block), text
    if isinstance(message, AIMessageChunk):
        yield from ((chunk["id"], chunk["args"] or "") for chunk in message.tool_call_chunks)


def _is_misread(text: str) -> bool:
    fault = text_fault(text)
    if fault in (None, "duplicate_key"):
        return fault is not None
    # LangChain takes a raw line break in a string, and loses nothing by it.
    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return True
    return False


def _stopped_early(message: AIMessage) -> bool:
    return any(
        _EARLY_STOP.search(str(fields[key]))
        for fields in (message.response_metadata, message.additional_kwargs)
        for key in _REASON_KEYS.intersection(fields)
    )


def _ends_in_last_call(message: AIMessage, texts: dict[str, str]) -> bool:
    """Whether nothing is known to follow the last of `tool_calls`."""
    last = message.tool_calls[-1]["id"]
    for order in ([_call_id(block) for block in _blocks(message)], list(texts)):
        if last in order:
            return order[-1] == last
    # LangChain lists the calls that it cannot read apart, so their place is lost.
    faults = (text_fault(call["args"] or "") for call in message.invalid_tool_calls)
    return "truncated" not in faults


def _blocks(message: AIMessage) -> list[dict[str, Any]]:
    """The content's blocks, without the empty text that some streams end with."""
    content = message.content if isinstance(message.content, list) else ()
    return [each for each in content if isinstance(each, dict) and each.get("text") != ""]


def _call_id(block: dict[str, Any]) -> str | None:
    return block.get("call_id") or block.get("id")
