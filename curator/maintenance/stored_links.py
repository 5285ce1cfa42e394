"""Applies `[[links]]` rules to the lines that were stored without them."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from curator.formats.link_rules import LinkRule
from curator.ingest.ids.linking import Line, Steps, lines_with_ids, link
from curator.ingest.ids.rule_ages import last_unread, note_applied
from curator.maintenance.lease import Lease
from curator.maintenance.segment_files import replacing
from curator.maintenance.windows import windows
from curator.model.event import AUDIT_LOG, Event
from curator.model.id_vertices import id_step_service
from curator.store.log_store import LogTransaction


def link_stored_lines(lease: Lease, rules: Sequence[LinkRule]) -> int:
    """Link the live and archived lines that the rules have not seen, and return their number."""
    if not rules:
        return 0
    older, count = last_unread(lease.logs, rules), 0
    for segment in lease.logs.segments():
        if not segment.partition.is_provenance:
            rows = list(map(replace, lease.logs.segment_rows(segment.id)))
            if lines := _unlinked(rows, rules, older):
                steps = link(lines, lease.graph)
                _commit(lease, replacing(lease, segment, rows), steps, [])
            count += len(lines)
    for events, done, total in windows(lease.logs, 0):
        if lines := _unlinked([event for event in events if not event.segment], rules, older):
            steps = link(lines, lease.graph)
            _commit(lease, lease.transaction(), steps, [line.event for line in lines])
        count += len(lines)
        lease.progress("Linking lines", done, total)
    with lease.transaction() as transaction:
        note_applied(transaction, rules)
    return count


def _unlinked(events: list[Event], rules: Sequence[LinkRule], older: int) -> list[Line]:
    """Return the lines with ids that have no link, or are older than a rule.

    Reading the others again would bring back the steps that retention has deleted.
    """
    unseen = [e for e in events if e.log != AUDIT_LOG and (not e.activity or (e.id or 0) <= older)]
    return [
        line._replace(service=id_step_service(line.event.activity or "") or line.service)
        for line in lines_with_ids(unseen, rules)
    ]


def _commit(
    lease: Lease,
    committing: AbstractContextManager[LogTransaction],
    steps: Steps,
    live: list[Event],
) -> None:
    lease.graph.add_packed(steps.graph)
    with committing as transaction:
        transaction.rewrite(live)
        transaction.append(steps.documents, dict(enumerate(steps.stated)))
