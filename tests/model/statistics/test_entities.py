"""The statistics that the logger's entities carry."""

from datetime import date
from pathlib import Path

import pytest

from curator import Entity
from curator.emit.steps.outputs import OutputFiles
from curator.model.statistics.tables import Column, Table, tables_in

DATA = {
    "id": [1, 2, None],
    "region": ["north", None, None],
    "day": [date(2026, 3, 2)] * 3,
    "paid": [True, None, False],
    "tags": [["a"], [], None],
    "none": [None] * 3,
}
COLUMNS = [
    Column("id", "number", 1),
    Column("region", "text", 2),
    Column("day", "datetime", 0),
    Column("paid", "boolean", 1),
    Column("tags", "nested", 1),
    Column("none", None, 3),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("library", "maker"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")]
)
def test_each_librarys_frame_gives_the_same(library, maker):
    frame = getattr(__import__(library), maker)(DATA)
    entity = Entity.frame("orders", frame)
    assert (entity.label, tables_in(entity.attributes)) == ("orders", {"": Table(3, COLUMNS)})
    assert entity.id != Entity.frame("orders", frame).id
    assert Entity.frame("orders", frame, version=7).id == "orders@7"


@pytest.mark.slow
def test_a_lazy_frame_is_not_collected():
    import polars

    calls = []
    lazy = polars.LazyFrame(DATA).map_batches(lambda frame: calls.append(1) or frame)
    for given in (lazy, None, "orders"):
        entity = Entity.frame("orders", given)
        assert "No statistics" in entity.text("curator:unreadable")
    assert calls == []


def test_a_file_has_statistics_only_on_request():
    Path("t.csv").write_text("id\n1\n")
    assert tables_in(Entity.file("t.csv").attributes) == {}
    for options in ({}, {"name": "orders"}, {"version": 2}):
        assert tables_in(Entity.file("t.csv", statistics=True, **options).attributes)[""].rows == 1


def test_an_output_that_is_hashed_again_gets_fresh_statistics():
    Path("t.csv").write_text("id,amount\n1,2\n3")
    outputs, early = OutputFiles(), Entity.file("t.csv", statistics=True)
    early.set_attribute("owner", "sales")
    outputs.note([early], [])
    Path("t.csv").write_text("id,amount\n1,2\n3,4\n")
    [(late, _)] = outputs.changed()
    found = tables_in(late.attributes)[""]
    assert (found.rows, found.ending, late.text("owner")) == (2, "", "sales")
