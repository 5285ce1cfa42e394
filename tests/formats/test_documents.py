"""Every format but PROV-JSON, against real files and other programs' readers."""

import json
import logging
import socket
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import networkx
import pytest
import rdflib
from hypothesis import given
from prov.model import ProvDocument

from curator import (
    Activity,
    Entity,
    Graph,
    ProvJsonSerializer,
    ProvNSerializer,
    Used,
    WasDerivedFrom,
    WasGeneratedBy,
)
from curator.formats import documents, to_prov
from tests import strategies
from tests.support import needs, whole

pytestmark = pytest.mark.filterwarnings("ignore::prov.model.ProvWarning", "ignore:::rdflib")
FOR_PROV = {
    "provn": {"format": "provn"},
    "xml": {"format": "xml"},
    "jsonld": {"format": "jsonld"},
    "ttl": {"format": "rdf", "rdf_format": "turtle"},
    "trig": {"format": "rdf", "rdf_format": "trig"},
}
ODD = '//a "b" <c> & \\N é 😀 %41 -.'
AWKWARD = Graph(
    [
        Entity(ODD, {"prov:label": ODD + "\n&lt;", "9 odd": [1, 1.5, True, 2**40], "j": {"a": 1}}),
        Activity("-", "2026-03-01T10:00:00.100000Z", attributes={"curator:status": "failed"}),
        Entity("document"),
        Used("-", ODD),
        WasGeneratedBy("document", "-", "2026-03-01T10:00:00.5+01:00"),
        WasDerivedFrom("document", "17", attributes={"curator:inferred": True}),
    ]
)


def graph_of(text):
    document = documents.read(text, documents.format_of(text))
    assert document.problems == []
    graph = Graph(document.records)
    graph.namespaces = document.namespaces
    return graph


def test_every_real_file_imports_and_rebuilds_the_same(corpus, cli, db):
    files = list(corpus.glob("real-prov/*/*"))
    counts = cli.json("import", corpus / "real-prov")
    assert (counts["events"], counts["rejected"]) == (len(files), 0)
    before = whole(db.graph.load())
    subprocess.run([sys.executable, "-m", "curator", "rebuild"], check=True, capture_output=True)
    assert whole(db.graph.load()) == before
    assert db.graph.vertex("https://www.esmvaltool.org/authorSchlund, Manuel").kinds == {"agent"}
    estimation = cli.json("show", "niiri:contrast_estimation_id")
    assert (estimation["kinds"], estimation["label"]) == (["activity"], "Contrast estimation")


@pytest.mark.parametrize(
    "names", ["pc1/pc1 json provn xml ttl", "cwltool/revsort json provn xml"], ids=str
)
def test_one_run_is_the_same_graph_in_each_form(corpus, names):
    start, *endings = names.split()
    first, *rest = (graph_of((corpus / f"real-prov/{start}.{e}").read_text()) for e in endings)
    assert (len(first.edges) > 20, rest) == (True, [first] * len(rest))


@pytest.mark.parametrize("format", FOR_PROV)
@pytest.mark.slow
def test_an_export_is_read_back_by_curator_and_by_prov(cli, db, format):
    cli("demo", "--no-serve")
    db.graph.add(AWKWARD)
    Path("out").write_text(text := cli("export", "--format", format).stdout)
    assert graph_of(text) == db.graph.load()
    theirs = ProvDocument.deserialize("out", **FOR_PROV[format])
    assert len(theirs.get_records()) == len(to_prov(db.graph.load()).get_records())
    if format in ("ttl", "trig"):
        assert len(rdflib.Dataset().parse("out", format=format)) > 100


@pytest.mark.parametrize("format", ["provn", "xml", "jsonld"])
def test_the_conformance_suite_comes_back(corpus, format):
    for path in corpus.glob("prov-suite/*.json"):
        graph = graph_of(path.read_text())
        if format != "jsonld" or all(e.relation != "mentionOf" for e in graph.edges.values()):
            assert graph_of(text := documents.write(graph, format)) == graph, path
        if format == "provn":
            assert ProvDocument.deserialize(content=text, format="provn") == to_prov(graph), path


@given(strategies.records(strategies.ids))
def test_a_line_of_provn_says_what_one_of_json_does(records):
    provn, as_json = ProvNSerializer(), ProvJsonSerializer()
    line = provn.serialize(records)
    assert (line.isascii(), line.isprintable()) == (True, True)
    expected = Graph(as_json.deserialize(as_json.serialize(records)))
    assert whole(Graph(provn.deserialize(f"INFO @prov: seq=1 {line} more"))) == whole(expected)


def test_a_service_can_log_provn(make_service, cli):
    formatter = logging.Formatter("%(levelname)s:%(name)s:%(message)s")
    service = make_service(serializer=ProvNSerializer(), formatter=formatter, key="k")
    with service.prov.activity("a", used=[f"in {n}" for n in range(300)]) as step:
        step.generated(ODD)
    assert all("endDocument" in line and len(line) < 3600 for line in service.lines())
    assert cli.json("ingest", "app.log")["rejected"] == 0
    assert len(cli.json("ancestors", ODD)["vertices"]) == 303


