"""A real PySpark with the OpenLineage listener, set up as docs/spark.md says."""

import json
import random
import shutil
from pathlib import Path

import pytest

from tests.project.test_docs import DEFAULT_URL, block_of
from tests.systems.recipes import Shell

PAGE, TOKEN = "docs/spark.md", "a-write-token-for-spark"
# These only keep Spark small, and on this machine.
LOCAL = """
spark.master local[2]
spark.ui.enabled false
spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1
spark.driver.log.persistToDfs.enabled true
spark.driver.log.dfsDir kept
"""


class Spark(Shell):
    def __init__(self, server, token=None):
        super().__init__(
            "spark",
            PAGE,
            server,
            has_exports=False,
            SPARK_CONF_DIR=str(Path.cwd()),
            SPARK_LOCAL_IP="127.0.0.1",
        )
        settings = block_of(PAGE, "properties").replace(DEFAULT_URL, server.url)
        settings += block_of(PAGE, "properties", 1).replace("TOKEN", token) if token else ""
        Path("spark-defaults.conf").write_text(settings + LOCAL)
        Path("kept").mkdir(exist_ok=True)
        shutil.copy(Path(__file__).with_name("spark") / "job.py", ".")
        regions = (json.dumps({"region": n, "name": f"region {n}"}) for n in range(3))
        Path("regions.json").write_text("\n".join(regions))
        self._day = 0

    def nightly(self, rows, fault=""):
        self._day += 1
        chance = random.Random(self._day)
        orders = (f"{n},{n % 3},{chance.randrange(100)}\n" for n in range(rows))
        Path("orders.csv").write_text("id,region,amount\n" + "".join(orders))
        self.environment |= {"DAY": f"2026-03-{self._day:02}", "FAULT": fault}
        # The log of a job that fails is read too.
        self.run("set +e\n" + self.block(1))


def unusual(cli, name):
    """A busy machine makes steps slow, which is true and not the job's doing."""
    findings = cli.json("why", name)["findings"]
    return [each for each in findings if not each["usual"] and each["kind"] != "slow"]


def labels(answer):
    return {vertex["label"].rpartition("/")[2] for vertex in answer["vertices"]}


def test_from_a_wrong_table_to_the_drop_in_its_input(server, cli):
    spark = Spark(server)
    for rows in (1000, 1030, 980, 1010, 995):
        spark.nightly(rows)
    assert {run["status"] for run in cli.lines("runs", "--limit", 0)} == {"ok"}
    for name in ("report", "default.revenue", "ledger", "daily", "archive"):
        assert unusual(cli, name) == []
        assert cli.json("why", name)["advice"] == []

    assert {"revenue", "orders", "orders.csv"} <= labels(cli.json("ancestors", "report"))
    columns = labels(cli.json("ancestors", "revenue#total"))
    assert {"orders.csv#amount", "regions.json#region"} <= columns
    reached = cli("impact", "orders.csv").output
    assert all(f"/{name}@" in reached for name in ("report", "ledger", "daily", "archive"))
    earlier = {n: cli.json("why", n)["earlier_runs"] for n in ("revenue", "ledger", "daily")}
    assert earlier == {"revenue": 0, "ledger": 4, "daily": 4}
    assert cli.json("why", "archive")["earlier_runs"] == 4
    assert "5 versions." in cli("history", "ledger").output
    lines = cli.lines("logs", "--grep", "loading the orders")
    runs = cli.lines("runs", "shop")
    assert {line["activity"] for line in lines} == {run["id"] for run in runs}
    assert len(lines) == 5

    spark.nightly(300)
    first = unusual(cli, "revenue")[0]
    assert (first["kind"], first["value"]) == ("number", "300")
    assert first["step"]["label"] == "shop.write.spark-warehouse_orders"
    assert f" 1. {first['step']['label']} in spark {first['summary']}" in spark.run(spark.block(2))

    spark.nightly(1000, fault="currency")
    first, *others = unusual(cli, "default.orders")
    assert (first["kind"], "unknown currency" in first["summary"]) == ("failed", True)
    assert "the vendor has changed its currency" in [each["summary"] for each in others]
    assert any("unknown currency" in each["summary"] for each in unusual(cli, "revenue"))


@pytest.mark.parametrize("token", [TOKEN, None])
def test_a_server_that_has_a_write_token(serve, cli, token):
    Spark(serve(env={"CURATOR_WRITE_TOKEN": TOKEN}), token).nightly(10)
    assert bool(cli.lines("runs")) == bool(token)
    assert bool(cli.messages("--grep", "Could not emit lineage")) != bool(token)
    assert TOKEN not in cli("export").output + cli("logs", "--limit", 0).output
    if token:
        cli("ingest", "kept")
        [run], lines = cli.lines("runs", "shop"), cli.lines("logs", "--grep", "Submitted applic")
        assert [line["activity"] for line in lines] == [run["id"]] * 2
