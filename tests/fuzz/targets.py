"""Each target takes any bytes, and raises only if Curator has a fault."""

from contextlib import suppress
from datetime import UTC
from functools import cache
from pathlib import Path

from curator import Graph
from curator.analysis.checks.rules import read_rules
from curator.formats import documents
from curator.formats.logs.parser import LineParser
from curator.formats.logs.reading_rules import NO_RULES
from curator.formats.logs.times.timestamps import TimeReader
from curator.formats.openlineage.events import kept_events
from curator.ingest.assembly.assembler import Assembler, AssemblyProgress
from curator.ingest.assembly.lines import LineSplitter
from curator.ingest.intake import Intake
from curator.ingest.pipeline import Pipeline
from curator.ingest.sources.deliveries import Delivery
from curator.ingest.sources.tcp import joined
from curator.model.errors import BadInput, CuratorError
from curator.model.limits import MAX_REQUEST_BYTES
from curator.model.line import MARKER, read_line
from curator.server.listeners.forward_messages import read_message
from curator.server.listeners.msgpack_frames import NIL, Frames
from curator.server.listeners.spool import Spool
from curator.server.listeners.tcp_frames import TcpFrames
from curator.server.refusals import Refused
from curator.settings import SETTINGS_FILE, load_settings
from curator.store import connect
from curator.store.packed import Packer
from tests.support import whole


def line(data):
    """What is accepted can be stored, and written again with no change."""
    records = read_line(MARKER + _text(data)).document.records
    _check_records(records)


def layouts(data):
    """Reading runs of lines gives what reading them one by one does."""
    lines, results = LineSplitter().split(data + b"\n"), []
    for in_runs in (True, False):
        assembler = Assembler(
            LineParser(NO_RULES, TimeReader(UTC, 2 * 10**15)), "o", "s", AssemblyProgress()
        )
        if in_runs:
            assembler.add_lines(lines)
        else:
            for text in lines:
                assembler.add_line(text)
        assembler.stand_in_for_unfinished()
        results.append(assembler.take().events)
    assert results[0] == results[1]
    for event in results[0]:
        event.time = event.time or 0
        event.to_dict()


def forward(data):
    frames, start = Frames(MAX_REQUEST_BYTES), 0
    with suppress(Refused):
        while start < len(data) and (end := frames.end_in(data, start)):
            frame, start = data[start:end], end
            if frame != bytes([NIL]):
                (message := read_message(frame)).unpack()
                _deliver(Delivery("forward", message.entries, message.tag or None, "peer", "c"))


def syslog(data):
    """Where the network cuts the bytes makes no difference."""
    results = []
    for size in (len(data) or 1, 3):
        with Spool() as held:
            frames = TcpFrames(held)
            pieces = (data[at : at + size] for at in range(0, len(data), size))
            found = [frame for piece in pieces for frame in frames.split(piece)] + [frames.rest()]
        results.append([frame.lstrip(b"\r\n") for frame in found if frame.strip(b"\r\n")])
    assert results[0] == results[1]
    _deliver(Delivery("tcp", joined(results[0]), None, "peer", "c"))


def http(data):
    _deliver(Delivery("http", data, "tag", "peer", "c"))


def openlineage(data):
    _deliver(Delivery("openlineage", data, None, "peer", "c"))


def otlp(data):
    for format in ("otlp-json", "otlp-traces", "otlp-logs"):
        _deliver(Delivery(format, data, None, "peer", "c"))


def rules(data):
    if b"function" not in data:  # it would run a file
        Path("rules.toml").write_bytes(data)
        with suppress(CuratorError):
            read_rules(Path("rules.toml"))


def settings(data):
    SETTINGS_FILE.write_bytes(data)
    with suppress(CuratorError):
        load_settings()


def document(data):
    text = _text(data)
    try:
        if (format := documents.format_of(text)) == documents.OPENLINEAGE:
            list(kept_events(text))
            return
        records = documents.read(text, format).records
    except BadInput:
        return
    _check_records(records)


def _text(data):
    return data.decode(errors="backslashreplace")


def _check_records(records):
    packer, graph = Packer(), Graph(records)
    packer.add(records, 0)
    packer.pack()
    written = documents.write(graph, "json")
    assert whole(Graph(documents.read(written, "json").records)) == whole(graph), written


@cache
def _pipeline():
    return Pipeline(connect(":memory:"))


def _deliver(delivery):
    """Whatever it holds, it commits, and its events can be shown."""
    outcomes, logs = [], _pipeline().database.logs
    before, intake = logs.last_id(), Intake(_pipeline(), NO_RULES, UTC, outcomes.append)
    intake.add(0, delivery)
    while intake.is_busy:
        intake.work()
    assert [outcome.failure for outcome in outcomes] == [None]
    for event in logs.stored_events(before, logs.last_id()):
        event.to_dict()


TARGETS = {
    target.__name__: target
    for target in (
        line,
        layouts,
        forward,
        syslog,
        http,
        openlineage,
        otlp,
        rules,
        settings,
        document,
    )
}
