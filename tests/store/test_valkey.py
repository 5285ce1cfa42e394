"""What is particular to Valkey and Redis."""

import itertools
from pathlib import Path
from unittest.mock import patch

import pytest
from valkey.crc import key_slot

from curator import Entity, Graph, WasAssociatedWith, WasDerivedFrom
from curator.store import StoreError, connect
from curator.store.valkey.client import ValkeyClient
from tests.databases import PASSWORD, Cluster, Valkey, free_port
from tests.servers import ndjson
from tests.stores import needs_server
from tests.support import derivation, eventually

pytestmark = needs_server("valkey")
SIZES = {b"set": "SCARD", b"zset": "ZCARD", b"hash": "HLEN", b"string": "STRLEN"}


def keys_of(server, url):
    return server.run("KEYS", url.rpartition("=")[2] + "*")


def test_a_hub_and_a_common_value_are_spread_over_the_shards(servers):
    cluster, count = servers["cluster"], 6000
    url = cluster.new_url()
    with connect("curator.db", url) as db:
        for start in range(0, count, 50):
            ids = [f"{{same}}{n}" for n in range(start, start + 50)]
            db.graph.add([Entity(id, {"owner": "ann"}) for id in ids])
            db.graph.add([WasAssociatedWith(id, "service") for id in ids])
        assert (
            len(db.graph.find({"owner": "ann"}))
            == len(db.graph.edges_of(["service"], False))
            == count
        )
    members = []
    for shard in cluster.shards:
        with shard.admin() as client:
            keys, kinds, sizes = keys_of(shard, url), client.pipeline(False), client.pipeline(False)
            for key in keys:
                kinds.type(key)
            for key, kind in zip(keys, kinds.execute(), strict=True):
                sizes.execute_command(SIZES[kind], key)
            members.append(sizes.execute())
    assert max(map(max, members)) < count / 30
    assert max(map(sum, members)) < 1.2 * min(map(sum, members))


def test_removing_the_last_holders_of_a_label_spares_those_that_arrive_meanwhile(servers):
    # So many are spread over parts.
    old, new = ([f"{age}{n}" for n in range(70)] for age in ("old", "new"))
    url, run = servers["valkey"].new_url(), ValkeyClient.run

    def add(ids):
        with connect("other.db", url) as other:
            other.graph.add([Entity(id, {"prov:label": "report"}) for id in ids])

    def late_run(client, commands):
        if next(countdown) == 0:
            add(new)
        return run(client, commands)

    for trips in itertools.count():
        add(old)
        countdown = itertools.count(trips, -1)
        with patch.object(ValkeyClient, "run", late_run), connect("curator.db", url) as db:
            db.graph.remove_vertices(old)
            is_too_late, countdown = next(countdown) >= 0, itertools.count(1)
            if is_too_late:
                assert (trips > 9, db.graph.labels_from("rep", 9)) == (True, [])
                break
            assert {each.id for each in db.graph.find({"prov:label": "report"})} == {*new}, trips
            assert db.graph.labels_from("rep", 9) == ["report"], trips
            db.graph.remove_vertices(new)


def test_a_key_is_followed_while_it_moves_to_another_shard(servers):
    cluster = servers["cluster"]
    url = cluster.new_url()
    with connect("curator.db", url) as db:
        db.graph.add([WasDerivedFrom("b", "a")])
        key = url.rpartition("=")[2].encode() + b"{}:o:b"
        (old,) = (shard for shard in cluster.shards if key in keys_of(shard, url))
        new = next(shard for shard in cluster.shards if shard is not old)
        slot, ids = key_slot(key), {s: s.run("CLUSTER", "MYID") for s in (old, new)}
        new.run("CLUSTER", "SETSLOT", slot, "IMPORTING", ids[old])
        old.run("CLUSTER", "SETSLOT", slot, "MIGRATING", ids[new])
        moved = old.run("CLUSTER", "GETKEYSINSLOT", slot, 9999)
        old.run("MIGRATE", "127.0.0.1", new.port, "", 0, 5000, "AUTH", PASSWORD, "KEYS", *moved)
        db.graph.add([WasDerivedFrom("b", "while")])
        for shard in (new, old):
            shard.run("CLUSTER", "SETSLOT", slot, "NODE", ids[new])
        db.graph.add([WasDerivedFrom("b", "after")])
        assert set(db.graph.ancestors("b").vertices) == {"a", "b", "while", "after"}


