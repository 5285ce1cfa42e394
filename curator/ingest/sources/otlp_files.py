"""Imports a file of OTLP/JSON requests, in the way that the server takes them."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BufferedIOBase, BytesIO
from itertools import chain

from curator.formats.logs.reading_rules import NO_RULES
from curator.ingest.intake import Intake, Outcome
from curator.ingest.pipeline import BATCH_BYTES, Pipeline
from curator.ingest.sources.deliveries import Delivery, receipt_for
from curator.model.errors import BadInput, CuratorError
from curator.model.limits import MAX_REQUEST_BYTES

_is_metrics = re.compile(rb'\s*+\{\s*+"resourceMetrics"').match


def import_otlp(pipeline: Pipeline, start: bytes, file: BufferedIOBase, path: str) -> int:
    """Import the requests, and return how many were skipped because they held metrics.

    `start` is the beginning of the file, which has been read already.
    """
    outcomes: list[Outcome] = []
    intake = Intake(pipeline, NO_RULES, None, outcomes.append)
    seen, waiting, metrics = set[str](), 0, 0
    for number, data in enumerate(_requests(start, file)):
        if _is_metrics(data):
            metrics += 1
        elif (receipt := receipt_for(b"otlp", None, data)) not in seen:
            seen.add(receipt)
            intake.add(number, Delivery("otlp-file", data, None, path, path, receipt))
            if (waiting := waiting + len(data)) >= BATCH_BYTES:
                intake.work()
                waiting = 0
    while intake.is_busy:
        intake.work()
    for failure in filter(None, (outcome.failure for outcome in outcomes)):
        raise CuratorError(failure)
    return metrics


def _requests(start: bytes, file: BufferedIOBase) -> Iterator[bytes]:
    """Yield each line, or each run of lines where a request was printed with indents."""
    lines = chain(
        BytesIO(start.removeprefix(BOM_UTF8) + file.readline(MAX_REQUEST_BYTES + 1)),
        iter(lambda: file.readline(MAX_REQUEST_BYTES + 1), b""),
    )
    request = bytearray()
    for line in filter(bytes.strip, lines):
        is_indented = request[:3].rstrip() == b"{" and not line.startswith(b"{")
        if request and not is_indented:
            yield bytes(request.strip())
            request.clear()
        request += line
        if len(request) > MAX_REQUEST_BYTES:
            raise BadInput(f"a request is larger than the limit of {MAX_REQUEST_BYTES >> 20} MiB")
    yield bytes(request.strip())
