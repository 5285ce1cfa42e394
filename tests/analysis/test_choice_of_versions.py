"""`diff` of a thing with itself offers its other versions."""

import re

from curator import Entity


def test_one_name_twice_lists_the_other_versions_or_runs(service, cli):
    for version in (1, 2, 1):
        with service.prov.activity("build") as step:
            step.generated(Entity.version("report", version))
    with service.prov.activity("once") as step:
        step.generated(Entity.version("notes", 1))
    cli("ingest", service.path)
    advice = cli("diff", "report", "report", status=2).stderr
    assert "--good-at" in advice
    others = re.findall(r"(?m)^  (\S+)  (\S+)$", advice)
    assert [id for _, id in others] == ["report@2", "report@1"]
    answer = cli.json("diff", "report", "--good-at", others[1][0])
    assert answer["steps"][0]["good"]["id"] != answer["steps"][0]["bad"]["id"]
    assert "the only run" in cli("diff", step.id, step.id, status=2).stderr
    assert "same run" in cli("diff", "build", "build", status=2).stderr
    assert "the only version" in cli("diff", "notes", "notes", status=2).stderr


def test_only_a_file_that_could_not_be_read_is_called_unreadable(service, cli):
    service.prov.log(Entity.file("missing.csv"), Entity.frame("orders", object()))
    cli("ingest", service.path)
    assert "unreadable" in cli("show", "missing.csv").stdout.split("\n")[0]
    assert "unreadable" not in cli("show", "orders").stdout.split("\n")[0]
