"""A file reads the same however it was compressed or encoded, and however its lines end."""

import codecs
import os
import shutil
import subprocess
import tracemalloc
from itertools import pairwise
from pathlib import Path

import pytest

from curator.ingest.assembly.lines import MAX_LINE_BYTES, LineSplitter
from curator.ingest.destination import StoreDestination
from curator.ingest.files import inputs
from curator.ingest.files.decoding import blocks_of, decoded
from curator.ingest.files.tail import Follower
from curator.model.limits import MAX_EVENT_BYTES
from curator.store import connect
from tests.support import CURATOR, all_events, derivation, events_of, ingest, needs

HEAD = "2026-03-01 10:00:00,123 ERROR shop: "
LOG = (
    f"{HEAD}café 😀 [prov=a]\nTraceback (most recent call last):\n  File x\n\nKeyError: 1\n"
    f"{HEAD}{derivation('b', 'a')}\n{HEAD}50% done\n{HEAD}60% done\n"
)
BAR = "\r".join(f"{n // 50:3}%|##   | {n}/5000 [00:01<00:09, 9.1it/s]" for n in range(5000))
ENDINGS = {"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst"}
each_program = pytest.mark.parametrize(
    "program", [pytest.param(name, marks=needs(name)) for name in ENDINGS]
)


def packed(program, data):
    return subprocess.run([program, "-c", "-1"], input=data, capture_output=True, check=True).stdout


def seen(db):
    events = sorted(all_events(db), key=lambda event: event.line)
    return [(e.line, e.time, e.level, e.service, e.message, e.activity, e.rejected) for e in events]


def clean(text=LOG):
    with connect(":memory:") as db:
        events_of(db, text, "clean.log")
        os.unlink("clean.log")
        return seen(db)


def failures(db, path):
    return inputs.ingest(StoreDestination(db), inputs.find_inputs([path])).failures


@each_program
def test_every_stream_of_a_compressed_file_is_read(db, program):
    data = LOG.encode()
    streams = [packed(program, data[:70]), packed(program, b""), packed(program, data[70:])]
    events_of(db, bytes(4).join(streams), f"app.log{ENDINGS[program]}")
    assert seen(db) == clean()


@each_program
def test_a_file_is_not_read_again_once_it_is_compressed(db, program):
    Path("logs").mkdir()
    events_of(db, "no time\nnor here\n", "logs/app.log")
    Path("logs/app.log").rename("logs/app.log.1")
    subprocess.run([program, "-k", "logs/app.log.1"], check=True)
    assert ingest(db, "logs").events == 0
    Path("logs/app.log.1").unlink()
    assert ingest(db, "logs").events == 0


@each_program
def test_a_cut_file_keeps_all_that_its_own_program_can_read(db, program):
    text = "".join(f"{HEAD}{os.urandom(40).hex()}\n" for _ in range(4000))
    whole, path = packed(program, text.encode()), Path(f"app.log{ENDINGS[program]}")
    path.write_bytes(whole[: len(whole) * 3 // 4])
    readable = subprocess.run([program, "-dc", path], capture_output=True).stdout
    for _ in range(2):
        assert f"The {program} data is cut short or damaged" in failures(db, path.name)[0]
        assert 500 < len(readable.splitlines()) - 1 <= len(all_events(db)) < 4000
    path.write_bytes(whole)
    ingest(db, path)
    assert seen(db) == clean(text)


@each_program
def test_damage_in_a_later_stream_is_reported(db, program):
    later = bytearray(packed(program, b"later\n"))
    later[1] ^= 0xFF
    Path("app.log").write_bytes(packed(program, LOG.encode()) + later)
    assert "cut short or damaged" in failures(db, "app.log")[0]
    assert seen(db) == clean()


@each_program
def test_a_bomb_is_read_in_bounded_memory(program):
    Path("bomb").write_bytes(packed(program, b"x" * (64 << 20)))
    splitter = LineSplitter()
    tracemalloc.start()
    with open("bomb", "rb") as raw:
        for block in blocks_of(decoded(raw)):
            splitter.split(block)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (splitter.rest_size, peak < 3 * MAX_LINE_BYTES) == (64 << 20, True)


@needs("xz")
def test_a_pipe_is_decoded_too(db):
    data = packed("xz", LOG.encode("utf-16"))
    subprocess.run([*CURATOR, "ingest", "-"], input=data, check=True)
    assert seen(db) == clean()


def test_an_archive_is_refused_however_it_is_compressed(db):
    Path("logs").mkdir()
    archive = shutil.make_archive("all", "xztar", "logs")
    assert "not archives" in failures(db, archive)[0]


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF16_LE + LOG.replace("\n", "\r\n").encode("utf-16-le"),
        codecs.BOM_UTF16_BE + LOG.encode("utf-16-be"),
        LOG.encode("utf-32"),
        LOG.replace("\n", "\r").encode(),
    ],
    ids=["UTF-16 LE", "UTF-16 BE", "UTF-32", "carriage returns"],
)
@pytest.mark.slow
def test_a_file_read_as_it_grows_reads_as_the_clean_one(db, data):
    Path("logs").mkdir()
    for start, end in pairwise([0, *range(7, len(data), 19), len(data)]):
        with open("logs/app.log", "ab") as file:
            file.write(data[start:end])
        ingest(db, "logs")
        assert ingest(db, "logs").events == 0
    assert seen(db) == clean()


