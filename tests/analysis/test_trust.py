"""`verify`, signing, and what the other answers say of a gap."""

import os
from pathlib import Path

import pytest

from curator import Entity, ProvenanceLogger
from tests.analysis.test_check import RULE
from tests.support import derivation


def three_items(shop):
    for item in "abc":
        shop.upload(item)
        shop.step("scan", item, f"{item}.mid", id=f"scan-{item}", service="first")
        shop.step("resize", f"{item}.mid", f"{item}.out", id=f"resize-{item}", service="second")


def test_an_open_producer_is_no_finding_and_a_gap_closes(shop):
    three_items(shop)
    lines = shop["first"].lines()
    shop["first"].path.write_text("\n".join([lines[7], lines[4], lines[3], lines[3], ""]))
    answer = shop.ask("verify", status=1)
    assert [(g["service"], g["first"], g["last"]) for g in answer["gaps"]] == [
        ("first", 1, 3),
        ("first", 6, 7),
    ]
    assert "Found 5 missing lines" in shop.cli("verify", status=1).stdout
    Path("late.log").write_text("\n".join([*lines, ""]))
    answer = shop.ask("verify")
    assert (answer["ok"], answer["producers"], answer["open_producers"]) == (True, 3, 3)
    Path("other.log").write_text(lines[1].replace("a.mid", "z.mid") + "\n")
    [conflict] = shop.ask("verify", status=1)["conflicts"]
    assert (conflict["seq"], len(conflict["events"])) == (2, 2)


def test_a_first_run_that_ends_near_a_gap_may_be_incomplete(shop):
    shop.step("scan", "a", "a.mid", says="!blurred")
    shop.step("resize", "a.mid", "a.out")
    shop.drop("shop", "wasGeneratedBy", "a.mid")
    assert shop.ask("why", "a.out")["gaps"]


@pytest.mark.parametrize(
    ("service", "lost"),
    [
        ("first", ["scan-b", "startTime"]),
        ("first", ["scan-b", "wasGeneratedBy"]),
        ("first", ["scan-b", "endTime"]),
        ("second", ["resize-b", "startTime"]),
    ],
)
@pytest.mark.slow
def test_only_a_lineage_that_touches_a_gap_may_be_incomplete(shop, service, lost):
    three_items(shop)
    shop.drop(service, *lost)
    assert "may be incomplete" in shop.cli("why", "b.out").stderr
    assert shop.ask("diff", "a.out", "b.out")["gaps"]
    assert shop.ask("impact", "b")["gaps"]
    assert shop.ask("why", "a.out")["gaps"] == shop.ask("why", "c.out")["gaps"] == []
    assert shop.ask("impact", "c")["gaps"] == []
    if lost[1] != "endTime":
        Path("rules.toml").write_text(RULE)
        [violation] = shop.ask("check", "rules.toml", status=1)["violations"]
        assert violation["gaps"]


def test_only_lines_with_their_services_key_are_taken(cli, make_service, monkeypatch):
    keys = {"old": "k1", "new": "k2", "guessed": "k3", "borrowed": "k9", "unsigned": None}
    for name, key in keys.items():
        service = make_service(name, service="shop", key=key)
        service.prov.log(*(Entity(f"{name}-{n}") for n in range(2)))
        for _ in range(600 * (name == "new")):  # enough for the second process
            service.prov.log(Entity("new-0"))
    make_service("other", key="k9").prov.log(Entity("other-0"))
    line = Path("old.log").read_text()
    Path("forged.log").write_text(line.replace("old-1", "altered") + derivation("x", "y") + "\n")
    Path("curator.toml").write_text(
        '[signing.keys]\nshop = ["SHOP_KEY", "OLD_KEY"]\nother = "OTHER_KEY"'
    )
    assert "neither SHOP_KEY nor SHOP_KEY_FILE is set" in cli("ingest", ".", status=1).stderr
    Path("key").write_text("k1\r\n")
    monkeypatch.setattr(
        os, "environ", os.environ | {"SHOP_KEY": "k2", "OLD_KEY_FILE": "key", "OTHER_KEY": "k9"}
    )
    assert cli.json("ingest", *Path().glob("*.log"))["rejected"] == 5
    for _ in range(2):
        assert sorted(cli.json("export")["entity"]) == [
            "new-0",
            "new-1",
            "old-0",
            "old-1",
            "other-0",
        ]
        cli("rebuild")
    answer = cli.json("verify", status=1)
    refused = sorted(Path(event["origin"]).stem for event in answer["refused"])
    assert refused == ["borrowed", "forged", "forged", "guessed", "unsigned"]
    assert (answer["producers"], answer["gaps"], answer["conflicts"]) == (3, [], [])


def test_signing_can_be_brought_in_a_service_at_a_time(cli, make_service, monkeypatch):
    make_service("signed", key="wrong").prov.log(Entity("a"))
    make_service("plain").prov.log(Entity("b"))
    monkeypatch.setenv("THE_KEY", "right")
    Path("curator.toml").write_text('[signing]\nrequire = false\nkeys = { signed = "THE_KEY" }')
    cli("ingest", "signed.log", "plain.log")
    assert list(cli.json("export")["entity"]) == ["b"]
    Path("curator.toml").write_text('[signing.keys]\nsigned = "hunter2"')
    assert "hunter2" not in cli("ingest", "plain.log", status=1).stderr


def test_an_empty_key_is_an_error(service):
    with pytest.raises(ValueError, match="The key is empty"):
        ProvenanceLogger(service.log, key=" ")


def test_verify_says_what_it_could_not_check(db, cli, service):
    def verdict():
        answer = cli.json("verify")
        return answer["verdict"], answer["unnumbered"]

    assert verdict() == ("unknown", 0)
    assert "Nothing could be verified" in cli("verify").stdout
    Path("one.json").write_text('{"entity": {"a": {}}}')
    cli("import", "one.json")
    Path("hand.log").write_text('plain\n@prov: src=hand {"entity": {"b": {}}}\n@prov: {broken\n')
    cli("ingest", "hand.log")
    assert verdict() == ("unknown", 2)
    with service.prov.activity("pack"):
        pass
    cli("ingest", service.path)
    cli("archive", "--before", "now", "--to", "old")
    assert verdict() == ("partly", 2)
    assert "Not checked: 2 provenance events" in cli("verify").stderr
    cli("ingest", service.path, "--db", "own.db")
    assert cli.json("verify", "--db", "own.db")["verdict"] == "yes"
