"""A real fluentd. No package registry that CI uses has one."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.plugins.ruby import PLUGINS

needs_fluentd = pytest.mark.skipif(not shutil.which("fluentd"), reason="needs fluentd")
FLUENTD = ["fluentd", "-p", PLUGINS / "fluentd/lib/fluent/plugin", "-c", "fluent.conf"]


@contextmanager
def fluentd(config, logs="logs", **env):
    """Gives a function that reads its log. The examples' folders become the test's."""
    here = Path.cwd()
    source = (PLUGINS / "examples/fluentd-source.conf").read_text()
    source = source.replace("/var/log/app", str(here / logs))
    Path("fluentd-source.conf").write_text(source.replace("/var/lib/fluentd", str(here / "state")))
    Path("fluent.conf").write_text(config)
    with Path("fluentd.out").open("w") as log:
        process = subprocess.Popen(
            [*FLUENTD, "--no-supervisor"], stdout=log, env=os.environ | env, start_new_session=True
        )
    try:
        yield lambda: Path("fluentd.out").read_text(errors="replace")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        print(Path("fluentd.out").read_text(errors="replace"))


def example(name):
    return (PLUGINS / "examples" / name).read_text()
