"""A tool's own Pydantic validator has the last word on values, but not on keys."""

from typing import Annotated, Literal

import pytest
from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    WrapValidator,
    model_validator,
)

from .hosts import HOSTS, McpLowLevel


class Contact(BaseModel):
    model_config = ConfigDict(populate_by_name=True)
    user_id: int = Field(alias="userId")
    is_vip: bool = Field(False, validation_alias=AliasChoices("vip", "important"))


class Labels(BaseModel):
    model_config = ConfigDict(extra="allow")
    dryRun: bool = False


class Picky(BaseModel):
    size: int = 0

    @model_validator(mode="before")
    @classmethod
    def keep_known_keys(cls, data):
        return {"size": data.get("size", data.get("length", 0))}


def or_zero(value, handler):
    try:
        return handler(value)
    except ValidationError:
        return 0


def known_seat(value):
    if not isinstance(value, int):
        raise ValueError("Seats are numbered from 1.")  # noqa: TRY004
    return value


Code = Annotated[str, StringConstraints(strip_whitespace=True, max_length=3)]
Split = BeforeValidator(lambda value: value.split(","))


def with_book(make, **options):
    def book(
        code: Code = "OSL",
        word: Annotated[str, Field(pattern=r"^\w+$")] = "a",
        city: Annotated[str, Field(pattern="(?i)^oslo$")] = "oslo",
        is_paid: bool = False,
        tags: Annotated[list[str] | None, Split] = None,
        level: Annotated[int, WrapValidator(or_zero)] = 0,
        tier: Annotated[Literal["eco"], BeforeValidator(str.lower)] = "eco",
        seat: Annotated[int, BeforeValidator(known_seat)] = 1,
        contacts: list[Contact] | None = None,
        labels: Labels | None = None,
        picky: Picky | None = None,
    ) -> str:
        """Books."""
        return host.run("book", {key: value for key, value in locals().items() if key != "host"})

    host = make(book, **options)
    return host


SOUND = [
    {"code": " OSL "},
    {"word": "bl\u00e5b\u00e6r"},
    {"city": "OSLO"},
    {"is_paid": "yes"},
    {"is_paid": 1},
    {"tags": "a,b"},
    {"tags": '["a"]'},
    {"level": "high"},
    {"tier": "ECO"},
    {"contacts": [{"user_id": 1}]},
    {"contacts": [{"userId": 1, "important": True}]},
    {"contacts": [{"user_id": 1, "vip": "on"}] * 30},
    {"code": " OSL ", "labels": {"colour": "red"}},
    {"picky": {"length": 2}},
]
LOSING_A_KEY = [
    {"contacts": [{"userId": 1, "notify": False}]},
    {"code": " OSL ", "contacts": [{"user_id": 1, "notify": False}]},
    {"contacts": [*[{"user_id": 1}] * 30, {"user_id": 1, "zone": 1}]},
    {"labels": {"dry_run": True}},
    {"picky": {"width": 2}},
]


@pytest.fixture(params=[host for host in HOSTS if host is not McpLowLevel])
def make(request):
    return request.param


def runs(host, arguments):
    """What the tool was run with, or `None`."""
    host.ran.clear()
    host.call("book", arguments)
    return host.ran[0] if host.ran else None


def test_the_same_calls_run_guarded_and_unguarded_unless_they_lose_a_key(make):
    bare, guarded = with_book(make, is_guarded=False), with_book(make)
    watched = with_book(make, mode="observe")
    sound = [each for each in SOUND if runs(bare, each)]
    # `MCPServer` parses a string that holds a list before the validator sees it.
    assert len(sound) >= len(SOUND) - 1
    for arguments in sound:
        assert runs(guarded, arguments) == runs(watched, arguments) == runs(bare, arguments), (
            arguments
        )
    for arguments in LOSING_A_KEY:
        assert runs(watched, arguments) == runs(bare, arguments) is not None, arguments
        assert runs(guarded, arguments) is None, arguments


@pytest.mark.parametrize("stray", [{"cabin": "x"}, {"cabin": None}, {"Code": "OSL"}])
def test_a_key_at_the_root_is_not_lost_beside_a_value_that_the_validator_takes(make, stray):
    assert runs(with_book(make), {"is_paid": "yes", **stray}) is None


def test_a_key_inside_text_that_the_validator_parses_is_not_lost(make):
    assert runs(with_book(make), {"contacts": '[{"userId": 1, "notify": false}]'}) is None


def test_limits_remain_ours(make):
    assert runs(with_book(make, max_bytes=20), {"code": "OSL" + " " * 30}) is None


def test_a_value_that_both_refuse_gets_the_message_of_the_author(make):
    events = []
    answer = with_book(make, on_event=events.append).call("book", {"seat": "window"})
    assert answer.text.splitlines()[-2] == "- /seat: Seats are numbered from 1."
    assert "window" not in answer.text
    assert [event["outcome"] for event in events] == ["refused"]
