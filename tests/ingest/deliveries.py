"""The server's way in, with no server."""

from curator.formats.logs.reading_rules import NO_RULES
from curator.ingest.intake import Intake
from curator.ingest.pipeline import Pipeline
from curator.ingest.sources.deliveries import Delivery
from tests.servers import ndjson


def deliver(db, *bodies, tidy=False):
    outcomes = []
    with Pipeline(db) as pipeline:
        intake = Intake(pipeline, NO_RULES, None, outcomes.append)
        for number, body in enumerate(bodies):
            intake.add(number, Delivery("http", ndjson(body), "t", "peer", "c", f"r{body}"))
        while intake.is_busy:
            intake.work()
        if tidy:
            intake.tidy()
    return sorted(outcomes, key=lambda outcome: outcome.number)
