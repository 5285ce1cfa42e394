"""Every way by which records reach a server. Nothing past this table looks at the protocol."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any


@dataclass(frozen=True)
class Source:
    # This is `module:function` in this package. It is imported when the first delivery comes.
    # The function takes a delivery, an offset in it and a TimeReader, and returns the next Block.
    function: str
    # An event's origin begins with this, unless its sender gave a tag.
    origin: str
    # The sender waits for the answer, so it can be told to try again while the store is down.
    can_retry: bool = True
    # Each connection is another program, whose lines continue no other connection's.
    is_per_connection: bool = False
    # The same data may come again at any time, so its receipts never expire.
    keeps_receipts: bool = False
    # The function commits a delivery by itself. It takes the pipeline, the data and the server's
    # reading rules, and returns the reply for the sender.
    is_upload: bool = False

    @cached_property
    def read(self) -> Callable[..., Any]:
        function: Callable[..., Any] = pkgutil.resolve_name(f"{__package__}.{self.function}")
        return function


SOURCES = {
    "http": Source("http_events:read", "http"),
    "forward": Source("forward:read", "forward", can_retry=False),
    "tcp": Source("tcp:read", "tcp", can_retry=False, is_per_connection=True),
    "openlineage": Source("openlineage:read", "openlineage"),
    "otlp-json": Source("otlp:read_json", "otlp"),
    "otlp-traces": Source("otlp:read_traces", "otlp"),
    "otlp-logs": Source("otlp:read_logs", "otlp"),
    "otlp-file": Source("otlp:read_json", "otlp", can_retry=False, keeps_receipts=True),
    "file": Source("file_uploads:commit", "file", is_upload=True),
    "document": Source("documents:commit", "document", is_upload=True),
}
