"""However the server ends, what it acknowledged is there, once."""

import itertools
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from curator.store import connect
from tests.servers import forward_message, ndjson, read_message
from tests.support import derivation, eventually


def batch(sender, number):
    """Some are large enough to take more than one commit."""
    size = 2500 if number % 10 == 9 else 20
    names = (f"{sender}-{number}-{n}" for n in range(size))
    return [
        {"level": "info", "message": derivation(name, "root") if n % 4 else name + " " * 3500}
        for n, name in enumerate(names)
    ]


def by_http(server, records, key):
    with server.client() as client:
        headers = {"Idempotency-Key": key}
        client.post("/api/v1/events", content=ndjson(records), headers=headers).raise_for_status()


def by_forward(server, records, key):
    with server.connect("forward") as connection:
        connection.sendall(forward_message(records, chunk=key))
        assert read_message(connection) == {b"ack": key.encode()}


def test_twenty_kills_lose_and_double_nothing(server):
    is_over, retries = threading.Event(), []

    def keep_sending(send):
        sent = []
        for number in itertools.takewhile(lambda _: not is_over.is_set(), itertools.count()):
            records = batch(send.__name__, number)
            eventually(lambda r=records, n=number: attempt(send, r, f"{send.__name__}{n}"), 120)
            sent += [record["message"] for record in records]
        return sent

    def attempt(send, records, key):
        try:
            send(server, records, key)
        except (OSError, httpx.HTTPError):
            retries.append(key)
            return False
        return True

    chance = random.Random(20)
    with ThreadPoolExecutor() as pool:
        senders = [pool.submit(keep_sending, send) for send in (by_http, by_forward)]
        try:
            for _ in range(20):
                time.sleep(chance.uniform(0.05, 0.5))
                # Alone, it leaves a writer that races the next server's.
                chance.choice([server.kill, server.process.kill])()
                server.process.wait()
                server.start()
        finally:
            is_over.set()
        sent = [message for sender in senders for message in sender.result()]
    assert len(set(retries)) > 10
    assert sorted(server.messages()) == sorted(sent)
    with connect("curator.db") as database:
        assert database.graph.counts()["edges"] == sum("@prov" in message for message in sent)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_finishes_what_was_accepted(server, number):
    records = [{"level": "info", "message": f"line {n}"} for n in range(60_000)]
    with (
        ThreadPoolExecutor() as pool,
        server.connect("forward") as forward,
        server.connect("tcp") as tcp,
        server.connect("http"),
    ):
        posting = pool.submit(server.post, records)
        eventually(lambda: server.metric("queue_bytes") or posting.done())
        forward.sendall(forward_message(records[:50]) + forward_message(records[:5], chunk="c"))
        tcp.sendall(b"INFO:app:a line\nINFO:app:and half of one")
        os.killpg(server.process.pid, number)
        assert read_message(forward) == {b"ack": b"c"}
        assert posting.result()["events"] == 60_000
        assert server.process.wait(60) == 0
    assert len(server.events()) == 60_057


def test_the_server_ends_if_its_writer_dies(server):
    pid = server.process.pid
    (writer,) = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    os.kill(int(writer), signal.SIGKILL)
    assert server.process.wait(60) == 1
    assert "writes to the store has died" in server.log
