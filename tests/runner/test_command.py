"""Tests `curator run`."""

import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import CURATOR, eventually

CHILD = """
import logging, sys
from curator import ProvenanceLogger, link_logs
logging.basicConfig()
link_logs()
with ProvenanceLogger(logging.getLogger("inner")).activity("clean", used="rules") as step:
    logging.warning("inside")
    step.generated("cleaned")
print('{"level": "warn", "message": "as json"}', file=sys.stderr)
sys.stderr.buffer.write(b"10%\\r100% caf\\xe9\\r\\n")
open("out.txt", "w").write(input())
print("to stdout")
raise ValueError("broken")
"""


def run(*words, **options):
    return subprocess.run([*CURATOR, "run", *words], capture_output=True, timeout=60, **options)


@pytest.mark.parametrize("flags", [[], ["--json"]])
@pytest.mark.slow
def test_a_program_is_a_step_with_its_lines_and_its_children(cli, flags):
    Path("in.txt").write_text("in")
    Path("stale.txt").write_text("old")
    files = "--used=in.txt", "--generated=out.txt", "--generated=stale.txt", "--name=convert"
    result = run(*files, *flags, sys.executable, "-c", CHILD, input=b"typed\n")
    assert (result.returncode, result.stdout) == (1, b"to stdout\n")
    Path("app.log").write_bytes(result.stderr)
    assert cli.json("ingest", "app.log")["rejected"] == 0
    step = cli.json("show", "convert")
    assert (step["status"], step["attributes"]["exit_status"]) == ("failed", [1])
    assert " -c '\nimport logging" in step["attributes"]["command"][0]
    assert cli.json("show", "clean")["attributes"]["curator:parent"] == [step["id"]]
    assert "in.txt" in cli("ancestors", "cleaned").stdout
    cli("show", "stale.txt", status=1)
    lines = [(e["level"], e["message"]) for e in cli.lines("logs", "out.txt", "--upstream")]
    assert lines[:3] == [("WARNING", "inside"), ("WARNING", "as json"), (None, "100% caf\\xe9")]
    (trace,) = (text for _, text in lines[3:])
    assert (trace[:9], trace[-18:]) == ("Traceback", "ValueError: broken")


def test_a_log_file_folders_a_store_and_a_daemon_that_holds_stderr(cli):
    Path("out").mkdir()
    Path("out/old").write_text("old")
    script = "echo note >&2; echo new > out/new; sleep 100 >/dev/null & echo $! > pid"
    options = "--log=steps.log", "--db=curator.db", "--generated=out", "--generated=absent"
    result = run(*options, "--", "sh", "-c", script)
    os.kill(int(Path("pid").read_text()), signal.SIGKILL)
    assert (result.returncode, result.stderr) == (0, b"note\ncurator: absent was not generated\n")
    assert cli.messages("out/new") == ["note", "absent was not generated"]
    cli("show", "out/old", status=1)
    assert cli.json("ingest", "steps.log")["events"] == 0


def test_a_missing_input_is_told_and_why_cites_a_failed_programs_last_line(cli):
    script = "echo part > out; echo disk full >&2; exit 3"
    options = "--log=steps.log", "--db=curator.db", "--used=typo", "--generated=out"
    assert b"the input typo does not exist" in run(*options, "--", "sh", "-c", script).stderr
    assert cli.json("why", "out")["findings"][0]["events"][0]["message"] == "disk full"


@pytest.mark.slow
def test_a_store_checks_the_signature_of_a_runs_lines(cli, monkeypatch):
    Path("curator.toml").write_text('[signing.keys]\nshell = "SHELL_KEY"')
    Path("key").write_text("k" * 32 + "\n")
    monkeypatch.setenv("SHELL_KEY", "k" * 32)
    run("--db=curator.db", "--name=unsigned", "true")
    monkeypatch.setenv("CURATOR_KEY_FILE", "key")
    run("--db=curator.db", "--name=signed", "true")
    assert [each["name"] for each in cli.lines("runs")] == ["signed"]


@pytest.mark.slow
def test_a_program_that_cannot_run(cli):
    assert run("--db=curator.db", "./absent").returncode == 127
    assert "cannot run ./absent: No such file" in cli("why", "absent").stdout


@pytest.mark.parametrize(
    ("trap", "status"), [("", -signal.SIGTERM), ("trap 'kill $!; exit 7' TERM;", 7)]
)
@pytest.mark.slow
def test_a_signal_reaches_the_program_and_its_end_passes_through(cli, trap, status):
    script = f"{trap} sleep 30 & echo $! > ready; wait"
    with subprocess.Popen([*CURATOR, "run", "--log=app.log", "sh", "-c", script]) as process:
        eventually(lambda: Path("ready").exists() and Path("ready").read_text())
        process.terminate()
    assert process.returncode == status
    cli("ingest", "app.log")
    assert cli.json("show", "sh")["attributes"]["exit_status"] == [7 if trap else 143]


def test_ctrl_c_in_a_terminal_comes_once():
    program = (
        "import signal, time\nseen = []\nsignal.signal(2, lambda *_: seen.append(1))\n"
        "open('ready', 'w').close()\nwhile not seen: time.sleep(0.01)\n"
        "time.sleep(0.5)\nraise SystemExit(10 + len(seen))"
    )
    ours, theirs = pty.openpty()
    command = ["setsid", "--ctty", "--wait", *CURATOR, "run", sys.executable, "-c", program]
    with subprocess.Popen(command, stdin=theirs, stderr=subprocess.DEVNULL) as process:
        eventually(Path("ready").exists)
        os.write(ours, b"\x03")
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 11


def test_a_commands_credentials_are_masked():
    secrets = ["postgresql://app:hunter2@db", "--password=hunter2", "--token", "hunter2 x"]
    result = run("--", "true", *secrets, "-H", "Authorization: Bearer hunter2", "orders.csv")
    assert (b"hunter2" in result.stderr, b"orders.csv" in result.stderr) == (False, True)
