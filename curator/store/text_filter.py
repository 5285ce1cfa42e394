"""The Bloom filter that says which text and fields a block of events cannot hold.

A filter holds every run of a few bytes (a *gram*) of the block's text, so it serves any substring.
It also holds each field's name and value as one *term*. Stored filters depend on the grams and on
how they are hashed, so a change to those needs a migration that makes every block pending.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple
from zlib import crc32

from curator.model.fields import as_text, field_texts
from curator.model.patterns.matching import is_about_requests
from curator.model.patterns.wildcards import EXCEPT, fixed_words
from curator.store.log_filter import LogFilter

# A filter is stored in parts, and a gram's bits are all in one word of one part.
PARTS, WORD_BYTES = 64, 4
# Nearly every block has each short run of digits or hex, so it takes a long gram to find an id.
_GRAM_BYTES = 5, 3
# A search for a field has only one term to go by, so the term is added under several hashes.
_TERM_HASHES = 4
_ODD, _OTHER_ODD, _64_BITS = 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93, 2**64 - 1

# A filter has two bytes for each distinct gram, up to this share of the text. An event counts as a
# little more than its text, for the time and the level that its line had.
_MOST_SHARE, _EVENT_BYTES = 0.15, 24
# It would take too much memory to count the distinct grams of a longer text.
_MOST_COUNTED_BYTES = 4 << 20
# Arrays of this length stay in the processor's cache.
_CHUNK = 1 << 16
_MOST_SOUGHT_BYTES, _MOST_VALUES = 500, 16


class Probe(NamedTuple):
    """The bits that a filter has set if it holds a certain gram or term."""

    part: int
    # The word begins at this offset, modulo the part's length.
    offset: int
    mask: int

    def is_in(self, part: bytes) -> bool:
        return all(part[offset % len(part)] & bit for offset, bit in self.bits())

    def bits(self) -> list[tuple[int, int]]:
        """Return the two bits, which may be the same, each as a byte's offset and a mask."""
        places = (self.mask & -self.mask).bit_length() - 1, self.mask.bit_length() - 1
        return [(self.offset + place // 8, 1 << place % 8) for place in places]


# A block meets a need if it passes all the probes in any one of these lists.
Need = list[list[Probe]]


def build(texts: Collection[str], fields: Iterable[Mapping[str, Any]]) -> list[bytes]:
    """Return the parts of the filter for these texts and fields."""
    terms = set[str]()
    for each in fields:
        _add_terms(terms, each, "")
    if not texts and not terms:
        return [bytes(WORD_BYTES)] * PARTS
    import numpy as np  # The import is slow, and a search does not need it.

    folded = list(map(_fold, terms))
    text = b"\n".join([*map(_fold, set(texts)), *folded])
    sums = np.fromiter(map(crc32, folded), np.uint64, len(folded))
    found: Iterable[Any] = chain(
        (_hash(sums, -n).astype(np.uint32) for n in range(_TERM_HASHES)),
        *(_gram_hashes(text, start) for start in range(0, len(text), _CHUNK)),
    )
    size = _MOST_SHARE * (sum(map(len, [*texts, *folded])) + _EVENT_BYTES * len(texts))
    if len(text) <= _MOST_COUNTED_BYTES:
        every = _distinct(np.concatenate(list(found)))
        found, size = np.array_split(every, len(every) // _CHUNK + 1), min(size, 2 * len(every))
    width = int(size) // (PARTS * WORD_BYTES) + 1
    words = np.zeros(PARTS * width, "<u4")
    for hashes in found:
        part, offset, mask = _place(hashes.astype(np.uint64))
        np.bitwise_or.at(words, part * width + offset // WORD_BYTES % width, mask.astype("<u4"))
    return [row.tobytes() for row in words.reshape(PARTS, width)]


def needs_of(where: LogFilter) -> list[Need]:
    """Return what a block must hold for any of its events to match."""
    texts = [where.text or ""]
    if where.pattern is not None and not is_about_requests(where.pattern):
        # In a template, a 0 may stand for another number.
        texts += fixed_words(where.pattern.partition(EXCEPT)[0].replace("0", " "))
    needs = [[probes]] if (probes := _text_probes("\n".join(texts))) else []
    for name in where.fields:
        values = where.values_of(name)
        # A value may also be a whole list or object, and no term stands for that.
        if len(values) <= _MOST_VALUES and not any(each.startswith(("[", "{")) for each in values):
            needs.append([_term_probes(f"{name}={value}") for value in values])
    return needs + needs_of(where.also) if where.also else needs


def _add_terms(terms: set[str], fields: Mapping[str, Any], start: str) -> None:
    for name, value in fields.items():
        # Nearly all values are of these types, and this is the inner loop.
        if type(value) is str or type(value) is int:
            terms.add(f"{start}{name}={value}")
        elif isinstance(value, dict):
            _add_terms(terms, value, f"{start}{name}.")
        elif isinstance(value, list):
            terms.update(f"{start}{name}={text}" for text in field_texts(value))
        elif value is not None:
            terms.add(f"{start}{name}={as_text(value)}")


def _fold(text: str) -> bytes:
    """Lower the text. Sigma is the one letter whose lower case depends on its neighbours."""
    return text.lower().replace("\u03c2", "\u03c3").encode(errors="surrogatepass")


def _gram_hashes(whole: bytes, start: int) -> Iterator[Any]:
    """Yield the hashes of one chunk, as an array for each length of gram. None spans two lines."""
    import numpy as np

    text = whole[start : start + _CHUNK + max(_GRAM_BYTES)]
    # Each item is the eight bytes that begin at one position. The padding counts as a line's end.
    padded = text + b"\n" * 8
    windows = np.ndarray(len(text), "<u8", padded, strides=(1,)).copy()
    is_inside = np.frombuffer(padded, np.uint8) != ord("\n")
    is_whole = np.ones(len(text), bool)
    for size in range(1, max(_GRAM_BYTES) + 1):
        is_whole &= is_inside[size - 1 : size - 1 + len(text)]
        if size in _GRAM_BYTES:
            hashes = _hash(windows & (256**size - 1), size).astype(np.uint32)
            yield _distinct(hashes[is_whole])


def _distinct(hashes: Any) -> Any:
    """Sort the array and return its distinct values, several times faster than `numpy.unique`."""
    import numpy as np

    hashes.sort()
    return np.concatenate([hashes[:1], hashes[1:].compress(hashes[1:] != hashes[:-1])])


def _text_probes(text: str) -> list[Probe]:
    lines = _fold(text)[:_MOST_SOUGHT_BYTES].split(b"\n")
    grams = dict.fromkeys(
        line[at : at + size]
        for size in _GRAM_BYTES
        for line in lines
        for at in range(len(line) - size + 1)
    )
    return [Probe(*_place(_hash(int.from_bytes(gram, "little"), len(gram)))) for gram in grams]


def _term_probes(term: str) -> list[Probe]:
    whole = [Probe(*_place(_hash(crc32(_fold(term)), -n))) for n in range(_TERM_HASHES)]
    return whole + _text_probes(term)


def _hash(value: Any, salt: int) -> Any:
    """Hash an integer of up to 56 bits, or an array of them, to 32 bits."""
    return ((value | (salt % 256) << 56) * _ODD & _64_BITS) >> 32


def _place(hash: Any) -> tuple[Any, Any, Any]:
    """Return the fields of a hash's `Probe`, or arrays of them for an array of hashes."""
    mixed = (hash ^ hash >> 15) * _OTHER_ODD & _64_BITS
    mask = 1 << (mixed >> 53 & 31) | 1 << (mixed >> 48 & 31)
    return mixed >> 58, (mixed >> 24 & 0xFFFFFF) * WORD_BYTES, mask