@needs("dot")
def test_graphviz_shows_text_as_text():
    dot = documents.write(AWKWARD, "dot")
    drawn = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    texts = [each.text for each in ElementTree.fromstring(drawn.stdout).iterfind(".//{*}text")]
    assert (drawn.stderr, {ODD, "&lt;", "used", "document"} <= set(texts)) == (b"", True)


def test_networkx_reads_graphml_and_xml_has_no_control_characters():
    graph = Graph([*AWKWARD, Entity("nul\0", {"a\1": "\0\b\\b"})])
    found = networkx.parse_graphml(documents.write(graph, "graphml"))
    assert (len(found), found.edges["-", ODD]["relation"]) == (5, "used")
    assert found.nodes["nul\\x00"]["attribute:a\\x01"] == "\\x00\\x08\\b"
    assert graph_of(documents.write(graph, "xml")).vertex("nul\0").text("a\1") == "\\u0000\\b\\b"


def test_the_api_exports_each_format(server):
    server.post([f"@prov: {ProvJsonSerializer().serialize(list(AWKWARD))}"])
    for format in FOR_PROV:
        assert graph_of(server.http.get(f"/api/v1/export?format={format}").text) == AWKWARD


PROV_XML = '<prov:document xmlns:prov="http://www.w3.org/ns/prov#" xmlns:ex="http://e/">\n'
TURTLE = "@prefix prov: <http://www.w3.org/ns/prov#> .\n<http://e/a> a prov:Entity .\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("document\nentity(a)\n  entity(b c)\nendDocument", "line 3, column 12: expected ')'"),
        ("document\nentity(a)\n", "line 3, column 1: expected a statement or 'endDocument'"),
        ("document entity(a) endDocument\nentity(b)", "more text follows"),
        (PROV_XML + '<prov:entity prov:id="ex:a">\n</prov:document>', "line 3"),
        (PROV_XML + '<prov:entity prov:id="ex:a"/>\n<prov:thing/></prov:document>', "line 3"),
        ("<html lang='en'></html>", "not PROV-XML"),
        (TURTLE + "<http://e/b> a ; .", "line 3"),
        (TURTLE + "<http://e/b> a nope:x .", "line 3: Prefix"),
        (TURTLE + '<http://e/b> prov:value "open', "Turtle"),
        ("@prefix ex: <http://e/> . ex:a ex:b ex:c .", "not PROV-O"),
        ('{"@context": [],\n "@graph": [}', "line 2"),
        ('{"@context": [], "@graph": [{"@type": "Thing"}]}', "not valid PROV-JSONLD"),
        ('[{"eventTime": "2026-03-01T10:00:00Z"},\n{"eventTime"', "line 2"),
        ("2026-03-01 INFO started", "curator ingest"),
    ],
)
def test_a_broken_document_gives_its_place_and_stores_nothing(cli, text, message):
    Path("broken").write_text(text)
    assert message in cli("import", "broken", status=1).stderr
    assert cli.json("stats")["events"] == 0


def test_reading_opens_no_file_and_no_connection(cli):
    Path("secret").write_text("s3cret")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        entities = f'<!DOCTYPE d SYSTEM "{url}" [<!ENTITY e SYSTEM "{Path("secret").absolute()}">]>'
        entity = '<prov:entity prov:id="ex:a"><ex:v>&e;</ex:v></prov:entity></prov:document>'
        Path("a.xml").write_text(entities + PROV_XML + entity)
        context = [url, {"ex": "http://e/"}]
        graph = [{"@type": "Entity", "@id": "ex:ld"}]
        Path("b.jsonld").write_text(json.dumps({"@context": context, "@graph": graph}))
        Path("c.ttl").write_text(f"{TURTLE}<> <http://www.w3.org/2002/07/owl#imports> <{url}> .")
        assert "DOCTYPE" in cli("import", "a.xml", "b.jsonld", "c.ttl", status=1).stderr
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert cli.json("stats")["vertices"] == 2


def test_blank_nodes_and_subclasses_in_turtle():
    text = f"""{TURTLE} @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    <http://e/Fit> rdfs:subClassOf prov:Activity . <http://e/fit> a <http://e/Fit> .
    <http://e/a> prov:wasGeneratedBy [ a prov:Activity ; prov:used <relative> ] ."""
    graph = graph_of(text)
    assert (graph, graph.vertex("http://e/fit").kinds) == (graph_of(text), {"activity"})
    assert "file:///relative" in graph.ancestors("http://e/a")


def test_a_missing_extra_is_named(cli, monkeypatch):
    documents._function.cache_clear()
    monkeypatch.delitem(sys.modules, "curator.formats.prov_o", raising=False)
    monkeypatch.setitem(sys.modules, "rdflib", None)
    Path("a.ttl").write_text(TURTLE)
    assert "pip install '.[formats]'" in cli("import", "a.ttl", status=1).stderr
