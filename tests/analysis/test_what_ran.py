"""`why`, `diff` and `show` on a daily job whose code, packages or environment change."""

import re
import time
from pathlib import Path

import pytest

from curator import Entity
from curator.emit.runtime.code import read_source
from curator.emit.runtime.description import describe
from curator.emit.runtime.repository import checkout_of
from curator.model.times import DAY, SECOND, from_iso
from tests.projects import commit, write

FILES = {
    "Makefile": "export MARKUP REGION",
    "common.py": "getenv('DB_PASSWORD'), getenv('CUTOFF'), getenv('RUN_ID')",
    "extract.py": "",
    "transform.py": "getenv('MARKUP'), common.CUTOFF",
    "report.py": "getenv('TITLE')",
    "lazy.py": "",
}
STEPS = "extract.py", "transform.py", "report.py"
ENVIRONMENT = dict.fromkeys(("MARKUP", "DB_PASSWORD", "CUTOFF", "TZ"), "usual")


class Job:
    """Make runs three scripts. Each is described as `curator run` describes it."""

    def __init__(self, service, cli):
        self.prov, self.cli, self.days = service.prov, cli, 0
        self.time = from_iso("2026-03-02T02:00:00Z")

    def now(self):
        self.time += SECOND // 100
        return self.time * 1000

    def run(self, days=1, *, edit=(), packages=(), environment=(), halves=None, commits=False):
        """Run some days with these changes, which are then undone. One step may lose rows."""
        write({f"etl/{name}": text for name, text in FILES.items()})
        write({f"etl/{name}": f"{FILES[name]} # {self.days}" for name in edit})
        head = commit("etl") if commits else None
        for _ in range(days):
            self._day({"pandas": "3.0.0", "numpy": "2.4.0", **dict(packages)}, environment, halves)
        return head

    def _day(self, packages, changes, halves):
        checkout_of.cache_clear()
        self.days, self.time = self.days + 1, self.time + DAY
        environ = {**ENVIRONMENT, "RUN_ID": str(self.days), **dict(changes)}
        environ = {name: value for name, value in environ.items() if value}
        lazy = ["lazy.py"] if self.days % 4 == 3 else []
        packages |= dict.fromkeys(lazy, "1.0")

        def step(files, packages, used=()):
            sources = [read_source(f"etl/{name}") for name in files]
            attributes = describe(sources, packages, environ)
            return self.prov.activity(files[0], used=used, attributes=attributes)

        rows = (1000 + self.days % 3 * 10) // (2 if halves == "vendor" else 1)
        data = Entity(f"vendor-{self.days}", {"rows": rows})
        with step(["Makefile"], {}):
            for name in STEPS:
                with step([name, "common.py", *lazy], packages, data) as running:
                    rows //= 2 if halves == name else 1
                    running.generated(data := Entity(f"{name[:-3]}-{self.days}", {"rows": rows}))

    def ask(self, command):
        self.cli("ingest", "app.log")
        return self.cli.json(command, f"report-{self.days}")

    def findings(self):
        found = self.ask("why")["findings"]
        return [(each["step"]["label"], each["summary"]) for each in found if not each["usual"]]

    def differences(self):
        found = self.ask("diff")["differences"]
        return [(each["step"], each["summary"]) for each in found if not each["usual"]]


@pytest.fixture
def job(service, cli, monkeypatch):
    Path("etl/.git").mkdir(parents=True)
    monkeypatch.setattr(time, "time_ns", (made := Job(service, cli)).now)
    made.run(14)
    return made


def changes(found):
    return [each for each in found if "rows" not in each[1]]


@pytest.mark.slow
def test_new_commits_lazy_modules_and_a_variable_that_always_differs_are_clean(job, cli):
    for _ in range(3):
        job.run(commits=True)
        assert (job.findings(), job.differences()) == ([], [])
    assert "5 source files, 2 packages, 5 settings." in cli("why", "report-17").stdout


