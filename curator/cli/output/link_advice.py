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
    has_rules = bool(settings().links)
    if (destination.counts.records and not has_rules) or not (rules := destination.survey.rules()):
        return None
    lines = "Some lines match no rule" if has_rules else "These lines have no provenance"
    return (
        f"\n{lines}, but they have ids. To ask `why` of an id, add this to the end of\n"
        f"{SETTINGS_FILE}, and run `curator rebuild` where the store is:\n\n{as_toml(rules)}"
    )
