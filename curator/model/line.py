"""The grammar of a provenance line, and of the suffix that links an ordinary line."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from curator.model.errors import BadInput
from curator.model.notations.json_reader import Document, read_document
from curator.model.notations.names import decode_name, encode_name
from curator.model.notations.provn_reader import read_provn
from curator.model.text.prose import has_sentence, has_words

MARKER = "@prov: "
LINK_FIELD = "prov_activity"
LOGGER_SUFFIX = "prov"
# Pipes interleave writes above 4,096 bytes. The difference leaves room for the log format.
MAX_LINE_BYTES = 3500

_LINK_OPENING = " [prov="
_words = re.compile(
    r" *+(?:(?:src=(?P<src>\S{1,200}+)|seq=(?P<seq>[1-9][0-9]{0,17}+)"
    r"|(?P<other>[\w.-]++=)\S*+) ++)*"
).match
_link = re.compile(r"([^\s\]]+)\](?!\S)").match


@dataclass(slots=True)
class Line:
    """A parsed provenance line: the `name=value` words after the marker, and the document."""

    src: str | None
    seq: int | None
    document: Document
    # All the words, or None if there are none besides `src` and `seq`.
    words: dict[str, str] | None = None
    # Where the document ends in the text, if it could be read.
    end: int | None = None


def format_words(words: Mapping[str, object]) -> str:
    """Format each value that is not None as `name=value`, followed by a space."""
    return "".join(
        f"{name}={encode_name(str(value))} " for name, value in words.items() if value is not None
    )


def content_of(text: str, line: Line) -> str:
    """Return the line's words and document, without what the log format put around them."""
    return text[text.index(MARKER) + len(MARKER) : line.end]


def escaped_size(text: str) -> int:
    """Return the size of ASCII text inside a JSON string. Some encoders escape `/` too."""
    return len(text) + text.count('"') + text.count("\\") + text.count("/")


def read_line(text: str) -> Line:
    """Read what follows the first marker. If that fails, the document's problems say why."""
    match = _words(text, text.index(MARKER) + len(MARKER))
    assert match  # the pattern also matches the empty string
    src, seq, other = match.groups()
    end = words = None
    if other:
        pairs = (word.partition("=") for word in match[0].split())
        words = {name: decode_name(value) for name, _, value in pairs}
    try:
        if text.startswith("{", match.end()):
            document, end = read_document(text, match.end())
        elif text.startswith("document ", match.end()):
            document, end = read_provn(text, match.end())
        else:
            raise BadInput("no PROV-JSON or PROV-N document follows the marker")
    except BadInput as error:
        document = Document(problems=[str(error)], reason=error.reason)
    else:
        for name in document.unknown_sections:
            document.problems.append(f"{name[:40]!r} is no PROV section")
        if text.find(MARKER, end) >= 0:
            document.problems.append("a second marker follows the document: two lines ran together")
    return Line(src, int(seq) if seq else None, document, words, end)


def is_provenance_logger(name: str) -> bool:
    return name.rpartition(".")[2] == LOGGER_SUFFIX


def link_suffix(activity: str) -> str:
    """Return the ` [prov=ID]` suffix that links an ordinary line to an activity."""
    return f"{_LINK_OPENING}{encode_name(activity)}]"


def has_text_of_its_own(text: str, line: Line) -> bool:
    """Return whether a line with a good document also says something that must stay visible."""
    if not (line.src or line.words or line.document.records):
        return True
    rest = text[line.end :]
    return bool(rest) and (has_sentence(rest) if line.src else has_words(f"then {rest}"))


def split_link(text: str) -> tuple[str, str | None]:
    """Return the text without the link in its first line, and the linked activity.

    Only what a log format adds may follow the link, such as the place in the source.
    """
    # Searching for one character is many times faster than searching for six.
    if "]" not in text or _LINK_OPENING[1:] not in text:
        return text, None
    first, newline, rest = text.partition("\n")
    # If the message is empty, parsing the layout has consumed the link's leading space.
    before, opening, after = f" {first.rstrip()}".rpartition(_LINK_OPENING)
    if not (opening and (link := _link(after))):
        return text, None
    if (after := after[link.end() :]) and (MARKER in before or has_words(after)):
        return text, None
    return (before + after)[1:] + newline + rest, decode_name(link[1])
