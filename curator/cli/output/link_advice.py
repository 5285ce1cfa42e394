"""What `curator ingest` says about `[[links]]` rules."""

from curator.cli.options import settings
from curator.ingest.destination import Destination
from curator.ingest.ids.suggestions import as_toml
from curator.settings import SETTINGS_FILE


def link_advice(destination: Destination) -> str | None:
    """Return how to get lineage from the ids in what was read, if that needs a rule or a step."""
    if destination.has_lines_older_than_rules():
        return (
            "Some lines were stored before a [[links]] rule. `curator rebuild` applies it to them."
        )
    if destination.counts.records or not (rules := destination.survey.rules()):
        return None
    has_rules = "No [[links]] rule matches these lines" if settings().links else None
    return (
        f"\n{has_rules or 'These lines have no provenance'}, but they have ids. To ask `why` of "
        f"an id, add this\nto {SETTINGS_FILE} and run `curator rebuild`:\n\n{as_toml(rules)}"
    )
