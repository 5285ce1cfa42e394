"""Steps from ids under `rebuild`, retention, `forget`, redaction and signing."""

from pathlib import Path

import pytest

from curator.store import connect
from tests.histories import is_same_when_rebuilt, whole
from tests.ids.logs import RULE, at, record, settle, steps, text, unusual, write, write_shop
from tests.maintenance.test_no_trace import all_text
from tests.stores import on_servers, options

BOTH = [("stock", "reserving stock"), ("web", "POST /orders")]
ARCHIVE = "archive", "--before", "now", "--to", "archive"


@pytest.fixture(autouse=True)
def _rule(_alone):
    settle()


def graph(*urls):
    with connect(*urls or ["curator.db"]) as db:
        return whole(db.graph.load())


@pytest.mark.parametrize("command", [("verify",), ARCHIVE, ("prune", "--before", "now")])
@pytest.mark.parametrize("rule", [RULE, ""])
def test_rebuild_gives_the_same_graph_without_the_lines_or_the_rule(cli, command, rule):
    cli("ingest", *write_shop(orders=5))
    before = graph()
    cli(*command)
    settle(rule=rule)
    cli("rebuild")
    assert graph() == before
    assert steps(cli, "o-3") == BOTH


def test_why_says_that_the_lines_were_pruned(cli):
    cli("ingest", *write_shop(orders=9))
    cli("prune", "--before", at(75))
    answer = cli.json("why", "o-7")
    assert answer["pruned"]
    assert unusual(answer) == []


@pytest.mark.parametrize("is_archived", [False, True])
def test_rebuild_applies_a_rule_to_the_lines_stored_before_it(cli, is_archived):
    files = write_shop(orders=5, faults={3: "warning"})
    cli("ingest", *files, "--db", "at-once.db")
    settle(rule="")
    cli("ingest", *files)
    if is_archived:
        cli(*ARCHIVE)
    assert "[[links]]" in cli("why", "o-3", status=1).stderr
    settle()
    assert "`curator rebuild` applies it" in cli("ingest", *files).stderr
    cli("rebuild")
    assert graph() == graph("at-once.db")
    assert unusual(cli.json("why", "o-3"))[0][:2] == ("warning", "stock")
    assert "rebuild" not in cli("ingest", *files).stderr
    events = cli.json("stats")["events"]
    cli("rebuild")
    assert cli.json("stats")["events"] == events


def test_rebuild_applies_a_field_that_was_added_to_a_rule(cli):
    cli("ingest", write("web.log", record(0, "in", logger="db", request_id="r1", user_id="u1")))
    settle(rule='[[links]]\nstep = "request_id"\nabout = ["user_id"]')
    cli("rebuild", "--keep")
    assert steps(cli, "u1") == [("web", "in")]
    assert len(cli.lines("runs")) == 1


def test_graph_retention_is_not_undone_by_rebuild(cli):
    cli("ingest", *write_shop(orders=6))
    cli("ingest", write("web.log", record(100, "refunded", request_id="x1", order_id="o-0")))
    cli("prune", "--graph-before", at(35))
    cli("why", "o-1", status=1)
    assert len(steps(cli, "o-0")) == 3
    before = graph()
    cli("rebuild")
    assert graph() == before


@pytest.mark.parametrize("is_archived", [False, True])
def test_forget_leaves_no_trace_of_an_order(cli, is_archived):
    order = "o-secret-4471"
    write(
        "web.log",
        record(0, "in", request_id="r1", method="GET", path=f"/orders/{order}"),
        record(1, "saved", request_id="r1", order_id=order),
        record(2, "other", request_id="r1", order_id="o-2"),
        record(3, "out", request_id="r1"),
    )
    write("pay.log", text(1, f"paying for {order} req=r1"), text(9, f"sent order={order}"))
    cli("ingest", "web.log", "pay.log")
    if is_archived:
        cli(*ARCHIVE)
    cli("forget", order, "--yes")
    assert order.encode() not in all_text()
    assert cli.messages("o-2", "--upstream") == ["paying for [forgotten] req=r1", "other", "out"]
    before = graph()
    cli("rebuild")
    assert graph() == before
    cli("verify")


def test_forgetting_a_short_number_masks_no_other_number(cli):
    write("web.log", text(0, "saved req=r1 order=42"), text(1, "took 42 items req=42 order=7"))
    cli("ingest", "web.log")
    cli("forget", "42", "--yes")
    assert cli.messages("--log", "default") == ["took 42 items req=42 order=7"]


