import json
import logging
from pathlib import Path

import pytest
from prov.model import ProvDocument
from pythonjsonlogger.json import JsonFormatter

from curator import Entity, Used, WasDerivedFrom, WasGeneratedBy
from tests.support import TEXT_FORMAT, derivation


def labels(graph):
    return {vertex["label"] for vertex in graph["vertices"]}


@pytest.fixture
def _three_services(make_service, cli):
    """Two items go through three services. Only `bad` is warned about, in the first."""
    intake = make_service("intake")
    score = make_service("score", formatter=JsonFormatter(TEXT_FORMAT))
    report = make_service("report", formatter=logging.Formatter(logging.BASIC_FORMAT))
    with intake.prov.activity("batch", used="config"):
        intake.log.info("batch began")
        for item in ("good", "bad"):
            with intake.prov.activity(f"read {item}", used=[f"{item}.csv", "rates"]) as step:
                intake.log.log(logging.WARNING if item == "bad" else logging.INFO, f"read {item}")
                step.generated(f"{item}.rows")
    for item in ("good", "bad"):
        with score.prov.activity(f"score {item}", used=f"{item}.rows") as step:
            score.log.info(f"scored {item}", extra={"item": item})
            step.generated(f"{item}.score", derived_from=f"{item}.rows")
        with report.prov.activity(f"render {item}", used=f"{item}.score") as step:
            report.log.info(f"rendered {item}")
            step.generated(Entity.version(f"/out/{item}/report.pdf", 1))
    with pytest.raises(OSError), report.prov.activity("mail", used="/out/bad/report.pdf@1"):  # noqa: PT011, PT012
        report.log.error("not mailed")
        raise OSError("no route")
    report.log.error("unrelated")
    assert cli.json("ingest", ".")["rejected"] == 0


story = pytest.mark.usefixtures("_three_services")


@story
def test_the_main_job(cli):
    (event,) = cli.lines("logs", "report.pdf", "--upstream", "--level", "WARNING")
    assert (event["message"], event["service"], event["level"]) == ("read bad", "intake", "WARNING")
    assert event.keys() >= {"id", "time", "host", "log", "activity", "fields"}
    assert cli.lines("logs", "good/report.pdf", "--upstream", "--level", "warn") == []
    result = cli("logs", "report.pdf", "--upstream", "--level", "WARNING")
    assert result.stdout.endswith(" WARNING intake [read bad] read bad\n")
    assert "1 other has this name" in result.stderr


@story
def test_whose_logs(cli):
    upstream = ["batch began", "read bad", "scored bad", "rendered bad"]
    assert sorted(cli.messages("report.pdf", "--upstream")) == sorted(upstream)
    assert cli.messages("report.pdf") == ["rendered bad", "not mailed"]
    assert cli.messages("read good") == ["read good"]
    assert set(cli.messages("bad.rows", "--downstream")) == {
        "scored bad",
        "rendered bad",
        "not mailed",
    }
    assert cli.messages("--field", "item=bad") == cli.messages(
        "--service", "score", "--grep", "BAD"
    )
    assert cli.messages("--limit", "1") == ["batch began"]
    assert cli.messages("--until", "1h") == cli.messages("--host", "none") == []
    assert len(cli.messages("--since", "1h", "--log", "default", "--limit", "0")) == 9
    assert sum("@prov: " in text for text in cli.messages("mail", "--provenance")) == 3


@story
@pytest.mark.slow
def test_traversals(cli):
    assert labels(cli.json("ancestors", "bad.score", "--depth", "1")) == {
        "bad.score",
        "score bad",
        "bad.rows",
    }
    derived = cli.json("descendants", "bad.rows", "good.rows", "--relation", "wasDerivedFrom")
    assert (len(derived["edges"]), derived["truncated"]) == (2, False)
    assert derived["edges"][0].keys() >= {"id", "relation", "source", "target", "attributes"}
    assert cli.json("connected", "bad.csv", "--limit", "3")["truncated"] is True
    assert "good.csv" in labels(cli.json("connected", "bad.csv"))
    assert labels(cli.json("paths", "bad.csv", "bad.rows")) == {"bad.csv", "read bad", "bad.rows"}
    assert "There is no path" in cli("paths", "good.csv", "bad.rows").stderr
    assert (
        "Choose from wasGeneratedBy"
        in cli("ancestors", "rates", "--relation", "x", status=2).stderr
    )


