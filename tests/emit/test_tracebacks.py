"""A failed step keeps its traceback, and the commands show it."""

import json
from contextlib import suppress
from pathlib import Path

import pytest

from curator import Entity
from curator.model.line import MAX_LINE_BYTES
from curator.model.prov.vocabulary import EXCEPTION_TEXT, EXCEPTION_TRACEBACK


def price_of(item):
    return {}[item]


def kept(service):
    steps = service.graph().vertices.values()
    return {step.label: text for step in steps if (text := step.text(EXCEPTION_TRACEBACK))}


def test_the_innermost_step_keeps_it_and_each_answer_shows_it_once(service, cli):
    with suppress(KeyError), service.prov.activity("job") as job:
        job.generated(Entity("report"))
        with service.prov.activity("price"):
            price_of("tea")
    assert list(kept(service)) == ["price"]
    cli("ingest", service.path)
    for words in (("show", "price"), ("show", "job"), ("why", "report"), ("why", "price")):
        said = cli(*words).output
        assert said.count("in price_of") == 1, said
        assert "link_logs" not in said
    assert "link_logs" not in cli("logs", "price").output


def test_one_that_was_logged_is_not_kept_again(service, cli):
    with suppress(KeyError), service.prov.activity("job"), service.prov.activity("price"):
        try:
            price_of("tea")
        except KeyError:
            service.log.exception("no price")
            raise
    assert kept(service) == {}
    try:
        with service.prov.activity("late"):
            price_of("tea")
    except KeyError:
        service.log.exception("no price")
    cli("ingest", service.path)
    for words in (("show", "price"), ("show", "job"), ("show", "late"), ("why", "late")):
        assert cli(*words).stdout.count("in price_of") == 1, words


def test_link_logs_is_advised_only_for_lines_that_lack_links(service, cli):
    service.log.info("starting")
    with service.prov.activity("quiet"):
        pass
    with service.prov.activity("unlinked"):
        service.log.info("working", extra={"prov_activity": None})
    cli("ingest", service.path)
    assert "link_logs" not in cli("why", "quiet").output
    assert "link_logs" in cli("why", "unlinked").output


def fail_deeply(depth, text):
    if depth:
        fail_deeply(depth - 1, text)
    raise ValueError(text)


@pytest.mark.parametrize("filler", ["x", '"\\/é😀'])
def test_it_fits_in_a_line_with_its_causes_and_no_secret(service, filler):
    password = "hunter2"
    with suppress(RuntimeError), service.prov.activity("load"):
        try:
            fail_deeply(300, f"postgresql://app:{password}@db {filler * 9000}")
        except ValueError as error:
            raise RuntimeError("no database") from error
    text = kept(service)["load"]
    assert "more frames]" in text
    assert "in fail_deeply\nValueError: postgresql://app:[masked]@db" in text
    assert text.endswith("RuntimeError: no database")
    assert password not in service.path.read_text()
    assert max(len(json.dumps(line)) for line in service.messages()) < MAX_LINE_BYTES


def test_what_redacts_the_text_of_an_exception_redacts_its_traceback(make_service):
    def redact(name, value):
        return value.replace("ann@", "…@") if name == EXCEPTION_TEXT else value

    service = make_service(redact=redact)
    address = "ann@example.org"
    with suppress(KeyError), service.prov.activity("mail"):
        price_of(address)
    assert kept(service)["mail"].endswith("KeyError: '…@example.org'")
    assert address not in service.path.read_text()


def test_another_traceback_is_no_changed_attribute(service, cli):
    for n in range(6):
        with suppress(KeyError), service.prov.activity("price", id=f"run{n}"):
            price_of("tea") if n < 5 else {}["tea"]
    cli("ingest", service.path)
    assert cli.json("diff", "run4", "run5")["differences"] == []
    assert {finding["kind"] for finding in cli.json("why", "run5")["findings"]} == {"failed"}


def test_openlineage_and_spans_show_theirs_in_the_same_way(cli):
    trace = "java.io.IOException: full\n" + "".join(
        f"\tat Disk.w{n}(Disk.java)\n" for n in range(9)
    )
    facets = {"errorMessage": {"message": "full", "stackTrace": trace}}
    run = {"run": {"runId": "r1", "facets": facets}, "job": {"namespace": "etl", "name": "dump"}}
    Path("run.json").write_text(
        json.dumps({"eventType": "FAIL", "eventTime": "2026-01-01T00:00:00Z", **run})
    )
    said = {"type": "java.io.IOException", "message": "full", "stacktrace": trace}
    attributes = [{"key": f"exception.{k}", "value": {"stringValue": v}} for k, v in said.items()]
    span = {"traceId": "a" * 32, "spanId": "b" * 16, "name": "save", "status": {"code": 2}}
    span |= {"startTimeUnixNano": 10**18, "endTimeUnixNano": 10**18 + 10**9}
    span["events"] = [{"name": "exception", "attributes": attributes}]
    Path("span.json").write_text(
        json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]})
    )
    cli("import", "run.json", "span.json")
    for name in ("dump", "save"):
        assert cli("show", name).stdout.count("at Disk.w8") == 1
        said = cli("why", name).stdout
        assert "at Disk.w0" in said
        assert "5 more lines" in said
