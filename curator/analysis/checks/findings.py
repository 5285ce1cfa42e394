"""The violations that a server has reported, as states of the log store."""

from collections.abc import Collection
from dataclasses import dataclass

import msgspec

from curator.analysis.checks.verdicts import Fault
from curator.model.fields import field_texts
from curator.store.log_store import StateStore, state_key

# The kinds of state. WAITING is an item to judge again, and NOTICE a notification still to send.
# A finding that is late or dismissed still holds, so it is stored as OPEN too.
WAITING, OPEN, RESOLVED, NOTICE, DISMISSED = "waiting", "finding", "resolved", "notice", "dismissed"


@dataclass
class StoredFinding:
    """What a server stores about one item under one rule: waiting, open or resolved."""

    rule: str
    item: str
    fault: Fault | None = None
    opened: int | None = None
    resolved: int | None = None
    # For a rule's `every`, when the step last ran or the name last had a new version.
    last: int | None = None

    @property
    def kind(self) -> str:
        return self.fault.kind if self.fault else ""


def rule_key(rule: str) -> str:
    return state_key("", rule)[1:13]


def finding_key(kind: str, rule: str, item: str) -> str:
    return state_key(f"{kind}:{rule_key(rule)}", item)


def key_as(kind: str, key: str) -> str:
    """Return the key of another kind of state about the same rule and item."""
    return f"{kind}:{key.partition(':')[2]}"


def read_findings(logs: StateStore, keys: Collection[str]) -> dict[str, StoredFinding]:
    return msgspec.convert(logs.states(keys), dict[str, StoredFinding]) if keys else {}


def keys_about(logs: StateStore, ids: set[str]) -> list[str]:
    """Return the keys of the findings that name these vertices, and of their related states."""
    keys = [key for kind in (WAITING, OPEN, RESOLVED) for key in logs.state_keys(kind)]
    found = [
        key for key, value in logs.states(keys).items() if ids.intersection(field_texts(value))
    ]
    opened = [key for key in found if key.startswith(OPEN)]
    return found + [key_as(kind, key) for key in opened for kind in (NOTICE, DISMISSED)]
