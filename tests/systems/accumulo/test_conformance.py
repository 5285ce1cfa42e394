import subprocess
import sys

from tests.support import ROOT


def test_the_conformance_suite_passes(cluster):
    command = ["pytest", "-q", "tests/conformance", "--graph-backend", cluster.url("{name}")]
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert " passed" in done.stdout