def test_changed_code_is_told_with_its_commit(job, cli):
    old = job.run(commits=True)
    new = job.run(edit=["transform.py", "common.py"], halves="transform.py", commits=True)
    summary = f"ran changed code: common.py and transform.py (commit {new[:7]}, not {old[:7]})"
    assert job.findings()[0] == job.differences()[0] == ("transform.py", summary)
    assert len(changes(job.findings())) == 1
    job.run(edit=["report.py"])
    assert ("report.py", True) in [(s, "with uncommitted changes)" in t) for s, t in job.findings()]
    shown = cli("show", job.ask("why")["findings"][0]["step"]["id"]).stdout
    assert "numpy 2.4.0 and pandas 3.0.0" in shown
    assert not re.search(r"@[0-9a-f]{10}\b", shown)


@pytest.mark.parametrize("step", STEPS)
def test_a_shared_upgrade_is_blamed_on_the_first_step_that_shows_an_effect(job, step):
    job.run(packages={"pandas": "3.1.2", "numpy": "2.5.0"}, halves=step)
    expected = step, "used numpy 2.5.0, not 2.4.0; pandas 3.1.2, not 3.0.0"
    for found in (job.findings(), job.differences()):
        assert changes(found) == [found[0]] == [expected]


@pytest.mark.parametrize(
    ("environment", "step", "summary"),
    [
        ({"MARKUP": "1.3"}, "transform.py", "ran with another value of MARKUP"),
        ({"MARKUP": ""}, "transform.py", "ran without MARKUP, which its other runs have"),
        ({"TITLE": "x"}, "report.py", "ran with TITLE, which its other runs lack"),
        ({"REGION": "x"}, "Makefile", "ran with REGION, which its other runs lack"),
        ({"DB_PASSWORD": "x"}, "extract.py", "ran with another value of DB_PASSWORD"),
        ({"CUTOFF": "x"}, "transform.py", "ran with another value of CUTOFF"),
    ],
)
def test_a_variable_is_blamed_on_the_step_that_names_it(job, environment, step, summary):
    job.run(environment=environment)
    assert job.findings() == [(step, summary)]
    assert [text for _, text in job.differences()] == [summary]


def test_variables_that_no_code_names_are_one_finding_below_a_real_anomaly(job):
    job.run(environment={"TZ": "x"}, halves="vendor")
    found, unnamed = job.findings(), "ran with another value of TZ (not named in its code)"
    assert changes(found) == [found[-1]] == [("Makefile", unnamed)]
    assert (len(found) > 1, job.differences()[-1][1]) == (True, unnamed)
    job.run()
    job.run(environment={f"V{n:02}": "x" for n in range(30)} | {"MARKUP": "2"})
    assert [text for _, text in job.findings()] == [
        "ran with another value of MARKUP",
        "ran in another environment: 30 variables differ, such as V00, V01, V02"
        " (not named in its code)",
    ]


@pytest.mark.parametrize(
    ("first", "second", "summary"),
    [
        ({"edit": ["transform.py"]}, None, "ran changed code: transform.py"),
        ({"packages": {"pandas": "3.1.2"}}, None, "used pandas 3.1.2, not 3.0.0"),
        ({"environment": {"MARKUP": "2"}}, {"environment": {"MARKUP": "3"}}, "ran with another"),
    ],
)
def test_a_second_fault_after_a_revert(job, first, second, summary):
    for fault in (first, second or first):
        job.run(**fault, halves="transform.py")
        step, text = job.findings()[0]
        assert (step, text[: len(summary)]) == ("transform.py", summary)
        job.run()
        assert job.findings() == []


def test_a_change_that_has_lasted_is_told_with_its_beginning(job, cli):
    job.run(6, edit=["transform.py"], halves="transform.py")
    assert job.findings()[0] == ("transform.py", "ran changed code: transform.py")
    assert "in every run since Tuesday 2026-03-17" in cli("why", "report-20").stdout


def test_an_upgrade_that_did_no_harm_yesterday_is_below_todays_bad_input(job):
    job.run(packages={"pandas": "3.1.2"})
    job.run(packages={"pandas": "3.1.2"}, halves="vendor")
    assert "rows" in job.findings()[0][1]


def test_settings_under_another_key_are_not_compared_and_the_answers_say_so(job, cli, monkeypatch):
    monkeypatch.setenv("CURATOR_ENVIRONMENT_KEY", "the key of a new container")
    job.run()
    assert (job.findings(), job.differences()) == ([], [])
    for command in ("why", "diff"):
        text = cli(command, "report-15").output
        assert "Settings could not be compared" in text
        assert "CURATOR_ENVIRONMENT_KEY" in text
