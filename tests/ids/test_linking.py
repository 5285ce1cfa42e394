"""Which lines a rule puts in an order's lineage."""

import json
import random
from pathlib import Path

import pytest

from curator import Entity
from curator.formats.id_values import ids_in_value
from curator.model.id_vertices import kind_of
from curator.store import connect
from tests.histories import whole
from tests.ids.logs import RULE, at, record, settle, shop_lines, steps, text, unusual, write

DAY = 86_400
SPAN = {"trace_id": "ab" * 16, "span_id": "cd" * 8}


@pytest.fixture(autouse=True)
def _rule(_alone):
    settle()


def test_json_logfmt_and_text_are_one_lineage(cli):
    write(
        "web.log",
        record(0, "started", request_id="r-1"),
        record(1, "saved", request_id="r-1", order_id="o-42"),
        record(2, "other", request_id="r-2", order_id="o-43"),
    )
    write("pay.log", f"time={at(0.5)} level=info msg=charging req=r-1")
    write("mail.log", text(3, "mailing (req=r-1), soon"), text(4, "no id here"))
    assert cli.json("ingest", ".")["rejected"] == 0
    expected = ["started", "charging", "saved", "mailing (req=r-1), soon"]
    assert cli.messages("o-42", "--upstream") == expected
    assert [service for service, _ in steps(cli, "o-42")] == ["mail", "pay", "web"]
    assert cli.messages("o-42") == ["started", "saved"]
    assert cli.messages("r-1") == cli.messages("--field", "request_id=r-1") == expected
    assert {each["name"] for each in cli.json("impact", "o-42")["services"]} == {
        "web",
        "pay",
        "mail",
    }
    assert [each["vertex"]["label"] for each in cli.json("impact", "pay")["outputs"]] == ["o-42"]


def test_nested_fields_and_numbers_join_other_spellings(cli):
    settle(RULE, '[[links]]\nstep = "ctx.req.id"\nabout = ["orders.id", "orderId"]')
    write("a.log", record(0, "one", ctx={"req": {"id": 7}}, orders=[{"id": 42}, {"id": 43}]))
    write("b.log", text(1, "two req=7"), text(2, "three req=8 order=42"), text(3, "four req=9"))
    write("c.log", record(4, "five", orderId=42.0))
    cli("ingest", "a.log", "b.log", "c.log")
    assert [m.split()[0] for m in cli.messages("42", "--upstream")] == [
        *("one", "two", "three", "five")
    ]


@pytest.mark.parametrize("field", ["order_id", "orderId", "orderID", "order.id", "ctx.OrderIDs"])
def test_spellings_of_a_field_are_one_kind(field):
    assert kind_of(field) == "order"


@pytest.mark.parametrize(
    "value",
    [
        *("", "-", " ", "null", "None", "<nil>", "undefined", "N/A", '""', "[]", "0", 0, -1, None),
        *("0" * 32, "00000000-0000-0000-0000-000000000000", "%X{id}", "${id}", "[object Object]"),
        *(True, 1.5, 2.0**60, {"id": 1}, "x" * 300, "[redacted]", "o-[forgotten]"),
    ],
)
def test_a_placeholder_is_no_id(value):
    assert ids_in_value(value) == []


@pytest.mark.parametrize("value", [["a1", "b2", None], "a1,b2,", "[a1 b2]", '["a1", "b2", "a1"]'])
def test_lists_of_ids(value):
    assert ids_in_value(value) == ["a1", "b2"]


def test_lines_with_an_order_and_no_request_do_not_join_other_orders(cli):
    write(
        "cron.log",
        text(0, "packed req=- order=o-1"),
        text(1, "packed req=- order=o-2"),
        text(2, "tick req=- order=null"),
        text(3, "sent order=o-1"),
    )
    cli("ingest", "cron.log")
    assert cli.messages("o-1", "--upstream") == ["packed req=- order=o-1", "sent order=o-1"]
    assert steps(cli, "o-1") == [("cron", "packed")]


