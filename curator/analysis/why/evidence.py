"""The traceback that goes with a finding."""

from curator.analysis.runs.tracebacks import traceback_among
from curator.analysis.why.finding import Finding
from curator.model.event import TRACEBACK


def traceback_in(finding: Finding) -> str | None:
    """Return the traceback of the failure that was found, or else any in the first cited line."""
    if finding.usual:
        return None
    if finding.kind in ("failed", "retried"):
        # A retried step's earlier attempts are the ones that failed.
        attempts = finding.related if finding.kind == "retried" else []
        if found := traceback_among([finding.step, *attempts][-1], finding.events):
            return found
    _, start, frames = "".join(e.message for e in finding.events[:1]).partition(f"{TRACEBACK}\n")
    return start + frames if frames else None
