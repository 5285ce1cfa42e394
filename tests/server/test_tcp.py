"""The port for lines and syslog."""

import logging
import logging.handlers
import socket
import subprocess
from pathlib import Path

import pytest

from tests.support import derivation, needs

LOG4J = ["/usr/share/java/log4j-api.jar", "/usr/share/java/log4j-core.jar"]
APPENDERS = {
    "pattern": """<Socket name="curator" host="127.0.0.1" port="PORT">
        <PatternLayout charset="UTF-8" pattern="%d [%t] %-5level %logger - %msg%n"/></Socket>""",
    "syslog": """<Syslog name="curator" host="127.0.0.1" port="PORT" protocol="TCP"
        format="RFC5424" appName="shop.Till" newLine="true" exceptionPattern="%ex"/>""",
}


def test_lines_give_the_same_events_as_a_file(server, cli):
    text = (
        b"\xef\xbb\xbf2026-03-01 10:00:00,000 ERROR app: failed\r\n  at here\r\n\r\n"
        b'{"time": "2026-03-01T10:00:01Z", "level": "warn", "service": "app", "msg": "caf\xe9"}\n'
        b"2026-03-01 10:00:02,000 INFO app: " + derivation("b", "a").encode() + b"\n"
        b"2026-03-01 10:00:03,000 INFO app: no line break"
    )
    Path("app.log").write_bytes(text)
    cli("ingest", "app.log", "--db", "file.db")
    server.exchange("tcp", text)
    server.events(4)
    by_file, by_tcp = (
        [event | {"origin": ""} for event in cli.lines("logs", "--provenance", "--db", db)]
        for db in ("file.db", "curator.db")
    )
    assert by_tcp == by_file


def test_the_lines_of_two_connections_do_not_mix(server):
    with server.connect("tcp") as first, server.connect("tcp") as second:
        first.sendall(b"ERROR:one:failed\n  at the st")
        server.events(1)
        second.sendall(b"INFO:two:fine\n")
        server.events(2)
        first.sendall(b"art\nINFO:one:next\n")
        assert server.messages(3) == ["failed\n  at the start", "fine", "next"]


def test_a_counted_message_keeps_its_lines(server):
    message = b"<11>1 - db1 backup - - - failed\nin the second line"
    server.exchange("tcp", b"%d %s" % (len(message), message) * 2)
    assert server.messages(2) == ["failed\nin the second line"] * 2


def test_a_line_past_the_limit_is_cut_and_the_next_is_whole(server):
    server.exchange("tcp", b"x" * (80 << 20) + b"\nnext\n")
    cut, after = server.events(2)
    assert (len(cut.message), after.message) == (1 << 20, "next")
    assert "longer than 1 MiB" in cut.rejected


def test_half_a_line_is_stored_when_the_rest_is_overdue(serve):
    server = serve(limits={"STALL_SECONDS": 0.05})
    with server.connect("tcp") as connection:
        connection.sendall(b"half a li")
        assert server.messages(1) == ["half a li"]


def test_a_browsers_request_and_a_tls_hello_are_not_lines(server):
    for target in (b"/", b"/" + b"x" * (3 << 20)):
        server.exchange("tcp", b"POST %s HTTP/1.1\r\nHost: x\r\n\r\nforged\n" % target)
    server.exchange("tcp", b"\x16\x03\x01\x02\x00\n")
    server.exchange("tcp", b"GET /index.html 200\n")
    assert server.messages(1) == ["GET /index.html 200"]
    assert server.metric("refused_total", protocol="tcp") == 3


def test_tls(serve, tls):
    server = serve(*tls)
    server.exchange("tcp", b"in the clear\n")
    with server.connect("tcp") as connection:
        connection.sendall(b"in private\n")
        assert server.messages(1) == ["in private"]


@needs("logger")
@pytest.mark.parametrize("framing", [[], ["--octet-count"]])
@pytest.mark.parametrize("form", ["--rfc3164", "--rfc5424"])
def test_the_logger_command(server, form, framing):
    address = ["--tcp", "--server", "127.0.0.1", "--port", str(server.ports["tcp"])]
    command = ["logger", *address, form, *framing, "--tag", "backup", "--priority", "user.warning"]
    subprocess.run(command, input=f"disk low\n{derivation('b', 'a')}\n", text=True, check=True)
    warning, provenance = server.events(2)
    assert (warning.level, warning.service, warning.message) == ("WARNING", "backup", "disk low")
    assert warning.host == socket.gethostname().partition(".")[0]
    assert (provenance.rejected, server.get("stats")["edges"]) == (None, 1)


def test_pythons_syslog_handler(server):
    address = ("127.0.0.1", server.ports["tcp"])
    handler = logging.handlers.SysLogHandler(address, socktype=socket.SOCK_STREAM)
    for level, text in (("ERROR", "failed\n  at here"), ("INFO", "fine")):
        handler.emit(logging.makeLogRecord({"levelname": level, "msg": text}))
    events = server.events(2)
    handler.close()
    assert [(e.level, e.message) for e in events] == [
        ("ERROR", "failed\n  at here"),
        ("INFO", "fine"),
    ]


@needs("javac", *LOG4J)
@pytest.mark.parametrize("appender", APPENDERS)
def test_log4j2(server, cli, appender):
    Path("log4j2.xml").write_text(
        f"""<Configuration><Appenders>{APPENDERS[appender]}</Appenders>
        <Loggers><Root level="info"><AppenderRef ref="curator"/></Root></Loggers>
        </Configuration>""".replace("PORT", str(server.ports["tcp"]))
    )
    program = Path(__file__).with_name("SocketLogger.java")
    settings = ["-cp", ":".join(LOG4J), "-Dlog4j2.configurationFile=log4j2.xml"]
    subprocess.run(["java", *settings, program], check=True, timeout=120)
    assert server.stop() == 0
    (error,) = cli.lines("logs", "cart")
    assert (error["level"], error["service"]) == ("ERROR", "shop.Till")
    assert error["message"].startswith("drawer stuck\njava.lang.IllegalStateException: jammed\n")
    assert "SocketLogger.main" in error["message"]
    assert cli.messages("--level", "WARNING")[1:] == ["café closes"]
