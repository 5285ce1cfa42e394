import hashlib
import os
import uuid
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from pathlib import Path

import pytest
from prov.model import ProvDocument

import curator
from curator import Activity, Entity, Graph, Literal, Used, WasDerivedFrom
from curator.formats import to_prov
from tests.support import run_python

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def test_new_ids_are_distinct_version_7_uuids_in_time_order():
    ids = [Entity().id for _ in range(5000)]
    assert len(set(ids)) == 5000
    assert {(uuid.UUID(id).version, uuid.UUID(id).variant) for id in ids} == {(7, uuid.RFC_4122)}
    assert [id[:13] for id in ids] == sorted(id[:13] for id in ids)


def test_versions_and_files(tmp_path):
    table = Entity.version("orders", 7)
    assert (table.id, table.label) == ("orders@7", "orders")
    Path("a.txt").write_bytes(b"hello")
    digest = hashlib.sha256(b"hello").hexdigest()
    assert Entity.file("a.txt").id == f"{tmp_path}/a.txt@sha256:{digest}"
    assert Entity.file(Path("a.txt"), name="s3://b/a").id == f"s3://b/a@sha256:{digest}"
    assert Entity.file("never read", "n", version="v2").id == "n@v2"


@pytest.mark.parametrize("path", ["missing", "pipe", "nul\0"])
def test_an_unreadable_file_gives_the_bare_name_marked(path):
    os.mkfifo("pipe")
    entity = Entity.file(path)
    assert entity.id == os.path.abspath(path)
    assert entity.text("curator:unreadable")


class Hostile:
    def __str__(self):
        raise RuntimeError


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ([2, 1, 2, None], [1, 2]),
        (None, None),
        (Path("/a"), ["/a"]),
        (Enum("Colour", {"RED": "red"}).RED, ["red"]),
        (NOON, [Literal("2026-03-01T12:00:00+00:00", "xsd:dateTime")]),
        (date(2026, 3, 1), [Literal("2026-03-01", "xsd:date")]),
        (Decimal("1E+2"), [Literal("100", "xsd:decimal")]),
        (Decimal("1E+999999999"), ["1E+999999999"]),
        (float("-inf"), [Literal("-INF", "xsd:double")]),
        (2**64, [Literal("18446744073709551616", "xsd:integer")]),
        (Literal("7", "xsd:int"), [7]),
        (Hostile(), ["<unprintable Hostile>"]),
    ],
)
def test_any_value_becomes_an_attribute(given, values):
    entity = Entity("e", {"key": "replaced"})
    entity.set_attribute("key", given)
    assert entity.attributes.get("key") == values


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("WasGeneratedBy", ("a", "b", NOON)),
        ("Used", ("a", "b", NOON)),
        ("WasInformedBy", ("a", "b")),
        ("WasStartedBy", ("a", "b", "c", NOON)),
        ("WasEndedBy", ("a", None, "c", NOON)),
        ("WasInvalidatedBy", ("a", "b", NOON)),
        ("WasDerivedFrom", ("a", "b", "c", "d", "e")),
        ("WasRevisionOf", ("a", "b", "c")),
        ("WasQuotedFrom", ("a", "b")),
        ("HadPrimarySource", ("a", "b")),
        ("WasAttributedTo", ("a", "b")),
        ("WasAssociatedWith", ("a", "b", "c")),
        ("ActedOnBehalfOf", ("a", "b", "c")),
        ("WasInfluencedBy", ("a", "b")),
        ("HadMember", ("a", "b")),
        ("AlternateOf", ("a", "b")),
        ("SpecializationOf", ("a", "b")),
        ("MentionOf", ("a", "b", "c")),
    ],
)
def test_each_relation_means_what_the_prov_package_means(name, arguments):
    expected = ProvDocument()
    expected.set_default_namespace("urn:curator:")
    getattr(expected, name[0].lower() + name[1:])(*arguments)
    assert to_prov(Graph([getattr(curator, name)(*arguments)])) == expected


def test_an_edge_takes_vertices_or_ids_and_its_id_follows_its_content():
    edge = Used(Activity("a"), Entity("e"))
    assert edge.id == Used("a", "e").id
    others = [Used("e", "a"), Used("a", "e", NOON), Used("a", "e", identifier="u"), Used("a")]
    assert len({edge.id, *(other.id for other in others)}) == 5
    edge.set_attribute("prov:time", NOON)
    assert edge.id == others[1].id


def test_the_edge_id_recipe_is_the_documented_one():
    edge = WasDerivedFrom("é", "a", attributes={"z": [True, 1], "b": "x"})
    text = rb'wasDerivedFrom"\u00e9""a"""{"b":["x"],"z":[1,true]}'
    assert edge.id == hashlib.blake2b(text).hexdigest()[:32]


def test_a_graph_does_not_change_the_records_it_is_given():
    first = Entity("e", {"n": 1})
    graph = Graph([first, Entity("e", {"n": 2})])
    assert (first.attributes, graph.vertex("e").attributes) == ({"n": [1]}, {"n": [1, 2]})
    assert graph.find({"n": 2}) == [graph.vertex("e")]


def test_importing_curator_loads_the_standard_library_only():
    code = """
import sys, threading
before = set(sys.modules)
import curator
loaded = {name.partition(".")[0] for name in set(sys.modules) - before}
print(sorted(loaded - sys.stdlib_module_names), threading.active_count())
"""
    assert run_python(code).stdout == "['curator'] 1\n"