@story
def test_show_find_and_piping_between_commands(cli):
    shown = cli("show", "mail").stdout
    assert shown.startswith("mail  failed  OSError: no route  in report")
    assert all(text in shown for text in ("/out/bad/report.pdf", "stated at", "report.log:"))
    for flags in ([], ["--json"]):
        found = cli("find", "status=failed", "curator:service=report", *flags).stdout
        assert [event["message"] for event in cli.lines("logs", "-", stdin=found)] == ["not mailed"]
    assert (
        cli.lines("logs", "-", stdin="")
        == cli.lines("find", "label=mail", "--kind", "entity")
        == []
    )
    assert "is not KEY=VALUE" in cli("find", "status", status=2).stderr


@story
def test_stats_and_export(cli):
    stats = cli.json("stats")
    assert (stats["activity"], stats["agent"], stats["levels"]["ERROR"]) == (8, 3, 2)
    assert f"{stats['events']}  ({stats['provenance']} of them provenance)" in cli("stats").stdout
    Path("part.json").write_text(cli("export", "report.pdf", "--format", "json").stdout)
    assert ProvDocument.deserialize("part.json").get_record("bad.csv")
    cli("import", "part.json", "--db", "other.db")
    here, there = (
        cli.json("ancestors", "report.pdf", "--db", db) for db in ("curator.db", "other.db")
    )
    assert (there["edges"], labels(there)) == (here["edges"], labels(here))
    assert cli.json("stats", "--db", "other.db")["vertices"] == len(here["vertices"])


def test_lines_linked_to_an_activity_that_was_never_described(cli):
    Path("a.log").write_text("hello [prov=job%2F1]\n")
    cli("ingest", "a.log")
    assert cli.messages("job/1") == ["hello"]


def test_a_derivations_activity_is_upstream(db, cli):
    db.graph.add([WasDerivedFrom("b", "a", "job")])
    Path("a.log").write_text("hello [prov=job]\n")
    cli("ingest", "a.log")
    assert cli.messages("b", "--upstream") == cli.messages("a", "--downstream") == ["hello"]


def test_a_name_means_the_version_last_generated_even_if_its_content_is_old(db, cli):
    for hour, version in ((10, "A"), (11, "B"), (12, "A")):
        entity = Entity.version("/out/r.pdf", version)
        db.graph.add([entity, WasGeneratedBy(entity, f"run{hour}", f"2026-03-01T{hour}:00:00Z")])
    assert cli.json("show", "r.pdf")["id"] == "/out/r.pdf@A"
    assert cli.json("show", "out/r.pdf", "--at", "2026-03-01 11:30")["id"] == "/out/r.pdf@B"
    assert (
        "first appears at 2026-03-01T10"
        in cli("show", "r.pdf", "--at", "2026-01-01", status=1).stderr
    )
    assert "is not a time" in cli("show", "r.pdf", "--at", "01/02/2026", status=2).stderr


def test_the_order_in_which_names_are_tried(db, cli, tmp_path):
    here = Entity.version(str(tmp_path / "out/a.txt"), 1)
    db.graph.add(
        [Entity("x"), Entity("y", {"prov:label": "x"}), Entity("z", {"prov:label": "long"})]
    )
    db.graph.add([Entity("long-1"), Entity("long-2"), Entity("img", {"filename": "IMG.jpg"})])
    db.graph.add([here, Entity.version("/z/out/a.txt", 1), Used("a", "table@7")])
    names = {
        "x": "x",
        "long": "z",
        "ng-2": "long-2",
        "IMG.jpg": "img",
        "./out/a.txt": here.id,
        "table": "table@7",
    }
    assert {name: cli.json("show", name)["id"] for name in names} == names
    assert "could be any of these" in cli("show", "long-", status=1).stderr
    assert "Did you mean: a.txt" in cli("show", "a.text", status=1).stderr


