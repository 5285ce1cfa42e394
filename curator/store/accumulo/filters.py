"""Filters that run on the tablet servers, so that a scan sends only the cells that may match.

They are regular expressions, since a filter of Curator's own would need a jar on every server.
"""

from curator.model.prov.vocabulary import LABEL
from curator.store.accumulo.client import ServerIterator
from curator.store.accumulo.layout import time_bytes
from curator.store.keyvalue.records import pack
from curator.store.search_terms import MAX_TERM_LENGTH

_ROW_START = "...:"


def id_holds(text: str, in_any_case: bool = False) -> ServerIterator:
    return _rows(f"(?s{'iu' if in_any_case else ''}){_ROW_START}.*{_literal(text)}.*")


def name_may_hold(text: str) -> ServerIterator:
    """Match the rows of the labels and titles that may hold the text, in any letter case."""
    attribute = f"(?:{LABEL}|prov:value|.*filename|.*basename)"
    # The index holds only the start of a long value, so every long one is a candidate.
    value = f"(?:.*{_literal(pack(text).decode()[1:-1])}.*|.{{{MAX_TERM_LENGTH},}})"
    return _rows(f'(?siu){_ROW_START}\\["{attribute}","{value}"\\]')


def time_between(since: int, until: int) -> ServerIterator:
    """Match the values that are times from `since` to `until`."""
    pattern = f"(?s)(?={_at_least(since)})(?!{_at_least(until + 1)}).*"
    return ServerIterator("user.RegExFilter", {"valueRegex": pattern, "encoding": "ISO-8859-1"})


def _rows(pattern: str) -> ServerIterator:
    return ServerIterator("user.RegExFilter", {"rowRegex": pattern})


def _literal(text: str) -> str:
    return "".join(f"\\x{{{ord(letter):x}}}" for letter in text)


def _at_least(time: int) -> str:
    """Return a pattern for the stored times that are not before this one."""
    pattern = ""
    for byte in reversed(time_bytes(time)):
        # A byte that is greater settles it, and one that is equal leaves it to the rest.
        pattern = f"(?:[^\\x00-\\x{byte:02x}]|\\x{byte:02x}{pattern})"
    return pattern
