"""The conformance runner for Python."""

import json
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from toolvet import DisabledToolWarning, Registry, Repaired, Tool, ToolvetError, Vetted

ERROR_FIELDS = "code reason status retryable tool message hint suggestions issues"
TOOL_FIELDS = "listed_name server local_name description input_schema output_schema fingerprint"
STRING_OR_BLANK = re.compile(r'("(?:[^"\\]|\\.)*")|\s')


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def fields(source: object, names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names.split()}


def stand_in(members: dict[str, Any]) -> object:
    match members.get("$host"):
        case None:
            return members
        case "nan" | "infinity" as name:
            return float(name)
        case "set":
            return set()
        case "cycle":
            cycle: list[object] = []
            cycle.append(cycle)
            return cycle
        case digits:
            return int(digits)


def data(text: bytes | str | None) -> Any:
    return None if text is None else json.loads(text, object_hook=stand_in)


def word(text: bytes | str) -> Any:
    return text.decode() if isinstance(text, bytes) else text


def as_string(text: bytes | None) -> bytes | str | None:
    try:
        return text and text.decode(errors="surrogatepass")
    except UnicodeDecodeError:
        return text


def as_event(line: bytes | str) -> object:
    """The event as Python's data, unless it is no JSON."""
    try:
        return json.loads(line)
    except ValueError:
        return line


def as_object(text: bytes | str | None) -> object:
    """The text as a dict or a list, if it is the JSON of one and `json.loads` loses nothing."""
    try:
        value = json.loads(text or "")
        unspaced = STRING_OR_BLANK.sub(
            lambda it: compact(json.loads(it[1])) if it[1] else "", word(text or "")
        )
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, dict | list) and unspaced == compact(value) else text


def repaired(tool: Tool, call: Repaired | Vetted) -> object:
    return {"tool": tool.name, "name": tool.listed_name, **fields(call, "arguments changes")}


class Runner:
    registry = Registry([])
    last_error: ToolvetError

    def answer(self, operation: str, a: Any, b: Any, c: Any) -> object:
        registry = self.registry
        match operation:
            case "load":
                return self.switch_to(Registry(a, **data(b or "{}")))
            case "from_servers":
                return self.switch_to(Registry.from_servers(a, **data(b or "{}")))
            case "view":
                return self.switch_to(registry.view(**data(a)))
            case "updated":
                return self.switch_to(registry.updated(a, server=b))
            case "diff":
                return vars(registry.diff(registry.updated(a)))
            case "resolve":
                tool = registry.resolve(a)
                assert a in registry
                return {"tool": tool.name, **fields(tool, TOOL_FIELDS)}
            case "check" | "check_value":
                arguments = b if operation == "check" else data(b)
                error = registry.diagnose(a, arguments)
                try:
                    tool = registry.check(a, arguments)
                except ToolvetError as raised:
                    assert error is not None and error.to_json() == raised.to_json()
                    raise
                assert error is None
                return {"tool": tool.name}
            case "check_result_json":
                return {"tool": registry.check_result_json(a, b).name}
            case "check_result":
                return {"tool": registry.check_result(a, data(b)).name}
            case "parse":
                parsed = registry.parse(a, b)
                return {"tool": parsed.tool.name, "arguments": parsed.arguments}
            case "repair":
                call = registry.repair(a, b, data(c))
                assert call.name == call.tool.listed_name
                return repaired(call.tool, call)
            case "vet":
                return self.both_ways(b, lambda it: self.vetted(registry.vet(word(a), it, data(c))))
            case "vet_all":
                return self.both_ways(
                    b, lambda it: self.all_vetted(registry.vet_all(word(a), it, data(c)))
                )
            case "stream":
                lines = b.split(b"\n" if isinstance(b, bytes) else "\n")[:-1]
                answers = self.streamed(word(a), lines, data(c))
                assert answers == self.streamed(word(a), list(map(as_event, lines)), data(c))
                return answers
            case "render":
                return self.last_error.render(word(a), data(b))
            case "text":
                return str(self.last_error)
            case "list_tools":
                return registry.list_tools(word(a)) if a else registry.list_tools()
            case "lint":
                return registry.lint(data(a))
            case _:
                return getattr(registry, operation)

    def both_ways(self, text: bytes | str | None, work: Callable[[Any], object]) -> object:
        """The answer for `text`, which must also be the answer for the dict that it stands for."""
        from_object, from_text = self.attempt(work, as_object(text)), self.attempt(work, text)
        assert compact(from_object) == compact(from_text), (from_object, from_text)
        return from_text

    def streamed(self, format: Any, events: list[object], kinds: Any) -> object:
        stream = self.registry.stream(format, kinds)
        fed = [self.progress(stream.feed, event) for event in events]
        return [*fed, self.progress(stream.finish)]

    def progress(self, step: Callable[..., Sequence[Vetted]], *event: object) -> object:
        return self.attempt(lambda: self.all_vetted(step(*event)))

    def attempt(self, work: Callable[..., object], *operands: object) -> object:
        try:
            return work(*operands)
        except ToolvetError as error:
            return {"error": self.remember(error)}

    def all_vetted(self, answers: Sequence[Vetted]) -> object:
        return [[one.id, self.vetted(one)] for one in answers]

    def vetted(self, vetted: Vetted) -> object:
        if vetted.tool is not None:
            return repaired(vetted.tool, vetted)
        assert vetted.error is not None
        return {"error": self.remember(vetted.error), "reply": vetted.reply}

    def switch_to(self, registry: Registry) -> object:
        self.registry, names = registry, [tool.listed_name for tool in registry]
        assert len(names) == len(registry)
        return {"tools": names}

    def remember(self, error: ToolvetError) -> object:
        self.last_error, native = error, fields(error, ERROR_FIELDS)
        assert compact(native) == error.to_json() and native == error.to_dict()
        return native

    def line(self, operation: str, *operands: bytes | str | None) -> str:
        return compact(self.attempt(self.answer, operation, *operands))


def main() -> None:
    warnings.simplefilter("ignore", DisabledToolWarning)
    with_bytes, with_strings = Runner(), Runner()
    for line in sys.stdin:
        operation, *rest = line.removesuffix("\n").split("\t")
        operands = [None if text == "-" else bytes.fromhex(text) for text in rest]
        answer = with_bytes.line(operation, *operands)
        assert answer == with_strings.line(operation, *map(as_string, operands))
        sys.stdout.buffer.write(answer.encode() + b"\n")


if __name__ == "__main__":
    main()
