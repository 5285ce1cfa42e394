"""A real MiniAccumuloCluster with two tablet servers, on free ports of the loopback address."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from tests.support import ROOT

JARS = ROOT / ".venv/accumulo/lib"
# It has the characters that a URL might get wrong.
PASSWORD = "s3cret @/:?#%'"


class MiniCluster:
    def __enter__(self):
        assert JARS.exists(), "run this with `make test-systems` or `make bench`"
        self.folder = Path(tempfile.mkdtemp(prefix="curator-"))
        (self.folder / "cluster").mkdir()
        source = Path(__file__).with_name("Cluster.java")
        with (self.folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                ["java", "-Xmx256m", "-cp", JARS / "*", source, self.folder / "cluster", PASSWORD],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
        try:
            self._read_processes()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        with self._process, suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        shutil.rmtree(self.folder, ignore_errors=True)

    def url(self, table, user="root", password=PASSWORD):
        return f"accumulo://{user}:{quote(password, safe='')}@{self.address}/test?table={table}"

    def new_url(self):
        return self.url(f"store_{secrets.token_hex(4)}")

    @contextmanager
    def without(self, *processes):
        """Kills these, with no chance to write anything more, and starts them again afterwards."""
        for process in processes:
            os.kill(process, signal.SIGKILL)
        try:
            yield
        finally:
            print(file=self._process.stdin, flush=True)
            self._read_processes()

    def _read_processes(self):
        line = self._process.stdout.readline()
        assert line, (self.folder / "log").read_text()
        self.address, *processes = line.split()
        self.zookeeper, self.manager, *self.tablet_servers = map(int, processes)
