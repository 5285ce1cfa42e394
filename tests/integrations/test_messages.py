import logging
import threading

import pytest
from opentelemetry.sdk.trace import TracerProvider

from curator import Entity, ProvenanceLogger, bind, capture
from curator.emit.steps.step import attribute_sources
from curator.integrations import opentelemetry
from curator.integrations.messages import Interceptor
from tests.integrations.graphs import labels_before, only


def sources_of(graph, id):
    return {e.target for e in graph.edges_of([id], True) if e.relation == "wasDerivedFrom"}


def test_a_message_derives_from_the_one_handled_and_from_what_was_used(prov, graph):
    bus = Interceptor(prov, headers=["Tenant"])
    first = bus.sending("placed", {"TENANT": "a", "authorization": "s3cret"})
    assert first["authorization"] == "s3cret"
    with bus.handling("pack", first) as step:
        step.used("stock")
        second = bus.sending("packed", first)["prov-message"]
        step.used("too late")
    assert sources_of(graph, second) == {first["prov-message"], "stock"}
    assert only(graph, "placed").attributes == {"prov:label": ["placed"], "header.tenant": ["a"]}
    assert "s3cret" not in repr(graph.to_dict())


def test_pairs_of_bytes_and_a_nested_step_in_another_thread(prov, graph):
    bus, sent = Interceptor(prov), []
    first = bus.sending("placed", [("key", b"\xff")])
    assert [type(value) for _, value in first] == [bytes, bytes]

    def send():
        with prov.activity("inner"):
            sent.append(bus.sending("packed")["prov-message"])

    with bus.handling("pack", first):
        (thread := threading.Thread(target=bind(send))).start()
        thread.join()
    assert first[1][1].decode() in sources_of(graph, sent[0])


def test_the_name_that_jms_allows_is_read_and_is_not_passed_on(prov, graph):
    bus = Interceptor(prov)
    first = {"prov_message": bus.sending("placed")["prov-message"]}
    with bus.handling("pack", first):
        second = bus.sending("packed", first)
    assert list(second) == ["prov-message"]
    assert sources_of(graph, second["prov-message"]) == {first["prov_message"]}


def test_many_sends_after_many_inputs_stay_linear(prov, graph):
    bus = Interceptor(prov)
    with bus.handling("batch") as step:
        for number in range(200):
            step.used(f"row {number}")
            last = bus.sending("row")["prov-message"]
    assert len(graph.edges) < 200 * 10
    derived = graph.ancestors(last, relations=["wasDerivedFrom", "wasInfluencedBy"])
    assert {"row 0", "row 199"} <= derived.vertices.keys()


@pytest.mark.parametrize("value", ["", "report.pdf", "a" * 9000, b"\xff", None, 7, "{}\n"])
def test_a_malformed_header_is_ignored(prov, graph, value):
    with Interceptor(prov).handling("pack", {"prov-message": value}) as step:
        pass
    (used,) = (e.target for e in graph.edges_of([step.id], True) if e.relation == "used")
    assert (graph.vertex(used).label, len(graph.vertices)) == ("pack", 3)


def test_why_goes_through_a_handler_that_also_sends(service, cli):
    bus = Interceptor(service.prov)
    with service.prov.activity("order"):
        service.log.warning("no postcode")
        headers = bus.sending("placed")
    with bus.handling("pack", headers) as step:
        step.used("stock")
        step.generated("parcel", derived_from="stock")
        bus.sending("packed")
    cli("ingest", "app.log")
    assert "no postcode" in cli("why", "parcel").stdout


def test_trace_and_span_ids(prov, graph):
    opentelemetry.instrument()
    try:
        with prov.activity("outside"):
            pass
        with TracerProvider().get_tracer("t").start_as_current_span("s") as span:
            prov.activity("inside").start().end()
    finally:
        attribute_sources.clear()
    ids = [only(graph, "inside").text(name) for name in ("trace_id", "span_id")]
    assert ids == [f"{span.context.trace_id:032x}", f"{span.context.span_id:016x}"]
    assert "trace_id" not in only(graph, "outside").attributes


def test_capture_needs_no_handler_and_sees_what_is_redacted():
    log = logging.Logger("alone")
    log.manager = logging.Manager(logging.RootLogger(logging.WARNING))
    with capture() as outer:
        prov = ProvenanceLogger(log, redact=lambda name, value: None if name == "pin" else value)
        with capture() as inner, prov.activity("a", used=Entity("in", {"pin": 1})) as step:
            step.generated("out")
        prov.log(Entity("later"))
        prov.close()
    assert ("in" in labels_before(inner, "out"), inner.vertex("in").attributes) == (True, {})
    assert ("later" in outer, "later" in inner) == (True, False)
