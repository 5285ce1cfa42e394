"""Remembers which lines were stored before each rule was first used."""

from collections.abc import Sequence

import msgspec

from curator.formats.link_rules import LinkRule
from curator.store.log_store import LogStore, LogTransaction, State, state_key


def note_use(transaction: LogTransaction, rules: Sequence[LinkRule]) -> None:
    """Record that the rules apply from the next event on, unless they already do."""
    keys = _keys(rules)
    if new := keys - transaction.states(keys).keys():
        transaction.set_states([State(key, transaction.last_id()) for key in new])


def note_applied(transaction: LogTransaction, rules: Sequence[LinkRule]) -> None:
    """Record that the rules have been applied to every stored line."""
    transaction.set_states([State(key, 0) for key in _keys(rules)])


def last_unread(logs: LogStore, rules: Sequence[LinkRule]) -> int:
    """Return the id of the last event that is older than one of the rules, or 0 if none is."""
    keys = _keys(rules)
    known = logs.states(keys)
    return max((known[key] if key in known else logs.last_id() for key in keys), default=0)


def _keys(rules: Sequence[LinkRule]) -> set[str]:
    return {state_key("link-rule", msgspec.json.encode(rule).decode()) for rule in rules}
