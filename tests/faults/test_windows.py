"""A Python that lacks what Windows lacks. Windows itself has not run these."""

from pathlib import Path

import pytest

from tests.support import run_python

LACKING = """
import asyncio, os, signal, sys
import numpy  # It calls os.uname on Linux alone.
for name in ("resource", "fcntl", "pwd", "grp", "termios"):
    sys.modules[name] = None
for name in "pread fork register_at_fork getuid geteuid uname nice O_DIRECTORY".split():
    delattr(os, name)
for name in ("SIGHUP", "SIGUSR1", "SIGUSR2", "SIGQUIT", "SIGKILL", "SIGPIPE", "SIGALRM"):
    delattr(signal, name)
"""
LOGGER = """
import logging
from curator import CuratorHandler, Entity, ProvenanceLogger, link_logs
logging.basicConfig(filename="app.log")
link_logs()
with ProvenanceLogger(logging.getLogger("shop"), heartbeat=5).activity("pack") as step:
    logging.warning("the box is small")
    step.generated(Entity.file("app.log", name="parcel", version=1), Entity.file("."))
"""


def curator(*words):
    main = "import runpy\nrunpy.run_module('curator', run_name='__main__')"
    return run_python(f"{LACKING}sys.argv = {['curator', *words]}\n{main}")


@pytest.mark.slow
def test_the_logger_ingest_and_the_archive_work():
    assert run_python(LACKING + LOGGER, "-W", "error::RuntimeWarning").stderr == ""
    for words in (["ingest", "app.log"], ["archive", "--before=now", "--to=archive"]):
        assert curator(*words).returncode == 0
    assert "the box is small" in curator("why", "parcel").stdout


@pytest.mark.parametrize("words", [["serve"], ["run", "true"]])
def test_a_command_that_needs_unix_says_so_in_one_line(words):
    result = curator(*words)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "needs Linux or macOS" in result.stderr
    assert not Path("curator.db").exists()
