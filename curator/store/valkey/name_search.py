"""Finds the terms of the search index whose label or title may hold a text."""

from collections.abc import Iterator

from curator.model.prov.vocabulary import LABEL
from curator.store.graph_store import Term
from curator.store.keyvalue.records import unpack
from curator.store.search_terms import MAX_TERM_LENGTH, is_title_attribute
from curator.store.valkey.client import ValkeyClient
from curator.store.valkey.layout import KeyLayout

_SCANNED_AT_ONCE = 10_000


def any_case(text: str) -> bytes:
    """Return a glob that matches all that holds the text in any letter case, and little else."""

    def glob(letter: str) -> str:
        if letter.isascii() and letter.isalnum():
            return f"[{letter.lower()}{letter.upper()}]"
        # A glob compares bytes, and JSON escapes some characters.
        is_fixed = letter.lower() == letter.upper() and letter >= " " and letter not in '*?[\\"'
        return letter if is_fixed else "*"

    return f"*{''.join(map(glob, text))}*".encode()


def terms_by_part(client: ValkeyClient, keys: KeyLayout, text: str) -> Iterator[Term]:
    """Yield each label or title that may hold the text."""
    # The index holds only the start of a long value, so every long one is a candidate.
    patterns = any_case(text), b"?" * MAX_TERM_LENGTH + b"*"
    with client.primaries() as nodes:
        for pattern in patterns:
            # Each of the attributes that matter ends in "el", "me" or "ue".
            match = b'%s\\["*[emu][el]","%s' % (keys.term, pattern)
            for node in nodes:
                for key in node.scan_iter(match, count=_SCANNED_AT_ONCE):
                    attribute, term = unpack(key.removeprefix(keys.term))
                    if attribute == LABEL or is_title_attribute(attribute):
                        yield attribute, term
