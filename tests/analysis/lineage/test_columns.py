"""`TABLE#column` as a name, and the lineage of one column."""

from pathlib import Path

import pytest

from curator import Entity
from curator.client import connect
from curator.model.errors import NotFound
from curator.model.prov.relations import Used, WasGeneratedBy
from curator.model.times import SECOND, to_iso
from tests.ingest.openlineage.events import FIRST_MINUTE, add, dataset, run

JOIN = [{"type": "INDIRECT", "subtype": "JOIN"}]
SILENT = "Joins, filters and grouping are not reported"


def field(text, namespace="pg://db"):
    """`orders#id` is a direct source, and `orders#id join` an indirect one."""
    name, _, column = text.removesuffix(" join").partition("#")
    uses = JOIN if text.endswith(" join") else []
    return {"namespace": namespace, "name": name, "field": column, "transformations": uses}


def table(name, columns, schema=None, change="OVERWRITE", shared=(), namespace="pg://db", **facets):
    """`columns` gives the sources of each column, or is a list of columns that have none."""
    facets["schema"] = {"fields": [{"name": each, "type": "int"} for each in schema or columns]}
    if change:
        facets["lifecycleStateChange"] = {"lifecycleStateChange": change}
    if isinstance(columns, dict):
        stated = {
            column: {"inputFields": [field(each, namespace) for each in sources]}
            for column, sources in columns.items()
        }
        facets["columnLineage"] = {"fields": stated, "dataset": list(map(field, shared))}
    return dataset(name, namespace, **facets)


def shop(day=0, total="clean#amount", rows=100, **clean_facets):
    start = day * 24 * 60
    clean = {"id": ["orders#id"], "amount": ["orders#price"], "note": ["orders#note"]}
    people = table("people", {"id": ["users#id"], "region": ["users#region"]})
    people["facets"]["outputStatistics"] = {"rowCount": rows}
    sales = {"total": [total], "region": ["people#region"], "n": []}
    return [
        *run(start, f"clean{day}", ["orders"], [table("clean", clean, **clean_facets)]),
        *run(start, f"people{day}", ["users"], [people]),
        *run(start + 2, f"sum{day}", ["clean", "people"], [table("sales", sales)]),
    ]


@pytest.fixture
def client(db):
    with connect("curator.db") as opened:
        yield opened


def short(vertices):
    return sorted({v.label.rpartition("/")[2] for v in vertices if "entity" in v.kinds})


def names(reply):
    return short(reply.vertices)


def test_a_column_is_followed_over_several_hops_both_ways(db, client):
    add(db, *shop())
    up = client.ancestors("sales#total")
    assert names(up) == ["clean#amount", "orders#price", "sales#total"]
    assert {v.id for v in up.vertices if "activity" in v.kinds} == {"sum0", "clean0"}
    derived = {(e.source, e.target) for e in up.edges if e.relation == "wasDerivedFrom"}
    assert ("pg://db/sales@sum0#total", "pg://db/clean@clean0#amount") in derived
    [caveat] = up.caveats
    assert f"{SILENT} by clean, sum" in caveat
    assert "That leaves out people." in caveat
    assert names(client.descendants("orders#price")) == names(up)
    assert names(client.ancestors("sales#total", depth=2)) == ["clean#amount", "sales#total"]

    impact = client.impact("orders#price")
    assert short(o.vertex for o in impact.outputs) == ["sales#total"]
    assert short(o.vertex for o in impact.between) == ["clean#amount"]
    assert "No source is known for sales#n" in impact.caveats[0]
    unused = client.impact("orders#note")
    assert (short(o.vertex for o in unused.outputs), unused.steps) == (["clean#note"], 1)
    assert "That leaves out sales." in unused.caveats[-1]

    for ends in (("orders#price", "sales#total"), ("sales", "orders#price")):
        assert names(client.paths(*ends)) == names(up)
    assert names(client.paths("orders", "sales#total")) == names(up)
    apart = client.paths("orders#note", "sales#total")
    assert not apart.edges
    assert SILENT in apart.caveats[-1]
    plain = client.ancestors("sales#total", all_edges=True)
    assert "people" in names(plain)
    assert "Whole tables" in plain.caveats[0]


def test_each_version_has_its_own_columns_and_sources(db, client):
    add(db, *shop(), *shop(1, total="clean#id"))
    first_day = to_iso(FIRST_MINUTE + 600 * SECOND)
    assert "orders#id" in names(client.ancestors("sales#total"))
    for old in (
        client.ancestors("sales#total", at=first_day),
        client.ancestors("pg://db/sales@sum0#total"),
    ):
        assert "pg://db/clean@clean0#amount" in {v.id for v in old.vertices}
        assert "orders#id" not in names(old)
    reached = {o.vertex.id for o in client.impact("orders#price").outputs}
    assert reached == {"pg://db/sales@sum0#total", "pg://db/clean@clean1#amount"}
    assert [each.outputs for each in client.impact("clean#amount").versions] == [0, 1]

    add(db, *run(5000, "sum2", ["clean"], [table("sales", ["gross", "net"])]))
    with pytest.raises(
        NotFound, match=r"no column 'total'. Its columns are: gross, net\."
    ) as error:
        client.ancestors("sales#total")
    assert "pg://db/sales@sum1#total" in str(error.value)


