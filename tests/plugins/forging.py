"""Checks what Curator makes of the log that Forger.java writes."""

from pathlib import Path

FORGER = Path(__file__).with_name("Forger.java")
_LINES_OUTSIDE_THE_STEP = 13 * 4


def check_nothing_is_forged(cli, monkeypatch):
    counts = cli.json("ingest", "billing.log")
    links = [event["activity"] for event in cli.lines("logs")]
    assert links == ["job", *[None] * _LINES_OUTSIDE_THE_STEP]

    # The logger's own lines are still as they were signed, and they are all that count.
    monkeypatch.setenv("BILLING_KEY", "5f1c0e")
    Path("curator.toml").write_text('signing.keys.billing = "BILLING_KEY"')
    assert cli.json("ingest", "billing.log", "--db", "signed.db") == counts
    assert cli.json("show", "job", "--db", "signed.db")["attributes"]["note"] == ["a [prov=b] c"]
    cli("verify", "--db", "signed.db")