def test_the_step_may_be_the_order_itself(cli):
    settle(rule='[[links]]\nstep = "order_id"\nabout = ["order_id"]')
    write("a.log", record(0, "taken", order_id="o-1"))
    write("b.log", record(1, "packed", order_id="o-1"), record(2, "packed", order_id="o-2"))
    cli("ingest", "a.log", "b.log")
    assert steps(cli, "o-1") == [("a", "taken"), ("b", "packed")]


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_batch_shows_no_line_or_request_of_another_order(cli, is_archived):
    write(
        "web.log",
        text(0, "placed req=r1 order=1"),
        text(1, "placed req=r2 order=2", "ERROR"),
        text(5, "batch began req=b1"),
        text(6, "failed after 1 try req=b1 order=2", "WARNING"),
        text(7, "settled 2 items req=b1 order=1"),
        text(8, "closed req=b1 order=1,2"),
    )
    cli("ingest", "web.log")
    if is_archived:
        cli("archive", "--before", "now", "--to", "archive")
    found = [message.split()[0] for message in cli.messages("1", "--upstream")]
    assert found == ["placed", "batch", "settled", "closed"]
    answer = cli.json("why", "1")
    assert answer["clean"]
    assert "1 other order id" in " ".join(answer["advice"])
    assert len(unusual(cli.json("why", "2"))) == 2
    assert len(cli.messages("b1")) == 4


def test_a_shared_customer_joins_no_orders(cli):
    settle(rule='[[links]]\nstep = "request_id"\nabout = ["order_id", "customer_id"]')
    lines = (
        record(n, f"line {n}", request_id=f"r{n}", order_id=f"o{n}", customer_id="c1")
        for n in range(3)
    )
    cli("ingest", write("web.log", *lines))
    assert cli.messages("o1", "--upstream") == ["line 1"]
    assert len(cli.messages("c1", "--upstream")) == 3


def test_one_number_in_several_fields_is_several_things(cli):
    rule = '[[links]]\nstep = "{}"\nabout = ["order_id", "user_id"]\n'
    settle(rule=rule.format("request_id") + rule.format("job_id"))
    write(
        "web.log",
        record(0, "of order", request_id=1, order_id=7),
        record(1, "of user", request_id=2, user_id=7),
        record(2, "of request", request_id=7),
        record(3, "of job", job_id=1),
    )
    cli("ingest", "web.log")
    assert "order=7, user=7" in cli("why", "7", status=1).stderr
    assert cli.messages("order_id=7", "--upstream") == ["of order"]
    assert cli.messages("user=7", "--upstream") == ["of user"]
    assert cli.messages("request_id=7") == ["of request"]


@pytest.mark.parametrize("entity", [Entity("o-1"), Entity.version("o-1", 1)])
def test_stated_provenance_keeps_its_name_and_the_other_meaning_is_offered(cli, service, entity):
    with service.prov.activity("make") as step:
        step.generated(entity)
    cli("ingest", "app.log", write("web.log", record(DAY * 9000, "hi", order_id="o-1")))
    assert steps(cli, "o-1") == [("app", "make")]
    assert "curator:ids/about/order/o-1" in cli("ancestors", "o-1").stderr
    assert steps(cli, "order=o-1") == [("web", "hi")]


