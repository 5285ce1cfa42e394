"""A real server's Accumulo loses some of its processes."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from curator.store import connect
from tests.servers import ndjson
from tests.support import derivation, eventually
from tests.systems.accumulo.test_commands import failure

_RECOVERY_SECONDS = 300


def test_killing_a_tablet_server_during_ingest_loses_nothing_acknowledged(serve, cluster, url):
    server, acknowledged, is_over = serve(graph=f"{url}&timeout=10"), [], threading.Event()

    def send(sender):
        """Nothing is sent twice, so a retry cannot put back what was lost."""
        with server.client() as client:
            for number in itertools.takewhile(lambda _: not is_over.is_set(), itertools.count()):
                ids = [f"{sender}-{number}-{n}" for n in range(50)]
                body = ndjson([derivation(id, "source") for id in ids])
                reply = client.post("/api/v1/events", content=body, timeout=_RECOVERY_SECONDS)
                assert reply.status_code in (200, 503), reply.text
                if reply.is_success:
                    acknowledged.extend(ids)
                else:
                    is_over.wait(0.2)

    def await_progress():
        before = len(acknowledged)
        eventually(lambda: len(acknowledged) >= before + 1000, _RECOVERY_SECONDS)

    with ThreadPoolExecutor(3) as threads:
        sending = [threads.submit(send, name) for name in "abc"]
        try:
            # Each in turn, so that the one that has Accumulo's own metadata is killed too.
            for victim in list(cluster.tablet_servers):
                await_progress()
                with cluster.without(victim):
                    await_progress()
        finally:
            is_over.set()
    assert [each.result() for each in sending] == [None] * 3
    with connect("curator.db", url) as db:
        for upstream, ids in ((True, acknowledged), (False, ["source"])):
            assert {edge.source for edge in db.graph.edges_of(ids, upstream)} >= {*acknowledged}
        assert db.graph.descendants("source").vertices.keys() >= {*acknowledged}


@pytest.mark.parametrize("lost", ["tablet servers", "everything"])
def test_an_outage_gives_503_and_ends_with_no_restart(serve, cluster, url, lost):
    server, key = serve(graph=f"{url}&timeout=10"), {"Idempotency-Key": "k"}
    body = [derivation(f"e{n + 1}", f"e{n}") for n in range(20)]
    server.post([derivation("e0", "before")])
    others = [cluster.zookeeper, cluster.manager] if lost == "everything" else []
    with cluster.without(*cluster.tablet_servers, *others):
        assert "Cannot use the store" in server.post(body, 503, key)["detail"]
        assert "Cannot use the store" in server.get("stats", 503)["detail"]
        assert server.http.get("/healthz").status_code == 503
        # A command ends, although the client is still trying.
        assert "Cannot use the store" in failure(f"{url}&timeout=5", "stats")
    eventually(lambda: server.http.get("/healthz").is_success, _RECOVERY_SECONDS)
    assert server.post(body, headers=key) == {"events": 20, "records": 20, "rejected": 0}
    eventually(lambda: server.http.get("/api/v1/stats").is_success, _RECOVERY_SECONDS)
    assert len(server.get("ancestors", id="e20")["vertices"]) == 22
    assert (server.get("stats")["events"], "s3cret" in server.log) == (21, False)
    assert server.stop() == 0
