"""Turns a file's bytes into UTF-8, going by its magic bytes and its byte-order mark."""

import bz2
import codecs
import gzip
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from io import SEEK_CUR, BufferedReader, RawIOBase
from typing import Any

from curator.model.errors import BadInput

READ_BYTES = 64 << 10
GZIP_MAGIC = b"\x1f\x8b"
COMPRESSED_ENDING = r"\.(?:gz|bz2|xz|zst)"
# A header can ask for gigabytes. `xz -9` needs 65 MiB, and zstd has a like limit of its own.
_XZ_MEMORY = 256 << 20
_MAGIC_BYTES = 10
# UTF-32 comes first, because its mark begins with that of UTF-16.
_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}

_compression = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\0)"
    # pzstd begins with a frame that is to be skipped.
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
).match


class DamagedData(BadInput):
    """Compressed data ends early, or cannot be decompressed."""


class _BlockStream(RawIOBase):
    """A file whose bytes are the blocks that a function yields. Seeking back calls it again."""

    def __init__(self, blocks: Callable[[], Iterator[bytes]], descriptor: int) -> None:
        self._start, self._descriptor = blocks, descriptor
        self._blocks, self._block, self._offset = blocks(), memoryview(b""), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def readinto(self, buffer: Any) -> int:
        data = self._take(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = 0) -> int:
        offset += self._offset if whence == SEEK_CUR else 0
        if offset < self._offset:
            self._blocks, self._block, self._offset = self._start(), memoryview(b""), 0
        while offset > self._offset and self._take(offset - self._offset):
            pass
        return self._offset

    def _take(self, size: int) -> memoryview:
        if not self._block:
            self._block = memoryview(next(filter(None, self._blocks), b""))
        data, self._block = self._block[:size], self._block[size:]
        self._offset += len(data)
        return data


def stream_of(blocks: Callable[[], Iterator[bytes]], raw: BufferedReader) -> BufferedReader:
    """Return a file that holds these blocks, which are made from the file `raw`."""
    return BufferedReader(_BlockStream(blocks, raw.fileno()), READ_BYTES)


def blocks_of(file: BufferedReader | gzip.GzipFile) -> Iterator[bytes]:
    return iter(partial(file.read1, READ_BYTES), b"")


def decoded(
    raw: BufferedReader, on_damage: Callable[[DamagedData], None] | None = None
) -> BufferedReader:
    """Return the file's text as UTF-8. A file that needs no decoding is returned as it is.

    Reading raises DamagedData, unless `on_damage` is given. The text then ends at the damage.
    """
    file = raw
    if found := _compression(raw.peek(_MAGIC_BYTES)):
        file = stream_of(partial(_decompressed, raw, str(found.lastgroup), on_damage), raw)
    for encoding, marks in _MARKS.items():
        if file.peek(len(marks[0])).startswith(marks):
            return stream_of(partial(_transcoded, file, encoding), raw)
    return file


def without_compressed_ending(name: str) -> str:
    return re.sub(f"{COMPRESSED_ENDING}$", "", name)


def _transcoded(file: BufferedReader, encoding: str) -> Iterator[bytes]:
    # Half a character at the end waits for its other half, which a later run may find.
    decode = codecs.getincrementaldecoder(encoding)("backslashreplace").decode
    return (decode(block).encode() for block in blocks_of(_rewound(file)))


def _decompressed(
    raw: BufferedReader, format: str, on_damage: Callable[[DamagedData], None] | None
) -> Iterator[bytes]:
    # This is slow to import, and few files need it.
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    decompressors: dict[str, Callable[[], Any]] = {
        "bzip2": bz2.BZ2Decompressor,
        "xz": partial(lzma.LZMADecompressor, memlimit=_XZ_MEMORY),
        "zstd": zstd.ZstdDecompressor,
    }
    try:
        if format == "gzip":
            yield from blocks_of(gzip.GzipFile(fileobj=_rewound(raw)))
        else:
            yield from _every_stream(_rewound(raw), decompressors[format])
    except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        damage = DamagedData(f"The {format} data is cut short or damaged ({error})")
        if on_damage is None:
            raise damage from None
        on_damage(damage)


def _every_stream(raw: BufferedReader, new_decompressor: Callable[[], Any]) -> Iterator[bytes]:
    """Decompress one stream after another.

    `bz2.open` and `lzma.open` would stop in silence at padding, or at a damaged later stream.
    """
    data = b""
    while data or (data := raw.read1(READ_BYTES)):
        if not (data := data.lstrip(b"\0")):
            continue
        decompressor = new_decompressor()
        yield decompressor.decompress(data, READ_BYTES)
        while not decompressor.eof:
            wants_input = decompressor.needs_input
            data = raw.read1(READ_BYTES) if wants_input else b""
            yield (block := decompressor.decompress(data, READ_BYTES))
            if wants_input and not (data or block or decompressor.eof):
                raise EOFError("it ends before its end marker")
        data = decompressor.unused_data


def _rewound(file: BufferedReader) -> BufferedReader:
    if file.seekable():
        file.seek(0)
    return file
