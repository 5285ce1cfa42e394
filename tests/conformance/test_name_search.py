import pytest

from curator import Activity, Entity, Graph

pytestmark = pytest.mark.graph

LONG = f"{'group.' * 12}Nightly Export"


def test_a_vertex_is_found_by_its_title_and_by_any_part_of_a_name(db):
    labels = {"a": "Load Orders", "b": LONG, "c": "Загрузка Заказов", "d": 'say "50%_[x]*\\"'}
    graph = Graph(Activity(id, attributes={"prov:label": text}) for id, text in labels.items())
    graph.namespaces.add(("ex", "http://example.org/"))
    graph.add(
        [
            Entity("e", {"http://example.org/basename": "Output.txt"}),
            Entity("f", {"prov:value": 12345}),
            Entity("s3://Bucket/key"),
            Entity("g", {"prov:label": f"{'x' * 70}", "note": "orders export", "filename": "y.z"}),
        ]
    )
    db.graph.add(graph)
    parts = {"d oRD": "a", "Y EXPORT": "b", "зАКАЗ": "c", '"50%_[X]*\\': "d", "PUT.T": "e"}
    parts |= {"234": "f", "bucket/K": "s3://Bucket/key", "orders": "a", "export": "b"}
    for part, id in parts.items():
        assert [vertex.id for vertex in db.graph.find_by_part(part, 5)] == [id], part
    assert db.graph.find_by_part("y.z", 5) == db.graph.find_by_part("L*d", 5) == []
    assert len(db.graph.find_by_part("o", 2)) == 2
    assert [vertex.id for vertex in db.graph.find_titled("Output.txt")] == ["e"]
    assert [vertex.id for vertex in db.graph.find_titled("12345")] == ["f"]
    assert db.graph.find_titled("y.z") == []


def test_the_newest_run_stands_for_a_label(db):
    for n in range(70):
        run = Activity(f"r{n}", attributes={"prov:label": "load"})
        run.see(n + 1)
        db.graph.add([run])
    assert [vertex.id for vertex in db.graph.find_by_part("OA", 5)] == ["r69"]
