"""The statistics of real files, clean and otherwise."""

import csv
import gzip
import json
import os
import random
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing
from functools import partial
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator import Entity
from curator.emit.safe_records import with_short_values, without_credentials
from curator.model.file_reading import SQLITE_MAGIC
from curator.model.statistics import sqlite, text_files
from curator.model.statistics.files import statistics_of
from curator.model.statistics.tables import Column, tables_in
from tests.support import run_python

# With a fixed time, every test worker gives these cases the same names.
gzipped = partial(gzip.compress, mtime=0)

ORDERS = "id,region,amount\n1,north,2.5\n2,,3\n3,south,NA\n"
COLUMNS = [Column("id", "number", 0), Column("region", "text", 1), Column("amount", "number", 1)]


def tables(path, name=None):
    return tables_in(Entity("file", statistics_of(str(path), name)).attributes)


def table(content, name="t.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tables(name)[""]


def lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


@pytest.mark.parametrize(
    "content",
    [
        ORDERS,
        ORDERS.encode("utf-8-sig"),
        ORDERS.encode("utf-16"),
        ORDERS.replace("north", "nörd").encode("latin-1"),
        ORDERS.replace("\n", "\r\n"),
        ORDERS.replace("\n", "\r"),
        ORDERS.replace("\n", "\n\n"),
        ORDERS.replace(",", "\t"),
        ORDERS.replace(",", ";").replace(".", ","),
        ORDERS.replace("north", '"far,\n""north"""'),
        ORDERS.replace("north", '5" north'),
        ORDERS.replace("north", "north\0"),
        ORDERS.replace(",NA", ""),
        ORDERS.replace(",3\n", ",3.0,extra\n"),
        f"Orders of the day\n\n{ORDERS}",
        *(ORDERS.replace("NA", null) for null in ("NULL", r"\N", "NaN", " ")),
        gzipped(ORDERS.encode()),
    ],
)
def test_csv_is_read_however_it_was_saved(content):
    found = table(content)
    assert (found.rows, found.columns, found.ending) == (3, COLUMNS, "")


@pytest.mark.parametrize(
    ("name", "content", "rows", "ending"),
    [
        ("t.csv", "", 0, ""),
        ("t.csv", "id,amount\n", 0, ""),
        ("t.csv", "7,2.5\n", 1, ""),
        ("t.csv", ORDERS + "4,no", 3, "truncated"),
        ("t.csv", ORDERS + '4,north,"2\n', 4, ""),
        ("t.csv", ORDERS + '4,north,"2', 3, "truncated"),
        ("t.csv", ORDERS + "4,north,2", 4, "no line break"),
        ("t.jsonl", '{"a":1}\n{"a":', 1, "truncated"),
        ("t.jsonl", '{"a":1}\n{"a":2}', 2, "no line break"),
        ("t.csv.gz", gzipped(ORDERS.encode())[:-6], 3, "truncated"),
        ("t.parquet", b"PAR1\x15\x04 and no footer", None, "truncated"),
    ],
)
def test_an_empty_or_cut_file_says_so(name, content, rows, ending):
    found = table(content, name)
    assert (found.rows, found.ending) == (rows, ending)


@pytest.mark.parametrize(
    "content",
    [
        "alice,3\nbob,4\n",
        "alice,paris\nbob,rome\ncarol,oslo\n",
        "alice,\nbob,4\ncarol,5\n",
        "alice,NULL\nbob,4\ncarol,5\n",
        "alice,unknown\nbob,4\ncarol,unknown\n",
        "alice@example.org,gold\n" + "".join(f"u{n}@example.org,iron\n" for n in range(50)),
        "alice,paris\n",
    ],
)
def test_a_first_row_of_values_is_not_recorded(content):
    assert [column.name for column in table(content).columns] in (["1", "2"], [])


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("name,city\nalice,paris\nbob,rome\n", ["name", "city"]),
        ("wer,wo\n" + "".join(f"k{n},rom\n" for n in range(30)), ["wer", "wo"]),
        (",amount\n0,5\n1,6\n", ["1", "amount"]),
        ("a,a,b\n1,2,3\n", ["a", "a (2)", "b"]),
        (ORDERS * 2, ["id", "region", "amount"]),
    ],
)
def test_a_header_is_known_by_its_columns(content, names):
    assert [column.name for column in table(content).columns] == names


