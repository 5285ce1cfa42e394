"""Any name that is shown can be found."""

import shutil

import pytest

from curator import Activity, Entity, Literal
from curator.analysis.titles import title_and_place
from curator.cli.output.display import Display
from curator.queries.context import StoreSetup
from curator.queries.questions.search import SearchRequest, SuggestRequest
from curator.queries.service import LocalService
from curator.store import connect
from tests.release.test_stores import RELEASES, restored
from tests.stores import on_servers


def found(db, text):
    return LocalService(StoreSetup(db)).ask(SearchRequest(text=text, limit=500))


@pytest.mark.parametrize("folder", ["real-prov", "dbt", "airflow", "openlineage"])
def test_every_name_in_real_data_finds_its_vertex(corpus, cli, db, folder):
    events = corpus / folder / "events.jsonl"
    cli("import", events if events.exists() else corpus / folder)
    graph = db.graph.load()
    words, by_name = Display(graph.namespaces, None), {}
    for vertex in graph.vertices.values():
        for name in (title_and_place(vertex, words)[0], words.name(vertex.label)):
            by_name.setdefault(name, set()).add(vertex.label)
    assert len(by_name) > 10
    for name, labels in by_name.items():
        assert labels <= {vertex.label for vertex in found(db, name).vertices}, name
    for name in sorted(by_name)[::7]:
        assert by_name[name] <= {v.label for v in found(db, name.swapcase()).vertices}, name


@on_servers("sqlite", "valkey")
def test_a_store_of_the_first_release_is_searched_as_it_is(backend, servers):
    """Its archive has moved, and the search must do without it."""
    shutil.copytree(RELEASES[0], ".", dirs_exist_ok=True)
    with connect(*restored(backend, servers)) as db:
        labels = {vertex.label for vertex in db.graph.load().vertices.values()}
        assert len(labels) > 5
        for label in labels:
            assert label in {vertex.label for vertex in found(db, label[1:].upper()).vertices}


def test_a_column_is_found_and_a_wrong_one_is_explained(corpus, cli, db):
    cli("import", corpus / "dbt/events.jsonl")
    assert found(db, "stg_orders#amount").only.label.endswith("stg_orders#amount")
    assert "Its columns are" in found(db, "stg_orders#amuont").problem


def test_a_command_takes_a_title_and_offers_the_names_that_hold_a_part(cli, db):
    given = {"https://example.org/terms#basename": "output.txt"}
    db.graph.add([Entity("urn:1", given), Entity("urn:2", {"prov:value": Literal("7", "xsd:int")})])
    db.graph.add([Activity("a", attributes={"prov:label": "Load Orders into the warehouse"})])
    assert cli.json("show", "output.txt")["id"] == "urn:1"
    assert cli.json("show", "7")["id"] == "urn:2"
    refusal = cli("show", "ORDERS", status=1).stderr
    assert "Did you mean: Load Orders into the warehouse?" in refusal


def test_a_step_with_many_runs_hides_no_other_name(db):
    db.graph.add(Activity(f"r{n}", attributes={"prov:label": "Load Orders"}) for n in range(600))
    db.graph.add([Activity("c", attributes={"prov:label": "check orders"})])
    labels = ["Load Orders", "check orders"]
    assert sorted(vertex.label for vertex in found(db, "ORDERS").vertices) == labels
    offered = LocalService(StoreSetup(db)).ask(SuggestRequest(text="ORDERS", listed=7))
    assert sorted(vertex.label for vertex in offered.vertices) == labels
    assert len(found(db, "load ord").vertices) == 600


def test_a_name_does_not_hide_another_vertex_that_is_shown_by_it(db):
    db.graph.add([Entity("data.csv"), Entity.version("/in/data.csv", 1)])
    reply = found(db, "data.csv")
    assert [vertex.id for vertex in reply.vertices] == ["data.csv", "/in/data.csv@1"]
    assert reply.only is None