def test_where_column_lineage_is_missing_the_whole_table_is_followed(db, client):
    add(db, *shop(), *run(5, "copy1", ["sales"], [table("copy", ["total"])]))
    # One source is an alias that the step never read, and no column names `active` at all.
    odd = {"a": ["cte#x"], "b": ["people#id"], "c": ["people#*"]}
    add(db, *run(5, "odd1", ["people", "active"], [table("odd", odd, ["a", "b", "c", "region"])]))
    for name, whole, said in (
        ("copy#total", {"sales", "orders", "users"}, "Whole tables are followed past copy"),
        ("sales#n", {"clean", "people"}, "No source is known for sales#n"),
        ("odd#a", {"people", "active"}, "No source is known for odd#a"),
        ("odd#b", {"people#id", "active"}, "Whole tables are followed past odd"),
        ("odd#c", {"people", "users"}, "Whole tables are followed past odd"),
    ):
        found = client.ancestors(name)
        assert whole <= set(names(found)), name
        assert said in " ".join(found.caveats), name
    impact = client.impact("users#region")
    assert short(o.vertex for o in impact.outputs) == ["copy", "odd#c", "odd#region"]
    assert "Whole tables are followed past copy" in impact.caveats[0]
    assert "Only the column's name leads to odd#region." in impact.caveats


def test_joins_are_followed_where_they_are_reported(db, client, cli):
    own = table("own", {"v": ["a#v", "b#key join"], "w": ["a#w"]})
    shared = table("shared", {"v": ["a#v"], "w": ["b#w"]}, shared=["b#key"])
    add(db, *run(0, "own1", ["a", "b"], [own]), *run(0, "shared1", ["a", "b"], [shared]))
    for name in ("own#v", "shared#v"):
        found = client.ancestors(name)
        assert (names(found), found.caveats) == (["a#v", "b#key", name], [])
    assert short(o.vertex for o in client.impact("b#key").outputs) == [
        *("own#v", "shared#v", "shared#w")
    ]
    tree = cli("ancestors", "own#v").stdout
    assert "used (join) pg://db/b#key" in tree
    assert "used pg://db/a#v" in tree


def test_an_append_keeps_the_column_of_the_version_before(db, client):
    for day, source in enumerate(("old#x", "new#x")):
        log = table("log", {"x": [source], "y": ["log#x"]}, change=None)
        add(db, *run(day * 1440, f"load{day}", [source[:3], "log"], [log]))
    assert names(client.ancestors("log#x")) == ["log#x", "new#x", "old#x"]
    recent = client.ancestors("log#x", history=0)
    assert "old#x" not in names(recent)
    assert recent.folded == {"pg://db/log@load0#x"}
    reached = {v.id for v in client.descendants("old#x").vertices}
    assert {"pg://db/log@load1#x", "pg://db/log@load1#y"} <= reached
    assert "pg://db/log@load0#y" not in reached


def test_case_nested_fields_and_other_names_of_a_table(db, client):
    snow = "snowflake://acme"
    staged = table("DB.S.STAGED", {"amount": ["db.s.raw#price"]}, ["AMOUNT"], namespace=snow)
    mart = table("DB.S.MART", {"TOTAL": ['db.s.staged#"amount"']}, namespace=snow)
    add(db, *run(0, "stage1", [dataset("DB.S.RAW", snow)], [staged]))
    add(db, *run(2, "mart1", [dataset("DB.S.STAGED", snow)], [mart]))
    chain = ["DB.S.MART#TOTAL", "DB.S.RAW#price", "DB.S.STAGED#AMOUNT"]
    assert names(client.ancestors("s.mart#total")) == chain
    assert names(client.descendants("raw#PRICE")) == chain

    link = {"identifiers": [{"namespace": "pg://db", "name": "src"}]}
    path = dataset("/lake/src", "s3://b", symlinks=link)
    made = {"k": ["src#a"], "K": ["src#b"], "home.city": ["src#city"], "part #": ["src#p"]}
    add(db, *run(0, "nest1", [path], [table("t", made, ["k", "K", "home", "part #"])]))
    for column, source in (("k", "a"), ("K", "b"), ("home", "city"), ("part #", "p")):
        assert names(client.ancestors(f"t#{column}")) == [f"src#{source}", f"t#{column}"]


def test_a_name_that_has_a_hash_of_its_own_is_no_column(db, client):
    Path("a#1.csv").write_text("id,amount\n1,2\n")
    file, iri = Entity.file("a#1.csv", statistics=True), Entity("http://x/flow.cwl#main/sorted")
    db.graph.add([file, iri, Entity("http://x/flow.cwl"), Used("sort", file)])
    db.graph.add([WasGeneratedBy(iri, "sort")])
    assert client.ancestors("a#1.csv").start == [file.id]
    assert client.ancestors("flow.cwl#main").start == [iri.id]
    impact = client.impact("a#1.csv#amount")
    assert [v.id for v in impact.of] == [f"{file.id}#amount"]
    assert [o.vertex.id for o in impact.outputs] == [iri.id]
    assert impact.caveats
    for name, said in (
        ("a#1.csv#", "Its columns are: id, amount"),
        ("http://x/flow.cwl#x", "No column of flow.cwl is known"),
        ("b#2.csv", "Nothing is named 'b#2.csv'"),
    ):
        with pytest.raises(NotFound, match=said):
            client.ancestors(name)


