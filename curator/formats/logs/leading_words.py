"""The word that `grep`, `docker compose logs` and `kubectl logs --prefix` put before a line."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import msgspec

from curator.formats.logs.parsed import Form, Parsed
from curator.model.event import Event

_compose = re.compile(r"(?P<word>[\w.-]{1,200}+) ++\|(?: |$)").match
_kubectl = re.compile(r"\[(?P<word>pod/[\w.-]{1,253}+/(?P<container>[\w-]{1,63}+))\](?: |$)").match
_grep = re.compile(
    r"(?P<word>[^\s:\"]{1,500}+)(?<!Error)(?<!Exception):(?P<number>\d{1,12}+:)?"
).match
_bare = re.compile(r"(?P<word>\S{1,500}+)(?<![:,])[ \t]++").match
_begins_with_date = re.compile(r"\[?\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4},?[ :]\d\d?:\d\d").match
_replica = re.compile(r"[-_]\d+$")
_endings = re.compile(
    r"(?:\.(?:log|txt|out|err|jsonl|json|ndjson|gz|bz2|xz|zst)|[._-]\d[\d._:T-]*+)++$"
)


class LeadingWord(msgspec.Struct):
    word: str
    rest: str
    service: str | None = None
    # The prefix is unmistakable, so it counts even if the rest is in no known layout.
    is_certain: bool = False
    # Only a space follows the word, so it may just be the first word of a sentence.
    is_bare: bool = False

    def outer(self) -> Parsed:
        """Return what the word says of the line after it."""
        event = Event("", service=self.service, fields={"source": self.word})
        return Parsed(event, Form.BARE, self.word, fallback_service=service_of_file(self.word))


def leading_words(text: str) -> Iterator[LeadingWord]:
    """Yield each way to split the text into a leading word and a line."""
    # The rest would be read as a time of day alone, and get a wrong date.
    if _begins_with_date(text):
        return
    if match := _compose(text):
        service = _replica.sub("", match["word"])
        yield LeadingWord(match["word"], text[match.end() :], service, service != match["word"])
    elif match := _kubectl(text):
        yield LeadingWord(match["word"], text[match.end() :], match["container"], is_certain=True)
    else:
        if match := _grep(text):
            yield LeadingWord(match["word"], text[match.end() :])
            if match["number"]:  # The number may instead begin a time or an address.
                yield LeadingWord(match["word"], text[match.start("number") :])
        if match := _bare(text):
            yield LeadingWord(match["word"], text[match.end() :], is_bare=True)


def after_word(text: str, word: str) -> LeadingWord | None:
    """Split off a leading word that an earlier line had. `grep -A` follows it with a dash."""
    if text.startswith(word) and (
        gap := re.match(r":(?:\d+:)?|-(?:\d+-)?| *\|(?: |$)| |$", text[len(word) :])
    ):
        return LeadingWord(word, text[len(word) + gap.end() :])
    return None


def service_of_file(path: str) -> str | None:
    """Return the service that a file's name suggests: `logs/api.log.2.gz` gives `api`."""
    return _endings.sub("", PurePosixPath(path).name[:255]) or None
