"""Each program runs in a process of its own, since an audit hook cannot be taken off."""

import hashlib
import sqlite3
import textwrap
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import graph_of, run_python

START = """
import asyncio, logging, os, shutil, sqlite3, tempfile, threading
from pathlib import Path
from curator import Entity, ProvenanceLogger, bind
from curator.integrations import files
logging.basicConfig(filename="provenance.txt")
prov = ProvenanceLogger(logging.getLogger("shop"))
files.instrument()
files.instrument()
"""


class Ran:
    def __init__(self, code):
        result = run_python(START + textwrap.dedent(code), "-W", "error::RuntimeWarning")
        assert (result.returncode, result.stderr) == (0, "")
        self.output = result.stdout
        self.graph = graph_of(Path("provenance.txt").read_text().splitlines())

    def step(self, name):
        (step,) = self.graph.find({"prov:label": name})
        return step

    def entities(self, name, relation):
        id, edges = self.step(name).id, self.graph.edges.values()
        ends = [(e.source, e.target) for e in edges if e.relation == relation]
        return [self.graph.vertices[b if a == id else a] for a, b in ends if id in (a, b)]

    def names(self, name):
        """Return the names of a step's inputs and of its outputs, once for each edge."""
        sides = (self.entities(name, relation) for relation in ("used", "wasGeneratedBy"))
        return tuple(sorted(e.label.removeprefix(f"{Path.cwd()}/") for e in s) for s in sides)

    def versions(self, name, relation):
        return [entity.text("curator:version") for entity in self.entities(name, relation)]


def sha(text):
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def test_a_version_is_what_was_read_and_what_was_left():
    Path("a.csv").write_text("n\n1\n2\n")
    ran = Ran("""
        Path("outside.txt").write_text("x")
        with prov.activity("double"):
            text = Path("a.csv").read_text() + open("a.csv").read()[2:]
            Path("a.csv").write_text("n\\n")
            with open("a.csv", "a") as file:
                file.write("3\\n")
            Path("a.csv").read_text()
    """)
    assert ran.versions("double", "used") == [sha("n\n1\n2\n")]
    assert ran.versions("double", "wasGeneratedBy") == [sha("n\n3\n")]
    assert ran.entities("double", "used")[0].attributes["curator:rows"] == [2]
    assert not ran.graph.find({"prov:label": str(Path("outside.txt").absolute())})


def test_a_nested_step_reads_what_its_parent_has_written_so_far():
    ran = Ran("""
        with prov.activity("outer"):
            Path("work.txt").write_text("first")
            with prov.activity("inner"):
                Path("out.txt").write_text(Path("work.txt").read_text())
            Path("work.txt").write_text("second")
    """)
    assert ran.versions("inner", "used") == [sha("first")]
    assert sorted(ran.versions("outer", "wasGeneratedBy")) == sorted([sha("first"), sha("second")])
    assert ran.names("inner") == (["work.txt"], ["out.txt"])


def test_a_renamed_file_has_its_final_name():
    Path("new.txt").write_text("x")
    ran = Ran("""
        with prov.activity("save"):
            with tempfile.NamedTemporaryFile("w", dir=".", delete=False) as file:
                file.write("done")
            os.replace(file.name, "report.txt")
            os.mkdir("draft")
            Path("draft/part.txt").write_text("p")
            os.rename("draft", "final")
        with prov.activity("file away"):
            shutil.move("new.txt", "seen.txt")
    """)
    assert ran.names("save") == ([], ["final/part.txt", "report.txt"])
    assert ran.names("file away") == (["new.txt"], ["seen.txt"])


def test_what_is_not_data_is_left_out():
    Path("helper.py").write_text("def fail(): 1 / 0\n")
    Path("same.txt").write_text("x")
    ran = Ran("""
        import contextlib, traceback
        with prov.activity("noise"):
            import helper, decimal, pytest
            try:
                helper.fail()
            except ZeroDivisionError:
                traceback.format_exc()
            Path(pytest.__file__).read_text()
            Path("/proc/self/status").read_text()
            for name in "job.lock", "app.log", "gone.txt":
                Path(name).write_text("x")
            os.remove("gone.txt")
            logging.FileHandler("audit.txt").close()
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "a").write_text("x")
                Path(folder, "a").read_text()
            os.mkfifo("pipe")
            os.close(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK))
            for name, mode in ("missing", "r"), ("no/folder", "w"), ("same.txt", "x"), (".", "r"):
                with contextlib.suppress(OSError):
                    open(name, mode)
    """)
    assert ran.names("noise") == ([], [])


def test_what_the_code_names_is_not_doubled():
    for name in "abcd":
        Path(name).write_text(name)
    ran = Ran("""
        with prov.activity("named", used=Path("a")) as step:
            step.used(Entity.file("b", name="prices"))
            for name in "abcd":
                Path(name).read_text()
            step.used(Path("c"))
            with open("e", "w") as file:
                file.write("e")
                step.generated(file)
            Path("f").write_text("f")
            step.generated(Entity.file("f", name="report"))
    """)
    assert ran.names("named") == (["a", "c", "d", "prices"], ["e", "report"])


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_database_is_an_output_only_if_it_changes(journal):
    with closing(sqlite3.connect("shop.db")) as connection:
        connection.executescript(f"PRAGMA journal_mode={journal}; CREATE TABLE t (a)")
    ran = Ran("""
        def run(statement):
            connection = sqlite3.connect("shop.db", isolation_level=None)
            connection.execute(statement).fetchall()
            return connection
        with prov.activity("write"):
            kept = run("INSERT INTO t VALUES (1)")
        with prov.activity("read"):
            run("SELECT * FROM t").close()
        with prov.activity("outer"):
            own = run("SELECT 1")
            with prov.activity("inner"):
                run("SELECT * FROM t").close()
            own.execute("INSERT INTO t VALUES (2)")
    """)
    assert ran.names("write") == ran.names("outer") == (["shop.db"], ["shop.db"])
    assert ran.names("read") == ran.names("inner") == (["shop.db"], [])
    assert ran.versions("read", "used") == ran.versions("write", "wasGeneratedBy")


