import pytest

from curator.analysis.baseline.line_kinds import kinds_of_lines


@pytest.mark.parametrize("header", ["", "10:00:00.123 INFO  "])
def test_a_place_in_the_source_decides_the_kind_with_or_without_a_header(header):
    said = "s.Stations#36 found", "s.Stations#36 looked in vain for it", "s.Stations#52 found"
    first, same_place, other_place = texts = [header + text for text in said]
    kinds = kinds_of_lines([texts])
    assert kinds[first] == kinds[same_place] != kinds[other_place]
