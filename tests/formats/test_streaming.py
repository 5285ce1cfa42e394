"""An export is written in pieces, and is either whole or an error."""

import io
import socket
import threading
import tracemalloc
from unittest.mock import patch

import pytest

from curator import Entity, Graph, Used
from curator.formats import documents, through_prov
from curator.formats.prov_json import read_prov_json
from curator.formats.sorted_graph import sorted_graph
from curator.model.errors import Unavailable
from curator.queries.questions.export import ExportRequest
from curator.queries.remote import RemoteService
from curator.server_connection import VERSION, VERSION_HEADER
from curator.store import StoreError
from curator.store.sql.graph.store import SqlGraphStore
from tests.formats.test_documents import AWKWARD, FOR_PROV, graph_of

pytestmark = pytest.mark.filterwarnings("ignore::prov.model.ProvWarning", "ignore:::rdflib")
IN_BUNDLES = """{
    "prefix": {"ex": "http://example.org/", "other": "http://example.net/"},
    "used": {"ex:u": {"prov:activity": "ex:p", "prov:entity": "ex:a"}},
    "bundle": {
        "ex:one": {"entity": {"ex:a": {"ex:n": 1}, "other:b": {}}},
        "ex:two": {"activity": {"ex:p": {}}, "agent": {"ex:ann": {}}}
    }
}"""


@pytest.mark.parametrize("format", ["json", *FOR_PROV])
def test_small_pieces_read_back_as_the_whole_does(format, monkeypatch):
    document = read_prov_json(IN_BUNDLES)
    graph = Graph([*AWKWARD, *document.records])
    graph.namespaces = set(document.namespaces)
    at_once = graph_of(documents.write(graph, format))
    monkeypatch.setattr(through_prov, "PIECE_STATEMENTS", 1)
    assert graph_of(documents.write(graph, format)) == at_once
    assert at_once == graph or format == "ttl"
    assert documents.write(Graph(), format) or format in ("ttl", "trig")


@pytest.mark.parametrize("format", ["json", "dot", "graphml"])
def test_the_order_of_pages_and_their_repeats_do_not_matter(format):
    pages = [Graph([record]) for record in AWKWARD]
    for order in (pages * 2, pages[::-1]):
        with sorted_graph(order, set()) as graph:
            assert "".join(documents.pieces(graph, format)) == documents.write(AWKWARD, format)


@pytest.mark.parametrize("format", ["json", "provn", "dot", "graphml"])
def test_memory_does_not_follow_the_number_of_pages(format):
    def peak(count):
        pages = (Graph([Entity(f"e{n}"), Used(f"a{n}", f"e{n}")]) for n in range(count))
        tracemalloc.start()
        with sorted_graph(pages, set()) as graph:
            assert sum(map(len, documents.pieces(graph, format))) > count
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    few = peak(300)
    assert peak(1500) < 1.5 * few + 20_000


def test_a_store_that_fails_midway_prints_nothing(db, cli):
    db.graph.add(AWKWARD)

    def pages(_store):
        yield "1", AWKWARD
        raise StoreError("The store has gone.")

    with patch.object(SqlGraphStore, "pages", pages):
        result = cli("export", "--format", "ttl", status=1)
    assert (result.stdout, "has gone" in result.stderr) == ("", True)


def test_a_remote_export_is_the_local_one_with_its_losses(db, cli, serve):
    db.graph.add(read_prov_json(IN_BUNDLES).records)
    local = cli("export", "--format", "ttl")
    remote = cli("export", "--format", "ttl", "--db", f"http://127.0.0.1:{serve().ports['http']}")
    assert graph_of(remote.stdout) == graph_of(local.stdout)
    assert "no bundles" in remote.stderr


def test_a_download_that_is_cut_short_is_an_error():
    head = f"HTTP/1.1 200 OK\r\n{VERSION_HEADER}: {VERSION}\r\nContent-Length: 999\r\n\r\n"

    def answer():
        with listener.accept()[0] as connection:
            while not connection.recv(1 << 16).endswith(b"}"):
                pass
            connection.sendall(head.encode() + b'{"document": "", "losses": []}\n<a> <b> <c> .\n')

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        service = RemoteService(f"http://127.0.0.1:{listener.getsockname()[1]}", None)
        with pytest.raises(Unavailable, match="complete message body"):
            service.export(ExportRequest(format="ttl"), io.BytesIO())
        service.close()
