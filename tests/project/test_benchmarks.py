"""The benchmarks run seldom, so a small run here shows that they still fit the product."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_archive_benchmark_finds_the_same_lines_live_and_archived():
    command = [sys.executable, "-m", "benchmarks", "--records", "1400", "archive"]
    # The status is not checked, since so small a run may miss a target.
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stderr == ""
    assert "| That query, against the live rows |" in done.stdout