@pytest.mark.parametrize("id", ["r-1", "5f0c9a1e-77aa-4c1d-9d5e-0a1b2c3d4e5f"])
@pytest.mark.parametrize("order", [list, reversed])
def test_an_id_that_comes_again_is_another_request_but_midnight_splits_none(cli, id, order):
    midnight = 14 * 3600
    files = [
        write("0/web.log", record(midnight - 1, "monday", request_id=id, order_id="o-1")),
        write("1/web.log", record(midnight + 1, "still monday's", request_id=id)),
        write("2/pay.log", record(midnight + 2, "paid monday's", request_id=id)),
        write("3/web.log", record(midnight + DAY, "tuesday", request_id=id, order_id="o-2")),
        write("4/pay.log", record(midnight + DAY + 1, "paid tuesday's", request_id=id)),
    ]
    for file in order(files):
        cli("ingest", file)
    assert cli.messages("o-1", "--upstream") == ["monday", "still monday's", "paid monday's"]
    assert cli.messages("o-2", "--upstream") == ["tuesday", "paid tuesday's"]
    assert steps(cli, "o-1") == [("pay", "paid monday's"), ("web", "monday")]


@pytest.mark.parametrize(
    ("path", "line", "services"),
    [
        ("shop.log", lambda n, who: text(n, "hi req=r1 order=o1", logger=who), ["shop"]),
        ("shop/app.log", lambda n, w: text(n, "hi req=r1 order=o1", logger=f"x.{w}"), ["shop"]),
        ("shop.log", lambda n, w: record(n, "hi req=r1 order=o1", logger=w), ["shop"]),
        ("shop.log", lambda n, w: record(n, "hi req=r1 order=o1", service=w), ["api", "db"]),
        ("shop.log", lambda n, w: f"{w}-1  | " + text(n, "hi req=r1 order=o1"), ["api", "db"]),
        ("shop.log", lambda n, w: f"Mar  2 10:00:0{n} h {w}[1]: req=r1 order=o1", ["api", "db"]),
        ("all.log", lambda n, who: text(n, "hi req=r1 order=o1", logger=who), ["api", "db"]),
    ],
)
def test_loggers_of_one_service_make_one_step_and_services_one_each(cli, path, line, services):
    cli("ingest", write(path, line(0, "api"), line(1, "db")))
    assert [service for service, _ in steps(cli, "o1")] == services


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        ([{"msg": "in"}, {"msg": "out", "method": "GET", "path": "/v1/o/7?a=b"}], "GET /v1/o/*"),
        ([{"msg": "in", "req": {"method": "PUT", "url": "/o/abc"}}], "PUT /o/*"),
        ([{"msg": "got method=POST path=/pay"}], "POST /pay"),
        ([{"msg": "pay 12 for abc user=ann"}, {"msg": "calling POST /bank"}], "pay for"),
        ([{"msg": "job began", "job": "refund", "path": "/tmp/x"}], "job began refund"),
    ],
)
def test_a_step_is_named_by_its_route_or_else_its_first_line(cli, lines, name):
    ids = {"request_id": "r1", "order_id": "abc", "level": "info", "time": at(0)}
    cli("ingest", write("web.log", *(json.dumps(line | ids) for line in lines)))
    assert steps(cli, "abc") == [("web", name)]


def test_the_first_of_several_lines_at_one_time_names_the_step_in_any_batches(cli):
    for message in ("zebra", "apple"):
        cli("ingest", write("web.log", text(0, f"{message} req=r1 order=o1")))
    assert steps(cli, "o1") == [("web", "zebra")]


def test_a_step_has_a_start_and_an_end_and_is_not_unfinished(cli):
    cli("ingest", write("web.log", text(0, "in req=r1"), text(2.5, "out req=r1")))
    [run] = cli.lines("runs")
    assert (run["seconds"], run["status"], run["lines"]) == (2.5, None, 2)
    assert cli.lines("runs", "--status", "unfinished") == []


def test_a_stack_trace_stays_with_its_line_and_gives_no_ids(cli):
    cli("ingest", write("web.log", text(0, "boom req=r1 order=o1", "ERROR"), "\tat a.B(B.java:1)"))
    cli("ingest", write("web.log", "Caused by: x.Error: order=o2 req=r2"))
    [message] = cli.messages("o1", "--upstream")
    assert message.endswith("order=o2 req=r2")
    cli("why", "o2", status=1)


