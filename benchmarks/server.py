"""Runs a real `curator serve`, with minimal clients that leave the cores to the server."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgpack


@dataclass
class Server:
    pid: int
    http_port: int
    forward_port: int
    url: str

    def megabytes(self) -> float:
        """Return the resident memory of all the server's processes. This works only on Linux."""
        pages = 0
        for status in Path("/proc").glob("[0-9]*/statm"):
            with suppress(OSError):
                if os.getsid(int(status.parent.name)) == self.pid:
                    pages += int(status.read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    async def request(
        self, start: str, body: bytes = b"", key: object = "", type: str = "application/json"
    ) -> tuple[int, bytes]:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.http_port)
        head = f"{start} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
        head += f"Content-Type: {type}\r\n"
        writer.write(
            f"{head}Idempotency-Key: {key}\r\nContent-Length: {len(body)}\r\n\r\n".encode()
        )
        writer.write(body)
        head_and_body = await reader.read()
        writer.close()
        return int(head_and_body.split()[1]), head_and_body.partition(b"\r\n\r\n")[2]

    async def post(self, body: bytes, sender: int, key: object) -> int:
        return (await self.request(f"POST /api/v1/events?tag=s{sender}", body, key))[0]

    async def traces(self, body: bytes, _sender: int, _key: object) -> int:
        return (await self.request("POST /v1/traces", body, type="application/x-protobuf"))[0]

    async def forward(self, entries: bytes, sender: int, key: object) -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.forward_port)
        writer.write(msgpack.packb([f"s{sender}", entries, {"chunk": str(key)}]))
        acknowledgement = msgpack.packb({"ack": str(key)})
        try:
            is_acknowledged = await reader.readexactly(len(acknowledgement)) == acknowledgement
        finally:
            writer.close()
        return 200 if is_acknowledged else 500


@contextmanager
def serving(store: Path | str, *options: object) -> Iterator[Server]:
    command = [sys.executable, "-m", "curator", "serve", "--json", "--db", store, *options]
    with subprocess.Popen(
        [*command, "--port=0", "--forward-port=0"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        try:
            yield Server(process.pid, **json.loads(process.stdout.readline()))
        finally:
            process.terminate()
