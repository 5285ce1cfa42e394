"""`curator ingest` suggests a rule that works as printed, and only where there is cause."""

from pathlib import Path

import pytest

from tests.ids.logs import RULE, at, record, settle, steps, text, write

FORMS = {
    "json": lambda n: record(n, "hi", request_id=f"r{n}", order_id=f"o{n}", thread_id=n + 1),
    "camel": lambda n: record(n, "hi", requestId=f"r{n}", orderId=f"o{n}"),
    "nested": lambda n: record(n, "hi", req={"id": f"r{n}"}, order={"id": f"o{n}"}),
    "logfmt": lambda n: f"time={at(n)} level=info msg=hi request_id=r{n} order_id=o{n}",
    "text": lambda n: text(n, f"hi order=o{n} [req=r{n}]"),
    "list": lambda n: text(n, f'hi correlation_id="r{n}" order_ids=[x{n} o{n}]'),
}


def paste(said):
    Path("curator.toml").write_text(said[said.index("\n[[links]]") :])


@pytest.mark.parametrize("one", FORMS)
@pytest.mark.parametrize("other", ["json", "nested", "text"])
def test_the_suggested_rule_works_as_printed(cli, one, other):
    write("a.log", *map(FORMS[one], range(4)))
    write("b.log", *(FORMS[other](n).replace(f"o{n}", "-") for n in range(4)))
    paste(cli("ingest", "a.log", "b.log").stderr)
    cli("rebuild")
    assert steps(cli, "o2") == [("a", "hi"), ("b", "hi")]


def test_a_remote_ingest_suggests_one_too(cli, server):
    paste(cli("ingest", write("a.log", *map(FORMS["text"], range(4))), "--db", server.url).stderr)
    cli("rebuild")
    assert steps(cli, "o2", "--db", server.url) == [("a", "hi")]


@pytest.mark.parametrize(
    "line",
    [
        lambda n: record(n, "no entity", request_id=f"r{n}", span_id=f"s{n}", pid=n),
        lambda n: record(n, "no request", order_id=f"o{n}"),
        lambda n: record(n, "a constant", request_id=f"r{n}", shop_id="s1"),
        lambda n: text(n, f"sorted req=r{n} order={('asc', 'desc')[n % 2]}"),
        lambda n: text(n, f"linked req=r{n} order=o{n} [prov=step-1]"),
    ],
)
def test_no_rule_is_suggested_without_both_kinds_of_id(cli, line):
    assert cli("ingest", write("a.log", *map(line, range(4)))).stderr == ""


def test_no_rule_is_suggested_beside_provenance_or_a_rule_that_works(cli, service):
    with service.prov.activity("step"):
        pass
    assert cli("ingest", "app.log", write("a.log", *map(FORMS["json"], range(4)))).stderr == ""
    settle()
    assert cli("ingest", "a.log", "--db", "new.db").stderr == ""
    said = cli("ingest", write("b.log", *map(FORMS["camel"], range(4))), "--db", "new.db").stderr
    assert "match no rule" in said


def test_a_service_that_the_rule_misses_gets_a_rule_of_its_own(cli):
    settle()
    write("b.log", *(record(n, "hi", reqId=f"r{n}") for n in range(4)))
    said = cli("ingest", write("a.log", *map(FORMS["json"], range(4))), "b.log").stderr
    settle(RULE, said[said.index("\n[[links]]") :])
    cli("rebuild")
    assert steps(cli, "o2") == [("a", "hi"), ("b", "hi")]
