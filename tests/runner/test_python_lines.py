"""The log lines of a Python program that does not know of Curator."""

import glob
import json
import os
import sys
from pathlib import Path

import pytest

from tests.runner.watching import watch, write
from tests.support import needs

pytestmark = [needs("strace"), pytest.mark.slow]

FORMAT = "format='%(asctime)s %(levelname)s %(name)s: %(message)s'"
QUEUE = """
import atexit, logging.handlers, queue
file = logging.FileHandler('job.log')
file.setFormatter(logging.Formatter('%(asctime)s %(levelname)s %(name)s: %(message)s'))
listener = logging.handlers.QueueListener(line := queue.Queue(), file)
listener.start(); atexit.register(listener.stop)
logging.getLogger().addHandler(logging.handlers.QueueHandler(line))
"""
AS_JSON = """
from pythonjsonlogger.json import JsonFormatter
file = logging.FileHandler('job.log')
file.setFormatter(JsonFormatter('%(levelname)s %(message)s'))
logging.getLogger().addHandler(file)
"""
SET_UPS = {
    "nothing": "",
    "stderr": "logging.basicConfig()",
    "stdout": f"logging.basicConfig(stream=sys.stdout, {FORMAT})",
    "file": f"logging.basicConfig(filename='job.log', {FORMAT})",
    "both": "logging.basicConfig(handlers=[logging.FileHandler('job.log'), "
    f"logging.StreamHandler()], {FORMAT})",
    "queue": QUEUE,
    "json": AS_JSON,
}
WORK = """
try:
    1 / 0
except ZeroDivisionError:
    logging.getLogger('shop').exception('no rate for %s', sys.argv[1])
open(sys.argv[1], 'w').close()
"""


@pytest.mark.parametrize("set_up", SET_UPS)
def test_each_line_is_linked_once_to_its_own_process_wherever_it_goes(cli, set_up):
    write(job_py=f"import logging, sys\n{SET_UPS[set_up]}\n{WORK}")
    seen = watch("python job.py CHF & python job.py NOK; wait", options=["--db=curator.db"])
    for name in "CHF", "NOK":
        (line,) = cli.lines("logs", name, "--upstream")
        assert (line["level"], line["message"].partition("\n")[0]) == (
            "ERROR",
            f"no rate for {name}",
        )
        assert "ZeroDivisionError" in json.dumps(line)
    assert not any(mark in seen.stderr + seen.stdout.decode() for mark in ("prov", "\x1e"))


def test_why_names_the_log_file_that_it_has_not_been_given(cli):
    write(job_py=f"import logging, sys\n{SET_UPS['file']}\n{WORK}")
    watch("python", "job.py", "CHF")
    cli("ingest", "run.log")
    assert f"logged to {Path('job.log').resolve()}" in cli("why", "CHF").output
    cli("ingest", "job.log")
    assert "no rate for CHF" in cli("why", "CHF").stdout


def test_a_log_of_data_stays_as_it_is_and_text_cannot_forge_a_link(cli):
    write(
        job_py=f"import logging\n{SET_UPS['file']}\naudit = logging.getLogger('audit')\n"
        "audit.addHandler(logging.FileHandler('audit.csv')); "
        "audit.addHandler(table := logging.FileHandler('events.dat'))\n"
        "table.setFormatter(logging.Formatter('%(name)s|%(message)s'))\n"
        "audit.warning('7,[prov=other]')"
    )
    seen = watch("python", "job.py")
    assert Path("audit.csv").read_text() == "7,[prov=other]\n"
    assert Path("job.log").read_text().endswith(f"7,[prov%3Dother] [prov={seen.steps[0].id}]\n")
    assert Path("events.dat").read_text() == "audit|7,[prov=other]\n"
    assert seen.files() == ["> job.py > audit.csv events.dat"]


def test_a_programs_own_activities_nest_under_its_process(cli):
    write(
        job_py=f"import logging\nfrom curator import *\n{SET_UPS['file']}\nlink_logs()\n"
        "prov = ProvenanceLogger(logging.getLogger('shop')); logging.warning('outside')\n"
        "with prov.activity('price') as step: logging.warning('inside'); step.generated('prices')"
    )
    seen = watch("python job.py; true", options=["--db=curator.db"])
    price = cli.json("show", "price")
    assert price["attributes"]["curator:parent"] == [seen.step("job.py").id]
    linked = {
        line["message"]: line["activity"] for line in cli.lines("logs", "prices", "--upstream")
    }
    assert linked == {"outside": seen.step("job.py").id, "inside": price["id"]}


def test_what_a_script_redirects_to_a_log_is_linked_too(cli):
    write(
        job_py="import logging\nlogging.warning('old rates')\nopen('out', 'w')", job_log="before\n"
    )
    watch("python job.py >> job.log 2>&1; true", options=["--db=curator.db"])
    assert [line["message"] for line in cli.lines("logs", "out", "--upstream")] == ["old rates"]


OTHER_PYTHONS = [
    "/usr/bin/python3",
    *glob.glob(os.path.join(os.path.dirname(sys.base_prefix), "[23].*", "bin", "python")),
]


@pytest.mark.parametrize("python", [each for each in OTHER_PYTHONS if os.path.exists(each)])
def test_any_python_runs_as_it_would_with_its_own_sitecustomize_and_modules(cli, python):
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text("import os; os.environ['CUSTOM'] = 'yes'")
    Path("jobs").mkdir()
    Path("jobs/socket.py").write_text("NAME = 'mine'")
    Path("jobs/job.py").write_text(
        "import logging, os, socket, sys\nlogging.warning('hello')\nopen('out', 'w')\n"
        "print(os.environ['CUSTOM'] + socket.NAME + str(sys.path))"
    )
    options = {"env": {"PYTHONPATH": "site"}}
    plain = watch(python, "jobs/job.py", options=["--no-watch"], **options)
    seen = watch(python, "jobs/job.py", options=["--db=curator.db"], **options)
    assert (seen.stdout, seen.stderr) == (plain.stdout, plain.stderr)
    assert (seen.files(), cli.messages("out")) == (["> job.py > out"], ["hello"])