def test_an_id_that_is_cut_short_at_the_end_of_a_file_is_not_taken(cli):
    write("web.log", text(0, "saved req=r1 order=o-4"))
    with open("web.log", "a") as log:
        log.write(text(1, "saved req=r2 order=o-4"))
    cli("ingest", "web.log")
    cli("ingest", write("web.log", "2"))
    assert steps(cli, "o-4") == steps(cli, "o-42") == [("web", "saved")]


def test_an_edited_file_adds_only_its_new_lines(cli):
    lines = [text(n, f"line req=r1 order=o{n}") for n in range(3)]
    cli("ingest", write("web.log", lines[0], lines[2]))
    Path("web.log").write_text("\n".join(lines) + "\n")
    assert cli.json("ingest", "web.log")["events"] == 1


def test_lines_of_a_span_keep_that_link_and_are_found_by_their_order(cli):
    write(
        "web.log",
        record(0, "saved", request_id="r1", order_id="o1", **SPAN),
        record(1, "low", "WARNING", request_id="r1", **SPAN),
        record(2, "of another", "ERROR", request_id="r2", order_id="o2", **SPAN),
    )
    cli("ingest", "web.log")
    lines = cli.lines("logs", "o1", "--upstream")
    assert [line["message"] for line in lines] == ["saved", "low"]
    assert {line["activity"] for line in lines} == {"-".join(SPAN.values())}
    assert unusual(cli.json("why", "o1")) == [("warning", "web", "low")]


def test_lines_of_a_recorded_step_or_a_key_stay_with_it(cli, service):
    with service.prov.activity("loop", id="loop-1"):
        service.log.warning("late req=r1 order=o1")
        service.log.warning("lost req=r2 order=o2")
    task = {"dag_id": "d", "run_id": "r", "task_id": "t", "try_number": 1}
    cli("ingest", "app.log", write("task.log", record(0, "by a task", order_id="o1", **task)))
    assert len(cli.messages("loop-1")) == 2
    assert cli.messages("o1", "--upstream") == ["by a task", "late req=r1 order=o1"]
    assert "loop-1" in " ".join(cli.json("why", "o1")["advice"])


def test_any_order_any_batches_and_repeats_give_one_graph(cli):
    chance, lines = random.Random(1), shop_lines(orders=8)
    cli("ingest", *(write(f"{name}.log", *own) for name, own in lines.items()))
    pieces = []
    for name, own in lines.items():
        twice = chance.sample(own * 2, 2 * len(own))
        pieces += [write(f"{n}/{name}.log", *twice[n::6]) for n in range(6)]
    for piece in chance.sample(pieces, len(pieces)):
        cli("ingest", piece, "--db", "other.db")
    with connect("curator.db") as one, connect("other.db") as other:
        assert whole(one.graph.load()) == whole(other.graph.load())


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("step = 'r'\npattern = '(?P<r>'", "is no regular expression"),
        ("step = 'r'\npattern = 'req=(\\S+)'", "no named group"),
        ("step = 'r'\npattern = '(?P<req>.)'", "Name the group one of: r"),
        ("step = 'r'\npattern = \"\\b(?P<r>.)\"", "lost a backslash"),
        ("step = ''", "One is empty"),
        ("about = ['o']", "missing required field `step`"),
        ("step = 'r'\nabout = 'o'", "links[0].about"),
    ],
)
def test_a_bad_rule_gets_a_clear_message(cli, rule, words):
    settle(rule=f"[[links]]\n{rule}")
    assert words in cli("ingest", write("a.log", "hi"), status=1).stderr


def test_a_pattern_sees_only_the_start_of_a_huge_line(cli):
    settle(rule="[[links]]\nstep = 'r'\npattern = '(?P<r>\\w+)!'")
    assert cli.json("ingest", write("a.log", text(0, "a" * 900_000 + " r1!")))["records"] == 0