@pytest.mark.parametrize("pattern", [r"\w+@example\.org", r"(?:order_id|order)=(\S+)"])
def test_redacted_ids_still_join_and_stay_apart(cli, pattern):
    settle(f"redact = ['{pattern}']")
    for n, who in enumerate(("hunter2a@example.org", "hunter2b@example.org")):
        write("web.log", record(n, f"saved {n}", request_id=f"r{n}", order_id=who))
        write("mail.log", text(n + 0.5, f"mailed {n} order={who}"))
    cli("ingest", "web.log", "mail.log")
    assert b"hunter2" not in all_text()
    order = cli.lines("logs")[0]["fields"]["order_id"]
    assert cli.messages(order, "--upstream") == ["saved 0", "mailed 0 order=[redacted]"]


def test_a_line_that_a_filter_drops_makes_no_step(cli):
    settle("[logs.default]\ndrop = 'ping'")
    cli("ingest", write("web.log", text(0, "ping req=h1"), text(1, "saved req=r1")))
    assert [run["name"] for run in cli.lines("runs")] == ["saved"]


def test_unsigned_lines_change_nothing_that_was_signed(cli, monkeypatch, make_service):
    monkeypatch.setenv("SHOP_KEY", "5f1c0e")
    settle('[signing.keys]\n"*" = ["SHOP_KEY"]')
    shop = make_service("shop", key="5f1c0e")
    with shop.prov.activity("make", id="run-1") as step:
        step.generated("o-1")
    assert cli.json("ingest", "shop.log")["rejected"] == 0
    questions = ("show", "o-1"), ("ancestors", "o-1"), ("descendants", "shop"), ("why", "o-1")

    def answers():
        found = [cli.json(*question) for question in questions]
        return [{key: value for key, value in each.items() if key != "names"} for each in found]

    before = answers()
    ids = [("run-1", "o-1"), ("o-1", "run-1"), ("r3", "curator:service/shop")]
    lines = [record(0, "make", service="shop", request_id=r, order_id=o) for r, o in ids]
    assert cli.json("ingest", write("forged.log", *lines))["records"]
    assert answers() == before
    cli("verify")


@on_servers()
def test_every_backend(cli, servers, backend):
    urls = servers.urls(backend)
    store, files = options(*urls), write_shop(orders=30, faults={25: "new first line"})
    # The last lines come first, so that steps are renamed.
    for part in (slice(1, None, 2), slice(0, None, 2)):
        for name in files:
            piece = write(f"{part.start}/{name}", *Path(name).read_text().splitlines()[part])
            cli("ingest", piece, *store)
    write("ship.log", text(400, "sent req=b1 order=o-25"), text(401, "lost req=b1 order=o-26"))
    cli("ingest", "ship.log", *store)
    cli("ingest", *files, "ship.log", "--db", "plain.db")
    assert graph(*urls) == graph("plain.db")
    assert unusual(cli.json("why", "o-25", *store))[0][:2] == ("new", "stock")
    assert cli.messages("o-25", "--upstream", *store)[-1] == "sent req=b1 order=o-25"
    cli("forget", "o-25", "--yes", *store)
    with connect(*urls) as db:
        assert is_same_when_rebuilt(db)


@on_servers("valkey")
def test_a_removed_step_leaves_none_of_its_former_names(cli, servers, backend):
    for urls in (servers.urls(backend), ("plain.db", None)):
        for time, message in ((1, "second"), (0, "first"), (2, "third")):
            cli(
                "ingest", write(f"{time}/web.log", text(time, f"{message} req=r1")), *options(*urls)
            )
        cli("prune", "--graph-before", "now", *options(*urls))
        with connect(*urls) as db:
            assert db.graph.labels_from("", 10) == []


def test_a_server_applies_its_rules_and_a_senders(cli, serve):
    server = serve()
    server.post([{"level": "info", "msg": "saved req=r1", "service": "web", "time": at(0)}])
    settle(rule='[[links]]\nstep = "rid"\nabout = ["orderId"]')
    cli("ingest", write("pay.log", record(1, "paid", rid="r1", orderId="o1")), "--db", server.url)
    assert steps(cli, "o1", "--db", server.url) == [("pay", "paid"), ("web", "saved")]
    assert cli.json("why", "o1", "--db", server.url)["steps"] == 2


def test_a_copy_gives_the_same_graph_and_answer(cli):
    cli("ingest", *write_shop(orders=9, faults={8: "warning"}))
    cli("copy", "--to", "copy.db")
    assert graph("copy.db") == graph()
    assert unusual(cli.json("why", "o-8", "--db", "copy.db"))[0][:2] == ("warning", "stock")
