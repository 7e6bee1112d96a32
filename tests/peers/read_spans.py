"""Prints the spans of an OTLP export request as JSON, in the order of their starts."""

import json
import sys
from pathlib import Path
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span


def plain(value: AnyValue) -> Any:
    if value.HasField("array_value"):
        return [plain(item) for item in value.array_value.values]
    return getattr(value, str(value.WhichOneof("value")))


def describe(span: Span) -> dict[str, Any]:
    return {
        "name": span.name,
        "kind": Span.SpanKind.Name(span.kind),
        "trace": span.trace_id.hex(),
        "id": span.span_id.hex(),
        "parent": span.parent_span_id.hex(),
        "start": span.start_time_unix_nano,
        "end": span.end_time_unix_nano,
        "attributes": dict(sorted((pair.key, plain(pair.value)) for pair in span.attributes)),
    }


if __name__ == "__main__":
    request = ExportTraceServiceRequest.FromString(Path(sys.argv[1]).read_bytes())
    scopes = [scope for resource in request.resource_spans for scope in resource.scope_spans]
    spans = [describe(span) for scope in scopes for span in scope.spans]
    print(json.dumps(sorted(spans, key=lambda span: span["start"])))