def test_settings_and_the_environment(cli, monkeypatch):
    Path("a.log").write_text(derivation("b", "a"))
    Path("curator.toml").write_text('db = "set.db"\r\ngraph = "graph.db"\r\n', encoding="utf-8-sig")
    cli("ingest", "a.log")
    assert (cli.json("stats")["edges"], Path("graph.db").exists()) == (1, True)
    monkeypatch.setenv("CURATOR_DB", "env.db")
    assert "no store at env.db" in cli("stats", status=1).stderr
    assert cli.json("stats", "--db", "set.db")["events"] == 1
    Path("curator.toml").write_text(
        'layouts = [{name = "n", pattern = "{time}", time_format = "%m %m"}]'
    )
    assert "has one directive twice" in cli("stats", status=1).stderr
    Path("curator.toml").write_text('database = "x"')
    assert "curator.toml: Object contains unknown field `database`" in cli("stats", status=1).stderr


@pytest.mark.parametrize(
    "command",
    [
        "stats",
        "show a",
        "find a=b",
        "ancestors a",
        "paths a b",
        "logs",
        "export",
        "rejects",
        "ingest missing",
        "import missing",
    ],
)
def test_no_database_is_made_by_reading_or_for_nothing(cli, command):
    result = cli(*command.split(), status=1)
    assert (result.stdout, result.stderr[:7], list(Path().iterdir())) == ("", "Error: ", [])


def test_a_folder_with_other_things_in_it(cli):
    Path("logs/.git").mkdir(parents=True)
    for name, content in {
        "a.log": b"one\n",
        ".git/HEAD": b"ref\n",
        "b.png": bytes(range(256)) * 9,
        "c.zip": b"PK",
    }.items():
        Path("logs", name).write_bytes(content)
    result = cli("ingest", "logs", "missing.log", "logs/c.zip", "--json", status=1)
    assert json.loads(result.stdout)["events"] == 1
    for text in ("Passed over 2 files", "missing.log: No such file", "c.zip: Curator unpacks only"):
        assert text in result.stderr


def test_a_file_that_was_once_unreadable_does_not_hide_its_versions(service, cli):
    service.prov.activity("early", used=Entity.file("r.pdf")).start().end()
    Path("r.pdf").touch()
    with service.prov.activity("make") as step:
        step.generated(Entity.file("r.pdf"))
    cli("ingest", service.path)
    assert "@sha256:" in cli.json("show", Path("r.pdf").absolute())["id"]


def test_hints_where_an_answer_could_mislead(cli):
    Path("a.log").write_text("no level here\n")
    cli("ingest", "a.log")
    assert "the graph is empty" in cli("show", "x", status=1).stderr
    assert "Some events have no level" in cli("logs", "--level", "ERROR").stderr
    assert "use a new store" in cli("ingest", "a.log", "--timezone", "UTC").stderr
    typed = {"prov:type": {"$": "ex:Bill", "type": "xsd:QName"}}
    Path("a.json").write_text(json.dumps({"prefix": {"ex": "x:"}, "entity": {"bill-170": typed}}))
    assert "looks like a PROV document" in cli("ingest", "a.json").stderr
    cli("import", "a.json")
    assert "part of the id bill-170" in cli("show", "bill-17").stderr
    assert len(cli.lines("find", "type=ex:Bill")) == 1
    assert (
        len(cli.messages("--limit", 10**30))
        == len(cli.json("ancestors", "bill", "--limit", 10**30)["vertices"]) + 1
    )


def test_find_lists_the_steps_that_never_ended(cli, service):
    with service.prov.activity("done"):
        pass
    (step := service.prov.activity("running")).start()
    cli("ingest", service.path)
    step.end()
    for more in ([], ["service=app"]):
        assert [v["label"] for v in cli.lines("find", "status=unfinished", *more)] == ["running"]


def test_odd_times_and_no_id_on_stdin(cli):
    Path("a.log").write_text("a line\n")
    cli("ingest", "a.log")
    assert cli.messages("--since", "999999w") == ["a line"]
    assert "is later than" in cli("logs", "--since", "1h", "--until", "2h", status=2).stderr
    assert "stdin gave 0" in cli("runs", "--under", "-", stdin="", status=2).stderr
