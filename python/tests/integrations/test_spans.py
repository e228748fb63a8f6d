"""A refused call keeps its `tools/call` span, which says why and holds no value."""

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from .hosts import MCP_HOSTS


@pytest.fixture(scope="module")
def exporter():
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    yield exporter
    exporter.shutdown()


@pytest.mark.parametrize("make", MCP_HOSTS)
@pytest.mark.parametrize(
    ("name", "level", "code", "reason"),
    [
        ("set_volume", "24680", None, None),
        ("set_volume", "secret", "invalid_arguments", "schema"),
        ("set_volum", "secret", "unknown_tool", "not_found"),
        ("admin_reset", 24680, "unknown_tool", "not_found"),
        ('set_volume{"level": "secret"}', 1, "unknown_tool", "not_found"),
    ],
)
def test_a_call_has_one_span(exporter, make, name, level, code, reason):
    exporter.clear()
    make().call(name, {"level": level})
    spans = [each for each in exporter.get_finished_spans() if each.kind is trace.SpanKind.SERVER]
    (span,) = (each for each in spans if each.attributes["mcp.method.name"] == "tools/call")
    assert span.name.startswith(f"tools/call {name[:9]}")
    assert (span.attributes.get("toolvet.code"), span.attributes.get("toolvet.reason")) == (
        code,
        reason,
    )
    assert span.status.is_ok == (code is None)
    assert not any(value in each.to_json() for each in spans for value in ("secret", '"24680"'))