def test_settings_that_could_lose_data_are_named_at_the_start(cli, serve):
    def warnings():
        return cli("ingest", "app.log", "--graph", server.url("x")).stderr

    Path("app.log").write_text(derivation("b", "a") + "\n")
    with Valkey(is_durable=True) as server:
        assert "Warning" not in warnings()
        server.run("CONFIG", "SET", "appendfsync", "everysec", "maxmemory", "1gb")
        assert warnings().count("Warning") == warnings().count("appendfsync always") == 1
        server.run("CONFIG", "SET", "appendonly", "no", "maxmemory-policy", "allkeys-lru")
        # As on a hosted server.
        server.run("ACL", "SETUSER", "default", "-config")
        running = serve(graph=server.url("x"))
        for said in (warnings(), running.log):
            assert ("Set appendonly yes" in said, "noeviction" in said) == (True, True)
        server.run("FLUSHALL")
        running.post([derivation("d", "c")])
        eventually(lambda: "lacks vertices" in running.log)
        assert "`curator rebuild`" in warnings()
        assert cli.json("stats", "--graph", server.url("x"))["vertices"] == 2
        server.run("ACL", "SETUSER", "default", "+config")
        server.run("CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", 1)
        eventually(lambda: running.http.get("/healthz").status_code == 503)


def test_a_user_without_the_dangerous_commands(cli):
    Path("a.log").write_text(derivation("b", "a") + "\n")
    with Valkey() as server:
        server.run("ACL", "SETUSER", "default", "-@dangerous")
        assert (
            "does not show its settings"
            in cli("ingest", "a.log", "--graph", server.url("x")).stderr
        )
        assert len(cli.json("ancestors", "b", "--graph", server.url("x"))["vertices"]) == 2


def test_a_full_server_refuses_a_write_and_takes_it_later():
    graph = Graph(Entity(str(n), {"text": "s3cret" * 99}) for n in range(5000))
    with Valkey("--maxmemory", "3mb") as server, connect("curator.db", server.url("x")) as db:
        with pytest.raises(StoreError, match="maxmemory") as raised:
            db.graph.add(graph)
        assert "s3cret" not in str(raised.value)
        server.run("CONFIG", "SET", "maxmemory", 0)
        db.graph.add(graph)
        assert db.graph.load() == graph


def test_other_keys_are_left_alone_and_a_newer_format_is_refused(servers):
    server = servers["valkey"]
    server.run("SET", "shop:cart", "theirs")
    with connect("a.db", server.url("shop")) as one, connect("b.db", server.url("shop2")) as other:
        other.graph.add([Entity("e")])
        one.graph.clear()
        assert (server.run("GET", "shop:cart"), other.graph.counts()["entity"]) == (b"theirs", 1)
    server.run("SET", "shop{}:format", 2)
    with pytest.raises(StoreError, match="newer Curator: its format is 2"):
        connect("a.db", server.url("shop"))


def test_a_cluster_is_still_found_after_the_node_that_names_it_fails_over(serve):
    quick = "--cluster-node-timeout", 1000, "--masterauth", PASSWORD
    quick += "--repl-diskless-sync-delay", 0
    bus = "--cluster-enabled", "yes", "--cluster-port", free_port()
    with Cluster(*quick) as cluster, Valkey(*quick, *bus) as replica:
        first = cluster.run("CLUSTER", "MYID")
        cluster.run("CLUSTER", "MEET", "127.0.0.1", replica.port, bus[-1])
        eventually(lambda: first in replica.run("CLUSTER", "NODES"))
        replica.run("CLUSTER", "REPLICATE", first)
        server = serve(graph=cluster.new_url())
        server.post([derivation("b", "a")])
        eventually(lambda: replica.run("ROLE")[3] == b"connected" and replica.run("ROLE")[4] > 0)
        eventually(lambda: all(b"slave" in each.run("CLUSTER", "NODES") for each in cluster.shards))
        cluster.kill()
        body = ndjson([derivation(f"c{number}", "b") for number in range(20)])
        eventually(lambda: server.http.post("/api/v1/events", content=body).is_success, 90)
        eventually(lambda: server.http.get("/api/v1/descendants?id=b").is_success)
        assert len(server.get("descendants", id="b")["vertices"]) == 21
