"""Reads and writes the files in `cases/`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

OPERANDS = 3


@dataclass
class Step:
    place: str
    operation: str
    operands: list[bytes | None]
    expected: dict[str, Any] = field(default_factory=dict)
    exempt: list[str] = field(default_factory=list)
    answer: str = ""
    # The step as it is written, with the comments before it but without its answer.
    source: str = ""

    def line(self) -> str:
        """The step as a runner reads it."""
        operands = self.operands + [None] * (OPERANDS - len(self.operands))
        return "\t".join([self.operation, *("-" if o is None else o.hex() for o in operands)])

    def breach(self, labelled: dict[str, str]) -> str | None:
        """How the answer breaks the `?` line, if it does.

        `labelled` holds the first answer that was seen for each `same` label.
        """
        if not self.answer:
            return "nothing is recorded"
        return _breach(self.answer, self.expected, labelled)


def _breach(answer: str, expected: dict[str, Any], labelled: dict[str, str]) -> str | None:
    value = json.loads(answer)
    facts = _facts(value)
    for key, wanted in {"refused": "code" in expected or "reason" in expected, **expected}.items():
        match key:
            case "absent":
                holds = not any(text in answer for text in _listed(wanted))
            case "says":
                holds = all(json.dumps(text)[1:-1] in answer for text in _listed(wanted))
            case "same":
                holds = labelled.setdefault(wanted, answer) == answer
            case "suggestions":
                holds = set(wanted) <= set(facts.get(key, []))
            case "has":
                holds = _has(value, wanted)
            case "each":
                holds = _each_holds(value, wanted, labelled)
            case "finish":
                holds = _each_holds(value[-1], wanted, labelled)
            case "fed":
                fed = {str(at): given for at, given in enumerate(value[:-1]) if given}
                holds = fed.keys() == wanted.keys() and all(
                    _each_holds(fed[at], own, labelled) for at, own in wanted.items()
                )
            case _:
                holds = key in facts and _is_same(facts[key], wanted)
        if not holds:
            return f"expected {key} {json.dumps(wanted)}"
    return None


def _each_holds(answers: Any, wanted: Any, labelled: dict[str, str]) -> bool:
    """Whether the answers for several calls, or the error in their place, are as `wanted`."""
    if isinstance(wanted, dict) or isinstance(answers, dict):
        return isinstance(wanted, dict) and not _breach(json.dumps(answers), wanted, labelled)
    return len(answers) == len(wanted) and not any(
        _breach(json.dumps({**one, "id": id}), own, labelled)
        for (id, one), own in zip(answers, wanted, strict=True)
    )


def _listed(wanted: str | list[str]) -> list[str]:
    return [wanted] if isinstance(wanted, str) else wanted


def _is_same(value: Any, wanted: Any) -> bool:
    # The values are compared as text, because 1, 1.0 and true are equal in Python.
    return json.dumps(value) == json.dumps(wanted)


def _has(value: Any, wanted: Any) -> bool:
    """Whether `value` is `wanted`, but for any further keys in its objects."""
    match value, wanted:
        case dict(), dict():
            return all(key in value and _has(value[key], inner) for key, inner in wanted.items())
        case list(), list():
            return len(value) == len(wanted) and all(map(_has, value, wanted))
    return _is_same(value, wanted)


def _facts(answer: Any) -> dict[str, Any]:
    fields = answer if isinstance(answer, dict) else {}
    # Only a failed step starts with `error`. A JSON-RPC error from `render` has that key later.
    if next(iter(fields), None) != "error":
        return {**fields, "refused": False}
    error = fields["error"]
    guesses = (guess for issue in error["issues"] for guess in issue["suggestions"])
    return {
        **fields,
        **error,
        "refused": True,
        "suggestion": next(iter(error["suggestions"]), None),
        "paths": [issue["path"] for issue in error["issues"]],
        "issue_suggestion": next(guesses, None),
    }


def _bytes(part: str | int | list[Any]) -> bytes:
    if isinstance(part, str):
        return part.encode(errors="surrogatepass")
    return bytes([part]) if isinstance(part, int) else _bytes(part[0] * part[1])


def _operands(text: str) -> Iterator[bytes | None]:
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        match value:
            case None:
                yield None
            case str():
                yield _bytes(value)
            case {"$events": events}:
                lines = (event if isinstance(event, str) else json.dumps(event) for event in events)
                yield "".join(line + "\n" for line in lines).encode()
            case {"$bytes": parts}:
                yield b"".join(map(_bytes, parts))
            case _:
                yield text[:end].encode()
        text = text[end:]


_STEP = re.compile(
    r"(?P<source>(?:#.*\n|\n)*"
    r"> (?P<operation>\w+)(?P<operands>.*\n(?: .*\n)*)"
    r"(?:\? (?P<expected>.*)\n)?"
    r"(?:! (?P<exempt>[a-z, ]+): .+\n)?)"
    r"(?:= (?P<answer>.*)\n)?"
)


def read(path: Path) -> list[Step]:
    text, steps, start = path.read_text(encoding="utf-8"), [], 0
    while start < len(text):
        found = _STEP.match(text, start)
        line = text.count("\n", 0, found.start("operation") if found else start) + 1
        if not found:
            raise SystemExit(f"{path}:{line}: expected a step")
        step = Step(
            place=f"{path}:{line}",
            operation=found["operation"],
            operands=list(_operands(found["operands"])),
            expected=json.loads(found["expected"] or "{}"),
            exempt=re.findall(r"\w+", found["exempt"] or ""),
            answer=found["answer"] or "",
            source=found["source"],
        )
        if not step.expected:
            raise SystemExit(f"{step.place}: the step needs a `?` line that says what it expects")
        steps.append(step)
        start = found.end()
    return steps


def write(path: Path, steps: list[Step]) -> None:
    path.write_bytes("".join(f"{step.source}= {step.answer}\n" for step in steps).encode())
