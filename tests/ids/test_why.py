"""What `why` makes of steps from ids."""

import pytest

from tests.ids.logs import at, record, settle, text, unusual, write, write_shop


@pytest.fixture(autouse=True)
def _rule(_alone):
    settle()


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        ("warning", "warning", "shelf is empty"),
        ("new first line", "new", "serving from the replica"),
        ("no first line", "short", "reserving stock"),
        ("slow", "slow", 'between "checked the shelf'),
    ],
)
@pytest.mark.parametrize("orders", [[50], range(45, 51)])
def test_a_fault_in_a_service_that_never_logs_the_order(cli, fault, kind, words, orders):
    cli("ingest", *write_shop(faults=dict.fromkeys(orders, fault)))
    [found] = unusual(cli.json("why", "o-50"))
    assert found[:2] == (kind, "stock")
    assert words in found[2]


def test_healthy_orders_are_clean_among_probes_and_usual_warnings(cli):
    cli("ingest", *write_shop(faults={20: "slow", 30: "warning"}))
    for number in (31, 37, 44, 56, 59):
        answer = cli.json("why", f"o-{number}")
        assert answer["headline"] == "Nothing unusual was found in the 2 steps upstream."


@pytest.mark.parametrize(
    ("fault", "kind"), [("slow", "slow"), ("new first line", "new"), ("no first line", "short")]
)
def test_an_incident(cli, fault, kind):
    cli("ingest", *write_shop(faults=dict.fromkeys(range(50, 60), fault)))
    assert unusual(cli.json("why", "--since", at(499)))[0][:2] == (kind, "stock")
    assert cli.json("why", "--since", at(399), "--until", at(498))["clean"]


def test_lost_time_shows_in_services_that_log_only_an_access_line(cli):
    for n in range(30):
        took = 2000 if n == 25 else 10 + n % 4
        write("pay.log", text(n * 9 + took / 1000, f"POST /pay 200 {took}ms req=r{n}"))
        ids = {"request_id": f"r{n}", "order_id": f"o{n}"}
        write("web.log", record(n * 9 + took / 1000 + 0.002, "served", duration_ms=took + 5, **ids))
    cli("ingest", "web.log", "pay.log")
    assert [found[:2] for found in unusual(cli.json("why", "o25"))] == [("slow", "pay")]


def test_whole_seconds_and_numbered_ids_are_no_findings(cli):
    for n in range(30):
        ids = f"req={n * n + 1} order={9_000_000 if n == 25 else n + 100}"
        write("web.log", text(n * 9, f"in {ids}"), text(n * 9 + (n == 25), f"out {ids}"))
    cli("ingest", "web.log")
    assert cli.json("why", "9000000")["clean"]


def test_it_says_what_it_could_not_see(cli):
    write("web.log", record(0, "in", request_id="r1", order_id="o1"))
    write("pay.log", text(0.5, "out of memory", "ERROR"))
    cli("ingest", "web.log", "pay.log")
    answer = cli.json("why", "o1")
    assert answer["headline"].startswith("Only failures and warnings could be looked for.")
    assert "They came from web." in answer["advice"][0]
    assert "1 error with no id" in answer["advice"][1]
    assert "out of memory" in answer["advice"][1]


def test_diff_leaves_out_the_other_orders_of_a_batch(cli):
    write("web.log", text(0, "sent req=b1 order=o1"), text(1, "sent req=b2 order=o2"))
    cli("ingest", write("web.log", text(1, "lost req=b2 order=o3", "WARNING")))
    assert cli.json("diff", "o1", "o2")["differences"] == []
    assert cli.json("diff", "o1", "o3")["differences"]


def test_a_coarser_clock_does_not_move_lost_time_to_the_call(cli):
    for n in range(30):
        time, ids = n * 9 + 2 * (n == 25), {"request_id": f"r{n}", "order_id": f"o{n}"}
        priced = record(time + 0.001, "priced", **ids).replace("001Z", "001400Z")
        write("web.log", record(n * 9, "in", **ids), priced, record(time + 0.009, "out", **ids))
        write("pay.log", text(time + 0.001, f"in req=r{n}"), text(time + 0.008, f"out req=r{n}"))
    cli("ingest", "web.log", "pay.log")
    [(_, service, summary)] = unusual(cli.json("why", "o25"))
    assert service == "web"
    assert summary.endswith('between "in" and "priced"')