@pytest.mark.parametrize(
    "facet", [1, [], {"fields": []}, {"fields": {"a": {"inputFields": [1, {}]}}, "dataset": [None]}]
)
def test_a_malformed_facet_gives_no_column_lineage(db, client, facet):
    add(db, *run(0, "make1", ["in"], [table("out", ["a"], columnLineage=facet)]))
    found = client.ancestors("out#a")
    assert names(found) == ["in", "out#a"]
    assert found.caveats


def test_why_puts_what_bears_on_the_column_first(db, client):
    add(db, *(event for day in range(5) for event in shop(day)), *shop(5, rows=3))
    for minute, column in enumerate(("note", "amount"), 5 * 1440 + 10):
        failed = {"assertion": "not_null", "column": column, "success": False}
        tested = dataset("clean", dataQualityAssertions={"assertions": [failed]})
        add(db, *run(minute, f"test_{column}1", [tested]))

    def ranking(name):
        return [(f.step.label, f.other_columns) for f in client.why(name).findings]

    assert ranking("sales#total")[0] == ("test_amount", False)
    assert set(ranking("sales#total")[1:]) == {("test_note", True), ("people", True)}
    assert ranking("sales#region")[0] == ("people", False)
    assert not any(is_aside for _, is_aside in ranking("sales"))
    answer = client.why("sales#total")
    assert short(answer.of) == ["sales#total"]
    routes = {finding.step.label: short(finding.path) for finding in answer.findings}
    assert routes["test_amount"] == ["clean#amount", "sales#total"]
    assert routes["people"] == ["people", "sales#total"]


def test_real_dbt_spark_and_airflow_columns_in_every_front_end(corpus, cli, serve):
    events = sorted((corpus / "openlineage").glob("*/*.json"))
    cli("import", corpus / "dbt/events.jsonl", *events)
    cli("ingest", corpus / "dbt/logs/dbt.log")
    server, half = serve(), ("--at", "2026-12-29T19:43Z")

    def labels(*words):
        found = cli.json(*words, "--db", server.url)
        assert found == cli.json(*words)
        entities = (v for v in found["vertices"] if "entity" in v["kinds"])
        return {v["label"].rpartition("/")[2].removeprefix("wh.main.") for v in entities}

    chain = {"revenue#total", "order_regions#amount_usd", "stg_orders#amount", "orders#amount"}
    assert labels("ancestors", "revenue#total", *half) == chain
    assert labels("paths", "orders#amount", "main.revenue#TOTAL", *half) == chain
    assert labels("ancestors", "tbl1#trans") == {
        *("tbl1#trans", "cll_source1#a", "cll_source1#b", "cll_source2#a")
    }
    assert len(labels("descendants", "test.csv#b")) == 4
    # dbt does not report the join by which half the customers halved the total.
    assert "leaves out wh.main.stg_customers" in cli("ancestors", "revenue#total", *half).stderr
    first = cli.json("why", "revenue#total", *half)["findings"][0]
    assert "stg_customers" in first["summary"]
    assert not first["other_columns"]
    compared = cli.json("diff", "revenue#total", *half)
    assert compared["good"]["label"] == compared["bad"]["label"]
    assert compared["first"]["step"] == "wh.main.shop.order_regions.build.run"
    assert "leaves out wh.main.stg_customers" in compared["column_caveats"][0]
    mixed = cli.json("diff", "revenue", "revenue#total", "--good-at", "2026-12-29T19:41Z", *half)
    assert mixed["first"]["step"] == "wh.main.shop.stg_customers.build.run"
    assert SILENT in cli("logs", "revenue#total", "--upstream", *half).stderr
    assert len(cli.lines("find", "revenue#total")) == 7
    assert "7 versions" in "".join(cli("history", "revenue#total").output)
    lines = " ".join(cli.messages("revenue#total", "--upstream", *half))
    assert "stg_orders" in lines
    assert "OK created sql table model main.stg_customers" not in lines
    shown = cli.json("show", "revenue#total", *half)
    assert shown["attributes"]["curator:data_type"] == ["DOUBLE"]
    assert shown["id"] in {v["id"] for v in cli.lines("find", f"label={shown['label']}")}
    exported = cli("export", shown["id"]).stdout
    assert "hadMember" in exported
    assert "wh.main.stg_customers@" not in exported
    assert server.get("vertex", id=shown["id"])["label"] == shown["label"]
    assert server.get("impact", id="orders#amount")["caveats"]
    assert "region, total, n" in str(server.get("ancestors", 404, id="revenue#x"))