def large_csv(rows=30_000):
    chance = random.Random(1)
    with open("t.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "note", "amount"])
        for number in range(rows):
            note = chance.choice(["plain text", 'a "b", c', "two\nlines", "three\n\nlines,\n"])
            writer.writerow([number, note, "" if number >= 0.9 * rows else chance.random()])


def test_a_large_file_is_counted_exactly_and_sampled_to_its_end():
    large_csv()
    found = tables("t.csv")[""]
    assert (found.rows, found.estimated, 0 < found.sampled < 30_000) == (30_000, False, True)
    assert [column.type for column in found.columns] == ["number", "text", "number"]
    assert [column.nulls for column in found.columns] == [0, 0, pytest.approx(3000, rel=0.6)]


def test_a_stray_quote_does_not_swallow_rows():
    rows = [f"{number},nails and screws\n" for number in range(40_000)]
    rows[20_000] = '7,5" nails\n'
    assert table("id,item\n" + "".join(rows)).rows == 40_000


def test_past_the_bound_rows_are_estimated_and_memory_stays_small(monkeypatch):
    large_csv(150_000)
    monkeypatch.setattr(text_files, "_COUNTED_BYTES", 3 << 20)
    monkeypatch.setattr(text_files, "_SAMPLE_BYTES", 48 << 10)
    tracemalloc.start()
    found = tables("t.csv")[""]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found.rows, found.estimated) == (pytest.approx(150_000, rel=0.1), True)
    assert peak < os.path.getsize("t.csv") / 2


def test_json_lines_have_their_keys_for_columns():
    records = [
        {"id": 1, "region": "north", "amount": 2.5},
        {"id": 2, "amount": 3},
        {"id": 3.0, "region": "south", "amount": float("nan")},
    ]
    found = table(lines(records), "t.jsonl")
    assert (found.rows, [each[:3] for each in found.columns]) == (3, [c[:3] for c in COLUMNS])
    assert table(lines(records * 10_000), "t.ndjson").rows == 30_000


@pytest.mark.parametrize(
    "records",
    [
        [{"alice": 1, "bob": 2}],
        [{name: 1} for name in ("alice", "bob", "carol", "alice")],
        [{"u1": 1, "u2": "a", "u3": 3}] * 5,
        [{"alice@example.org": 1, "4711": 2}] * 5,
    ],
)
def test_keys_that_are_data_are_not_recorded(records):
    found = table(lines(records), "t.jsonl")
    assert (found.rows, found.columns) == (len(records), [])


