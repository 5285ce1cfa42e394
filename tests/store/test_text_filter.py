"""A block's filter passes all that the block holds, and little else."""

import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from curator.store import LogFilter, text_filter


def passes(parts, **conditions):
    return all(
        any(all(probe.is_in(parts[probe.part]) for probe in probes) for probes in need)
        for need in text_filter.needs_of(LogFilter(**conditions))
    )


@given(st.text(), st.text(), st.text())
@example("", "ΟΔΟΣ", "a")
@example("a", "Σ 12", "")
@example("İ", "İİ\0\nabc", "\u212a")
def test_every_substring_passes(before, text, after):
    whole = before + text + after
    assert passes(text_filter.build([whole], []), text=text)
    assert passes(text_filter.build([], [{"a": {"b": [whole]}}]), text=text, fields={"a.b": whole})


@pytest.mark.parametrize("counted_bytes", [0, 1 << 22])
def test_a_text_of_many_chunks_passes_whole(monkeypatch, counted_bytes):
    monkeypatch.setattr(text_filter, "_CHUNK", 50)
    monkeypatch.setattr(text_filter, "_MOST_COUNTED_BYTES", counted_bytes)
    text = random.Random(1).randbytes(240).hex()
    parts = text_filter.build([text, *["padding" * 20] * 200], [])
    assert passes(parts, text=text)
    assert not passes(parts, text=text[::-1])


def test_a_block_full_of_ids_rules_out_other_ids():
    pick = random.Random(2)
    lines = [f"GET /orders 200 in {n % 900} ms, {pick.randbytes(16).hex()}" for n in range(4096)]
    parts = text_filter.build(lines, ({"order": pick.randrange(10**8)} for _ in lines))
    assert sum(map(len, parts)) < 0.2 * sum(len(f"{line} order=12345678") + 24 for line in lines)
    assert sum(passes(parts, text=pick.randbytes(8).hex()) for _ in range(500)) == 0
    assert sum(passes(parts, fields={"order": str(10**8 + n)}) for n in range(500)) < 5
