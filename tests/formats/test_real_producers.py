"""Runs real programs, and reads what they write."""

import os
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from curator.model.times import SECOND, now
from tests.databases import Mariadb, Postgresql, program
from tests.support import CURATOR, all_events, events_of, eventually, ingest, needs

pytestmark = pytest.mark.slow
LOG4J = ["/usr/share/java/log4j-api.jar", "/usr/share/java/log4j-core.jar"]

RUBY = """
require "logger"
log = Logger.new($stderr, progname: "cart")
def price = Integer("x")
log.warn("stock low")
begin; price; rescue => error; log.error(error); end
log.info("started")
begin; price; rescue; raise "pricing failed\\nfor good"; end
"""
JAVA = """
public class Cart {
    public static void main(String[] arguments) throws Exception {
        var error = new IllegalStateException("pricing failed", new java.io.IOException("disk"));
        %s
        throw error;
    }
}
"""
JUL = """
var log = java.util.logging.Logger.getLogger("cart");
log.warning("stock low");
log.log(java.util.logging.Level.SEVERE, "invalid value", error);
log.info("started");
"""
LOG4J_CALLS = """
org.apache.logging.log4j.core.config.Configurator.setRootLevel(org.apache.logging.log4j.Level.INFO);
var log = org.apache.logging.log4j.LogManager.getLogger("cart");
log.warn("stock low");
log.error("invalid value", error);
log.info("started");
"""
PYTHON = """
import logging, warnings
%s
def price():
    try:
        int("x")
    except ValueError:
        log.exception("invalid value")
warnings.warn("stock low")
price()
log.info("started")
raise RuntimeError("pricing failed")
"""
RICH = """
from rich.logging import RichHandler
logging.basicConfig(level="INFO", format="%(message)s", handlers=[RichHandler()])
log = logging.getLogger("cart")
"""
STRUCTLOG = """
import structlog
from structlog import processors as p
steps = [p.add_log_level, p.TimeStamper("iso"), p.format_exc_info, p.KeyValueRenderer()]
structlog.configure(steps)
log = structlog.get_logger()
"""
JAVA_COMMAND = ["java", "-Duser.language=en", "-cp", ":".join(LOG4J)]
PROGRAMS = [
    pytest.param(["ruby"], "cart.rb", RUBY, marks=needs("ruby"), id="ruby"),
    pytest.param(JAVA_COMMAND, "Cart.java", JAVA % JUL, marks=needs("javac"), id="jul"),
    pytest.param(
        JAVA_COMMAND, "Cart.java", JAVA % LOG4J_CALLS, marks=needs("javac", *LOG4J), id="log4j"
    ),
    pytest.param([sys.executable, "-u"], "cart.py", PYTHON % RICH, id="rich"),
    pytest.param([sys.executable, "-u"], "cart.py", PYTHON % STRUCTLOG, id="structlog"),
]
EXPECTED = [
    ("WARNING", "stock low"),
    ("ERROR", "invalid value"),
    ("INFO", "started"),
    ("ERROR", "pricing failed"),
]


def output_of(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=120)
    return done.stdout


def check(events, started):
    assert [event.level for event in events] == [level for level, _ in EXPECTED]
    for event, (_, text) in zip(events, EXPECTED, strict=True):
        assert text in event.message
        assert started - SECOND <= event.time <= now()


@pytest.mark.parametrize(("command", "name", "source"), PROGRAMS)
def test_a_program_that_logs_and_then_crashes(db, command, name, source):
    Path(name).write_text(source)
    started = now()
    Path("app.log").write_bytes(output_of(*command, name))
    # The file's time must not pass for a time that was read.
    os.utime("app.log", (started // SECOND + 3600,) * 2)
    ingest(db, "app.log")
    check(all_events(db), started)


@pytest.mark.parametrize(("command", "name", "source"), PROGRAMS[:2])
def test_the_same_under_curator_run(cli, command, name, source):
    Path(name).write_text(source)
    output_of(*CURATOR, "run", "--log", "run.log", "--", *command, name)
    cli("ingest", "run.log")
    events = [event for event in cli.lines("logs") if "exit" not in event["message"]]
    assert [event["level"] for event in events] == [level for level, _ in EXPECTED]
    assert len({event["activity"] for event in events} - {None}) == 1


@needs("redis-server")
def test_redis(db):
    started = now()
    # With no port to listen on, Redis logs its start and exits.
    events = events_of(db, output_of("redis-server", "--port", "0"))
    assert {event.fields["role"] for event in events} == {"C", "M"}
    assert (events[-1].level, "listen" in events[-1].message) == ("WARNING", True)
    assert all(started - SECOND <= event.time <= now() for event in events)


@needs(program("postgres") or "postgres")
def test_postgresql_with_its_usual_prefixes_and_zones(db):
    settings = {
        "%m [%p] %q%u@%d ": "Europe/Paris",
        "%t [%p]: [%l-1] user=%u,db=%d,app=%a,client=%h ": "America/Sao_Paulo",
        "%t:%r:%u@%d:[%p]:": "UTC",
        "< %m > ": "Asia/Kathmandu",
        "%n %p %e ": "UTC",
    }
    started = now()
    with Postgresql() as server:
        for prefix, zone in settings.items():
            server.sql(f"ALTER SYSTEM SET log_line_prefix = '{prefix}'")
            server.sql(f"ALTER SYSTEM SET log_timezone = '{zone}'")
            server.sql("SELECT pg_reload_conf()")
            eventually(lambda zone=zone: server.sql("SHOW log_timezone") == [(zone,)])
            with pytest.raises(psycopg.Error):
                server.sql("CREATE TABLE t (a int UNIQUE);\nINSERT INTO t VALUES (1), (1)")
        events = events_of(db, (server.folder / "log").read_bytes())
    errors = [event for event in events if event.level == "ERROR"]
    assert len(errors) == len(settings)
    for error in errors:
        assert started - SECOND <= error.time <= now()
        starts = [line.split()[0] for line in error.message.split("\n")]
        assert starts == ["duplicate", "DETAIL:", "STATEMENT:", "INSERT"]


@needs(program("mariadbd") or "mariadbd")
def test_mariadbs_error_log_and_slow_log(db):
    queries = ["SELECT 1", "SELECT\n'2020-01-01 10:00:00'", "SELECT 'ERROR'"]
    started = now()
    options = "log-error=error.log", "slow-query-log", "slow-query-log-file=slow.log"
    with Mariadb(*options, "long-query-time=0") as server:
        for query in queries:
            server.sql(query)
        slow = server.folder / "data/slow.log"
        eventually(lambda: queries[-1] in slow.read_text())
        ingest(db, server.folder / "data/error.log", slow)
    events = all_events(db)
    assert all(started - SECOND <= event.time <= now() for event in events)
    assert {event.level for event in events if "ready for conn" in event.message} == {"INFO"}
    for query in queries[1:]:
        (entry,) = [event for event in events if event.message.endswith(f"{query};")]
        assert (entry.message.count("Query_time"), entry.level) == (1, None)