def test_utf16_is_followed(db):
    with Follower(StoreDestination(db), ["app.log"], pytest.fail) as follower:
        for text in (LOG + f"{HEAD}half", LOG * 2):
            Path("app.log").write_text(text.replace("half", "caf"), "utf-16")
            follower.poll()
    assert seen(db) == clean(LOG * 2)


def test_utf16_with_no_mark_is_refused_with_the_reason(db):
    Path("app.log").write_text(LOG, "utf-16-le")
    assert "UTF-16 with no byte-order mark" in failures(db, "app.log")[0]


def lines_of(text, block=1 << 16):
    data = text.encode()
    splitter = LineSplitter(data[: 1 << 20])
    blocks = (data[at : at + block] for at in range(0, len(data), block))
    lines = [line for each in blocks for line in splitter.split(each)]
    return lines + (splitter.last_lines() if splitter.rest else [])


@pytest.mark.parametrize("block", [1, 7, 1000])
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("line 1\rline 2\r\rline 3\r", ["line 1", "line 2", "", "line 3"]),
        ("\rINFO a\rb\r", ["", "INFO a", "b"]),
        ("\rsaving a\rsaving b", ["\rsaving a\rsaving b"]),
        ("a\rb\rc\rd\n", ["a", "b", "c", "d"]),
        ("a\r\nb\r\r\nc", ["a", "b", "c"]),
        ("top\nINFO got a\rb [x]\n", ["top", "INFO got a\rb [x]"]),
        ("top\nsaving\rWARN two\n", ["top", "saving", "WARN two"]),
        ("top\nsaving 5%\r@prov: {}\n", ["top", "saving 5%", "@prov: {}"]),
        ("top\nINFO one\rWARN two\n", ["top", "INFO one", "WARN two"]),
        ("top\n@prov: {}\r 5%|#|\r 6%|#|\n", ["top", "@prov: {}", " 5%|#|\r 6%|#|"]),
        ("top\nINFO one\r 5%|#|\r@prov: {}", ["top", "INFO one\r 5%|#|", "@prov: {}"]),
        ("top\n\r 5%|#|\r 6%|#|INFO one\n", ["top", "\r 5%|#|\r 6%|#|INFO one"]),
        ("top\nsaving a\rsaving b\r\n", ["top", "saving a\rsaving b"]),
        ("INFO one\r1/3\r2/3\r3/3\rINFO two\r", ["INFO one", "1/3\r2/3\r3/3", "INFO two"]),
        (
            "top\n2026-03-01T10:00:00Z stderr F \r 5%|#|\rINFO one\n",
            ["top", "2026-03-01T10:00:00Z stderr F \r 5%|#|\rINFO one"],
        ),
    ],
)
def test_which_carriage_returns_end_a_line(text, lines, block):
    assert lines_of(text, block) == lines


@pytest.mark.parametrize("start", ["\r", "", f"{HEAD}one\n\r", f"{HEAD}one\r"])
def test_a_progress_bar_is_a_few_lines_and_hides_no_provenance(start):
    provenance = f"{HEAD}{derivation('b', 'a')}"
    lines = lines_of(f"{start}{BAR}\r{BAR}\r{provenance}\n")
    assert (len(lines) <= 5, lines[-1].endswith(provenance)) == (True, True)
    assert max(map(len, lines)) < MAX_EVENT_BYTES // 2


@pytest.mark.slow
@pytest.mark.parametrize("start", ["", "top\n"])
def test_carriage_returns_split_a_file_that_is_longer_than_any_line(start):
    lines = [f"{HEAD}{n:0100}" for n in range(70_000)]
    assert lines_of(start + "\r".join(lines)) == start.split() + lines


@pytest.mark.slow
def test_only_the_end_of_a_line_that_is_too_long_is_dropped():
    text = "x" * ((MAX_LINE_BYTES + (1 << 17)) - 1) + "\rone\rtwo\r"
    assert lines_of(text)[1:] == ["one", "two"]