def test_hashing_a_database_keeps_the_locks_of_its_connections():
    ran = Ran("""
        import subprocess, sys
        held = sqlite3.connect("shop.db", isolation_level=None)
        held.executescript("CREATE TABLE t (a); BEGIN IMMEDIATE")
        with prov.activity("look"):
            sqlite3.connect("shop.db").close()
        from curator import Entity
        Entity.file("shop.db", statistics=True)
        code = "import sqlite3; sqlite3.connect('shop.db', timeout=0).execute('BEGIN IMMEDIATE')"
        print(subprocess.run([sys.executable, "-c", code], capture_output=True).stderr)
    """)
    assert ran.names("look") == (["shop.db"], [])
    assert "database is locked" in ran.output


def test_threads_and_tasks_keep_their_own_files():
    ran = Ran("""
        def copy(name):
            with prov.activity(name):
                for n in range(20):
                    Path(f"{name}.{n}").write_text(Path(f"in.{name}").read_text())
        async def copy_slowly(name):
            async with prov.activity(name):
                text = Path(f"in.{name}").read_text()
                for n in range(20):
                    await asyncio.to_thread(Path(f"{name}.{n}").write_text, text)
        async def main():
            await asyncio.gather(copy_slowly("c"), copy_slowly("d"))
        for name in "abcd":
            Path(f"in.{name}").write_text(name)
        threads = [threading.Thread(target=copy, args=name) for name in "ab"]
        [thread.start() for thread in threads]
        asyncio.run(main())
        [thread.join() for thread in threads]
    """)
    for name in "abcd":
        assert ran.names(name) == ([f"in.{name}"], sorted(f"{name}.{n}" for n in range(20)))


@pytest.mark.slow
def test_many_files_and_huge_ones_are_bounded():
    with open("huge.bin", "wb") as file:
        file.truncate(1 << 40)
    ran = Ran("""
        with prov.activity("many"):
            for n in range(2500):
                Path(f"part{n}").write_text("x")
        with prov.activity("scratch"):
            for n in range(2500):
                Path(f"t{n}").write_text("x")
                os.remove(f"t{n}")
            Path("kept").write_bytes(open("huge.bin", "rb").read(1))
    """)
    assert len(ran.names("many")[1]) == 1000
    assert "files.incomplete" in ran.step("many").attributes
    assert ran.names("scratch") == (["huge.bin"], ["kept"])
    assert "files.incomplete" not in ran.step("scratch").attributes
    assert ran.versions("scratch", "used")[0].startswith("modified:")


def test_a_secret_has_no_plain_hash():
    Path("password.txt").write_text("hunter2")
    ran = Ran("""
        with prov.activity("sign in"):
            Path("password.txt").read_text()
    """)
    assert ran.versions("sign in", "used")[0].startswith("hmac:")
    assert sha("hunter2")[7:] not in Path("provenance.txt").read_text()


@pytest.mark.slow
def test_which_libraries_are_seen():
    """docs/integrations.md lists these."""
    calls = {
        "pandas csv": "pd.read_csv('in.csv').to_csv('{}')",
        "pandas parquet": "pd.read_parquet('in.parquet').to_parquet('{}')",
        "pandas file": "pd.read_parquet(open('in.parquet', 'rb')).to_parquet(open('{}', 'wb'))",
        "pyarrow": "pq.write_table(pq.read_table('in.parquet'), '{}')",
        "pyarrow file": "pq.write_table(pq.read_table(open('in.parquet', 'rb')), open('{}', 'wb'))",
        "polars csv": "pl.read_csv('in.csv').write_csv('{}')",
        "polars parquet": "pl.read_parquet('in.parquet').write_parquet('{}')",
        "polars file": "pl.read_csv(open('in.csv', 'rb')).write_csv(open('{}', 'wb'))",
        "duckdb": "duckdb.sql('''COPY (FROM 'in.csv') TO '{}' ''')",
    }
    code = "import duckdb, pandas as pd, polars as pl, pyarrow.parquet as pq\n"
    code += (
        "frame = pd.DataFrame({'a': [1]})\nframe.to_csv('in.csv')\nframe.to_parquet('in.parquet')"
    )
    for n, (name, call) in enumerate(calls.items()):
        code += f"\nwith prov.activity({name!r}): {call.format(f'out{n}')}"
    ran = Ran(code)
    seen = {name: tuple(map(len, ran.names(name))) for name in calls}
    both = {name for name in calls if name == "pandas csv" or name.endswith("file")}
    assert seen == {name: (1, 1) if name in both else (0, 0) for name in calls}
