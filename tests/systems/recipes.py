"""Runs the shell blocks of a tool's page as they are printed, in the tool's own environment."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.project.test_docs import DEFAULT_URL, block_of
from tests.support import ROOT


class Shell(ExitStack):
    """`make test-systems` installs each tool into a folder of `.venv`."""

    def __init__(self, tool, page, server, has_exports=True, **variables):
        super().__init__()
        self._page, self._url = page, server.url
        folders = ROOT / ".venv" / tool / "bin", Path(sys.executable).parent, os.environ["PATH"]
        assert folders[0].exists(), "run these with `make test-systems`"
        path = os.pathsep.join(map(str, folders))
        self.environment = os.environ | {"PATH": path, "DO_NOT_TRACK": "1"} | variables
        self._exports = self.block(1) if has_exports else ""

    def block(self, number):
        return block_of(self._page, "sh", number).replace(DEFAULT_URL, self._url)

    def run(self, script, status=0):
        done = subprocess.run(
            self._command(script), env=self.environment, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def start(self, script):
        with open("background.txt", "a") as output:
            process = subprocess.Popen(
                self._command(script),
                env=self.environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.callback(_stop, process)

    def _command(self, script):
        return ["bash", "-ec", self._exports + script]


def _stop(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
