"""A bad client costs bounded memory and time, and disturbs no other."""

import gzip
import random
import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import msgpack
import pytest

from tests.servers import forward_message, read_message, read_to_end
from tests.support import eventually

GZIP = {"Content-Encoding": "gzip"}
POST = b"POST /api/v1/events HTTP/1.1\r\nHost: localhost\r\n"


def peak_megabytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) >> 10


def locked():
    connection = sqlite3.connect("curator.db", isolation_level=None)
    connection.execute("BEGIN IMMEDIATE")
    return closing(connection)


def test_a_bomb_is_not_unpacked(server):
    bomb = gzip.compress(bytes(16 << 20)) * 256  # 4 GiB
    server.post(bomb, 413, GZIP)
    message = msgpack.packb(["app", bomb, {"compressed": "gzip", "chunk": "c"}])
    assert server.exchange("forward", message) == b""
    assert server.metric("refused_total", reason="too_large") == 2
    assert peak_megabytes(server) < 400


def test_endless_empty_gzip_members_are_given_up_on(serve):
    server = serve(limits={"UNPACKING_SECONDS": 0.05})
    assert "too long" in server.post(gzip.compress(b"") * 1_000_000, 413, GZIP)["detail"]


def test_unfinished_messages_wait_on_disk_up_to_a_total(serve):
    server = serve(limits={"ARRIVING_TOTAL_BYTES": 500 << 20})
    start = b"\x92\xa1t\xc6" + (60 << 20).to_bytes(4) + bytes(59 << 20)
    with ExitStack() as connections:
        for _ in range(10):
            with suppress(ConnectionError):
                connections.enter_context(server.connect("forward")).sendall(start)
        eventually(lambda: server.metric("refused_total", reason="overloaded"))
        assert server.post(["still served"])["events"] == 1
    assert peak_megabytes(server) < 200


@pytest.mark.parametrize(
    ("protocol", "start"),
    [
        ("http", b""),
        ("http", POST),
        ("http", POST + b"Content-Length: 9999\r\n\r\n["),
        ("forward", b"\x92\xa1t\xda\xff\xff"),
    ],
    ids=["silent", "headers", "body", "frame"],
)
@pytest.mark.parametrize("trickles", [False, True])
def test_a_stalled_client_is_dropped(serve, protocol, start, trickles):
    server = serve(limits={"STALL_SECONDS": 0.3})
    with server.connect(protocol) as connection, suppress(ConnectionError):
        connection.sendall(start)
        for _ in range(600 * trickles):
            connection.sendall(b"A")
            time.sleep(0.05)
        read_to_end(connection)
    assert server.metric("refused_total", protocol=protocol, reason="stalled") >= 1
    assert server.events() == []


def test_an_idle_forward_connection_stays(serve):
    server = serve(limits={"STALL_SECONDS": 0.1})
    with server.connect("forward") as connection:
        for chunk in ("1", "2"):
            connection.sendall(forward_message(["line"], chunk=chunk))
            assert read_message(connection)
            time.sleep(0.4)


@pytest.mark.parametrize("protocol", ["http", "forward", "tcp"])
def test_idle_connections_do_not_shut_others_out(serve, protocol):
    server = serve(limits={"CONNECTIONS_A_PORT": 5})
    with ExitStack() as stack:
        idle = [stack.enter_context(server.connect(protocol)) for _ in range(20)]
        assert read_to_end(idle[14]) == b""
        server.post(["http"])
        server.exchange("forward", forward_message(["forward"]))
        server.exchange("tcp", b"tcp\n")
        assert sorted(server.messages(3)) == ["forward", "http", "tcp"]


def test_garbage_on_every_port(server):
    chance = random.Random(1)
    for protocol, start in (("http", b""), ("http", POST), ("forward", b"\x93\xa1t"), ("tcp", b"")):
        for _ in range(50):
            server.exchange(protocol, start + chance.randbytes(chance.randrange(2000)))
    for _ in range(100):
        server.post(chance.choice([b"", b"[{"]) + chance.randbytes(300).replace(b"\x1f", b""))
        server.exchange("forward", msgpack.packb(["t", chance.randbytes(300)]))
    assert server.post(["still served"], tag="good")["events"] == 1
    assert server.stop() == 0
    assert server.log.count("Refused") < 10


def test_overload_gives_503_or_stops_reading_and_loses_nothing(serve):
    server = serve(limits={"QUEUE_BYTES": 40_000, "QUEUE_WAIT_SECONDS": 0.1})
    filler = {"level": "info", "message": "x" * 10_000}
    with server.connect("forward") as connection, ThreadPoolExecutor() as pool:
        with locked():
            sending = pool.submit(connection.sendall, forward_message([filler]) * 3000)
            eventually(lambda: server.metric("queue_bytes") >= 40_000)
            reply = server.http.post("/api/v1/events", content=b'"turned away"')
            assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")
            assert server.metric("queue_bytes") <= 50_000
            assert not sending.done()
        sending.result()
        connection.sendall(forward_message([filler], chunk="last"))
        read_message(connection)
    assert len(server.events()) == 3001


def test_a_locked_store_is_temporary(server):
    with server.connect("forward") as connection:
        with locked():
            connection.sendall(forward_message(["waited"], chunk="c"))
            assert "locked" in server.post(["retried"], 503)["detail"]
            eventually(lambda: server.http.get("/healthz").status_code == 503)
            assert server.metric("store_up") == 0
            assert server.get("stats")["events"] == 0
        assert read_message(connection) == {b"ack": b"c"}
    server.post(["retried"])
    assert server.http.get("/healthz").status_code == 200
    assert server.messages() == ["waited", "retried"]


def test_queries_that_cannot_run_do_not_stop_ingest(serve):
    server = serve(limits={"QUERIES_AT_ONCE": 0, "QUERY_WAIT_SECONDS": 1})
    with ThreadPoolExecutor(60) as pool:
        queries = [pool.submit(server.get, "stats", 503) for _ in range(60)]
        assert server.post(["line"])["events"] == 1
    assert all("Too many queries" in query.result()["detail"] for query in queries)
