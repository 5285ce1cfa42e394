"""Reads JSON of any size a value at a time, with the line on which each value begins."""

import codecs
import json
import re
from collections.abc import Iterator
from io import BufferedReader
from typing import Any

from curator.ingest.assembly.lines import MAX_LINE_BYTES
from curator.ingest.files.decoding import READ_BYTES
from curator.model.errors import BadInput
from curator.model.text.jsontext import AS_DICTS

# This matches half of a word, a number or an escape, at the end of what has been read.
_is_half_token = re.compile(r"[\w.+\\-]{,12}").fullmatch
_next_token = re.compile(r"[^\s\ufeff]").search


class BrokenJson(BadInput):
    """The text at the window's position is not the JSON that was expected."""


class CutJson(BrokenJson):
    def __init__(self) -> None:
        super().__init__("the JSON is cut short")


class JsonWindow:
    """Holds the text near the position. The standard decoder reads each value from it."""

    def __init__(self, file: BufferedReader) -> None:
        self._file = file
        self._decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
        self._text, self._at = "", 0
        # The number of the line that the position is on.
        self.line = 1

    def next_character(self) -> str:
        """Move past white space, and return the character there. At the end, that is empty."""
        while not (found := _next_token(self._text, self._at)):
            self._move_to(len(self._text))
            if not self._read(1):
                return ""
        self._move_to(found.start())
        return found[0]

    def look(self, limit: int = MAX_LINE_BYTES) -> tuple[Any, str] | None:
        """Return the next value and its text, or None if it is longer than the limit."""
        self.next_character()
        while True:
            held = len(self._text) - self._at
            try:
                value, end = AS_DICTS.raw_decode(self._text, self._at)
                # A number may go on in the next block.
                if end < len(self._text) or isinstance(value, dict | list) or not self._read(1):
                    return value, self._text[self._at : end]
            except json.JSONDecodeError as error:
                is_half_token = _is_half_token(self._text, error.pos)
                if not (is_half_token or error.msg.startswith("Unterminated string")):
                    raise BrokenJson("the JSON is not valid") from None
                if held > limit:
                    return None
                # Reading more each time keeps the cost of a long value linear.
                if not self._read(held if held > READ_BYTES else 1):
                    raise CutJson from None
            except (RecursionError, ValueError):
                raise BrokenJson(
                    "the JSON is nested too deeply, or has too long a number"
                ) from None

    def take(self) -> tuple[Any, str]:
        """Return the next value and its text, and move past it."""
        if not (found := self.look()):
            raise BrokenJson(f"a record is longer than {MAX_LINE_BYTES >> 20} MiB")
        self.skip(found[1])
        return found

    def upcoming(self, size: int) -> str:
        return self._text[self._at : self._at + size]

    def skip(self, text: str) -> None:
        self._move_to(self._at + len(text))

    def items(self, brackets: str = "[]") -> Iterator[None]:
        """Stop before each item of the array that begins here. The caller moves past the item."""
        self._expect(brackets[0])
        while (character := self.next_character()) != brackets[1]:
            if not character:
                raise CutJson
            if character == ",":
                self.skip(character)
            else:
                yield
        self.skip(character)

    def members(self) -> Iterator[str]:
        """Yield each key of the object that begins here. The caller moves past its value."""
        for _ in self.items("{}"):
            if self.next_character() != '"':
                raise BrokenJson("the JSON is not valid")
            key = self.take()[0]
            self._expect(":")
            yield key

    def read_line(self, limit: int) -> str:
        """Return the text up to and with the next line feed, or `limit` characters of it."""
        while not (end := self._text.find("\n", self._at, self._at + limit) + 1):
            if len(self._text) - self._at >= limit or not self._read(1):
                end = min(self._at + limit, len(self._text))
                break
        text = self._text[self._at : end]
        self._move_to(end)
        return text

    def _expect(self, character: str) -> None:
        if (found := self.next_character()) != character:
            raise BrokenJson("the JSON is not valid") if found else CutJson()
        self.skip(character)

    def _move_to(self, end: int) -> None:
        self.line += self._text.count("\n", self._at, end)
        self._at = end

    def _read(self, size: int) -> bool:
        """Read at least this many more bytes, if there are any. Return whether there were."""
        blocks = []
        while size > 0 and (block := self._file.read1(READ_BYTES)):
            blocks.append(block)
            size -= len(block)
        text = self._decode(b"".join(blocks), not blocks)
        self._text, self._at = self._text[self._at :] + text, 0
        return bool(blocks)
