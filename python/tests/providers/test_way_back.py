"""Every valid call has a listed form that comes back as itself, and nothing else gets through."""

import contextlib
import os
import random
from functools import cache, partial

import pytest
from toolvet import Registry, ToolvetError

from . import model, rules, schemas

ROUNDS = 250 * int(os.environ.get("TOOLVET_ROUNDS", "1"))
CLOSED = ["openai_strict", "anthropic_strict", "gemini_openapi"]


def listed_schema(view, name, provider):
    definition = view.resolve(name).definition(rules.PROVIDERS[provider][1])
    return model.Listed(rules.schema_of(definition), provider in CLOSED)


def what_comes_back(view, name, listed, arguments):
    """What the listed forms of a call become."""
    for form in filter(listed.fits, listed.forms_of(arguments)):
        with contextlib.suppress(ToolvetError):
            yield view.parse(name, form).arguments


@pytest.mark.parametrize("provider", rules.PROVIDERS)
def test_seeded_calls_make_the_round_trip(provider):
    valid = accepted = 0
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        schema = schemas.document(rng)
        registry = Registry([{"name": "t", "inputSchema": schema}])
        view = registry.view(provider=provider)
        listed = listed_schema(view, "t", provider)
        for _ in range(12):
            meant = model.invent(schema, schema, rng)
            if registry.diagnose("t", meant) is None:
                valid += 1
                assert meant in what_comes_back(view, "t", listed, meant), seed
            with contextlib.suppress(ToolvetError):
                call = view.repair("t", model.invent(listed.root, listed.root, rng))
                assert registry.diagnose("t", call.arguments) is None, seed
                accepted += 1
    assert min(valid, accepted) > 2 * ROUNDS


@pytest.mark.parametrize("provider", CLOSED)
def test_real_calls_make_the_round_trip(corpus, provider):
    count = 0
    for lenient, calls in (each for each in corpus if each[1]):
        registry = Registry(lenient.list_tools())
        view = registry.view(provider=provider)
        names = {tool.name: tool.listed_name for tool in view}
        listed = cache(partial(listed_schema, view, provider=provider))
        for call in calls[::5]:
            if registry.diagnose(call["name"], call["arguments"]) is None:
                name, meant = names[call["name"]], registry.parse(call["name"], call["arguments"])
                # Where a key defaults to null, sending null is the same as not sending it.
                keys = meant.tool.input_schema.get("properties", {}).items()
                defaults = {key: None for key, each in keys if each.get("default", 0) is None}
                back = what_comes_back(view, name, listed(name), meant.arguments)
                assert defaults | meant.arguments in (defaults | each for each in back)
                count += 1
    assert count > 3000
