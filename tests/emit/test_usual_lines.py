"""A step's quickly written lines are those that its records would have given."""

import logging
import re
import warnings
from datetime import date
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator import Activity, Entity, Literal, ProvenanceLogger, ProvJsonSerializer
from curator.emit import logger
from curator.emit.steps import step
from curator.model.prov import vertices

TEXTS = st.sampled_from(
    [
        *("a", "b", "orders@3", 'é\n"\\', "", "x" * 2000, "/" * 1700, "prov:type", "@prov: {}"),
        *("auth-api", "password=hunter22", "pg://ann:hunter22@db/x", " [prov=a]"),
    ]
)
NAMES = st.sampled_from(
    ["size", "é", "token", "prov:label", "prov:startTime", "prov:entity", "curator:host", "", 3]
)
VALUES = TEXTS | st.sampled_from(
    [1, 2**70, 0.5, True, None, [1, 2], date(2026, 1, 2), Literal.name("a:b"), {"a": 1}]
)
ATTRIBUTES = st.dictionaries(NAMES, VALUES, max_size=2)
VERTICES = st.lists(
    st.builds(Entity, TEXTS, ATTRIBUTES)
    | st.builds(Entity, st.sampled_from("abc"))
    | st.builds(Activity, TEXTS),
    max_size=2,
)
STEPS = st.tuples(TEXTS, st.none() | TEXTS, ATTRIBUTES, VERTICES, VERTICES, VERTICES)


class RecordByRecord(ProvJsonSerializer):
    """The logger gives every record to a serializer that is not its own."""


class Lines(logging.Handler):
    def __init__(self):
        super().__init__()
        self.lines = []

    def emit(self, record):
        self.lines.append(re.sub(r"src=\w+", "", record.getMessage(), count=1))


def run(prov, steps):
    for name, id, attributes, first, later, outputs in steps[:1]:
        with prov.activity(name, id=id, attributes=attributes, used=first) as running:
            running.used(later)
            running.generated(outputs)
            run(prov, steps[1:])
            running.generated(later, derived_from=first)


def lines_of(service, steps, serializer):
    log, ids = logging.getLogger("usual_lines"), map(str, count())
    log.handlers, log.propagate = [handler := Lines()], False
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="ignore"):
        patch.setattr(step, "now", lambda: 1_772_460_000_000_123)
        patch.setattr(logger.ProcessRuntime, "attributes", lambda _: {"curator:runtime": "0a"})
        for module in (step, vertices):
            patch.setattr(module, "new_id", ids.__next__)
        prov = ProvenanceLogger(log, serializer, service=service)
        run(prov, steps)
        prov.close()
    return handler.lines


@settings(max_examples=120)
@given(st.sampled_from(["app", "auth é", "pg://a:hunter22@b"]), st.lists(STEPS, max_size=2))
def test_the_lines_are_the_same_byte_for_byte(service, steps):
    assert lines_of(service, steps, None) == lines_of(service, steps, RecordByRecord())


def test_an_everyday_step_makes_no_records(monkeypatch):
    monkeypatch.delattr(ProvenanceLogger, "_documents")
    entities = [Entity.version("orders", 3)], [Entity("rates")], [Entity("report", {"rows": 2})]
    lines = lines_of("auth-api", [("encode", None, {"day": 1}, *entities)], None)
    assert [line.count('"entity"') for line in lines] == [1, 1, 1, 0, 0]


def test_a_subclass_still_sees_every_record():
    class Keeping(ProvenanceLogger):
        def log(self, *records, bundle=None):
            kept.extend(records)

    kept = []
    with Keeping(logging.getLogger("usual_lines"), runtime=False).activity("a") as running:
        running.generated("b")
    assert len(kept) == 6