def test_parquet_is_known_by_its_bytes_and_read_without_pandas():
    data = {"id": [1, 2, 3], "region": ["n", None, "s"], "amount": [2.5, 3, None]}
    more = {"tags": [["a", None], [], None], "none": [None] * 3}
    pyarrow.parquet.write_table(pyarrow.table(data | more), "data", row_group_size=2)
    found = tables("data")[""]
    assert found.rows == 3
    assert found.columns == [*COLUMNS, Column("tags", "nested", None), Column("none", None, 3)]
    program = (
        "import sys; from curator.model.statistics.files import statistics_of\n"
        "assert statistics_of('data') and 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_temporary_file_is_read_by_its_final_name():
    Path("tmp1").write_text(ORDERS)
    assert (tables("tmp1"), tables("tmp1", "orders.csv")[""].rows) == ({}, 3)


def test_other_files_have_none():
    os.mkfifo("pipe.csv")
    Path("folder.csv").mkdir()
    Path("damaged.db").write_bytes(SQLITE_MAGIC + b"\xff" * 5000)
    Path("binary.csv").write_bytes(bytes(range(256)))
    Path("array.jsonl").write_text(json.dumps([{"a": 1, "b": 2}] * 3, indent=1))
    names = "array.jsonl", "pipe.csv", "folder.csv", "damaged.db", "binary.csv", "absent.csv"
    assert [statistics_of(name) for name in names] == [{}] * len(names)


@given(st.text('a1,;"\n\r {}[]:\ufeff', max_size=40))
def test_any_text_has_a_number_of_rows(content):
    assert 0 <= table(content).rows <= len(content)


def test_names_survive_the_loggers_masking_and_limits():
    names = ["password", "token", "api_key", "password=x", "secret: y", "mysql", " -px", "-u a:b"]
    for header in (names, ["password", "token"], [f"{'é' * 90}{n}" for n in range(500)]):
        Path("t.csv").write_text(f"{','.join(header)}\n{','.join('1' * len(header))}\n")
        entity = Entity("file", statistics_of("t.csv"))
        assert with_short_values(without_credentials(entity)) == entity
        found = tables_in(entity.attributes)[""]
        assert len(found.columns) + found.omitted == len(header)
        assert found.columns[0].name in (header[0], "1")
    assert table("password,token\n1,2\n").columns[0].name == "password"


def database(path, *statements):
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript(";".join(statements))
    return closing(connection)


def numbers(count):
    return f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {count})"


def test_sqlite_tables_are_read_without_a_trace():
    with database(
        "odd ?#%.db",
        "PRAGMA journal_mode = WAL",
        'CREATE TABLE "a ""b" (id, region, amount)',
        """INSERT INTO "a ""b" VALUES (1, 'n', 2.5), (2, NULL, 3), (3, 's', NULL)""",
        "CREATE VIRTUAL TABLE words USING fts5(text)",
        "CREATE VIEW seen AS SELECT 1",
        "CREATE TABLE keyed (k PRIMARY KEY) WITHOUT ROWID",
    ):
        pass
    before = Path("odd ?#%.db").read_bytes(), os.listdir()
    found = tables("odd ?#%.db")
    assert {name: each.rows for name, each in found.items()} == {'a "b': 3, "keyed": 0}
    assert found['a "b'].columns == COLUMNS
    assert (Path("odd ?#%.db").read_bytes(), os.listdir()) == before


def test_commits_in_the_write_ahead_log_count():
    script = "PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES (1); BEGIN;"
    script += "INSERT INTO t VALUES (2)"
    writer = f"(db := sqlite3.connect('w.db')).executescript({script!r})"
    run_python(f"import os, sqlite3; {writer}; os._exit(0)")
    before = sorted(os.listdir())
    assert (tables("w.db")["t"].rows, "w.db-wal" in before) == (1, True)
    assert sorted(os.listdir()) == before


def test_a_database_that_this_process_has_open_is_left_alone():
    with database("w.db", "CREATE TABLE t (a)"):
        assert statistics_of("w.db") == {}
    assert tables("w.db")["t"].rows == 0


def test_a_huge_table_is_sampled_and_estimated(monkeypatch):
    rows = f"{numbers(100_000)} INSERT INTO t SELECT 'x', iif(i > 90000, NULL, i) FROM n"
    with database("w.db", "CREATE TABLE t (rowid, amount)", rows):
        pass
    counted = tables("w.db")["t"]
    monkeypatch.setattr(sqlite, "_COUNTED_BYTES", 1000)
    estimated = tables("w.db")["t"]
    assert (counted.rows, counted.estimated, bool(counted.sampled)) == (100_000, False, True)
    assert counted.columns[1].nulls == pytest.approx(10_000, rel=0.3)
    assert (estimated.rows, estimated.estimated) == (100_000, True)
