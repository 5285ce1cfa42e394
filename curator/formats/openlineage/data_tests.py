"""The data tests that an event reports."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from curator.formats.openlineage import terms
from curator.formats.openlineage.events import Dataset, LineageEvent, dig, items_at
from curator.model.datasets.identities import dataset_id
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex

# From this release on, dbt's integration gives `actual` for each test that ran.
_DBT_GIVES_ACTUAL = 1, 47
_release = re.compile(r"/(\d{1,4})\.(\d{1,4})\.\d+/integration/dbt").search


class FailedTest(msgspec.Struct, frozen=True, omit_defaults=True):
    # The kind of test, such as `not_null`.
    test: str
    dataset: str | None = None
    name: str | None = None
    column: str | None = None
    severity: str | None = None
    actual: str | None = None
    expected: str | None = None

    @property
    def key(self) -> tuple[str | None, ...]:
        """Return the values that identify this test across runs."""
        return self.test, self.dataset, self.name, self.column


def attributes_of_tests(event: LineageEvent, is_dbt: bool, has_values: bool) -> dict[str, object]:
    """Return a run's attributes for its tests, with actual and expected values if `has_values`."""
    results = list(_results(event))
    release = _release(str(event.producer))
    needs_actual = is_dbt and not (
        release and tuple(map(int, release.groups())) < _DBT_GIVES_ACTUAL
    )
    # With structured logs, dbt's integration aborts a skipped test, and says that it found 0.
    was_skipped = is_dbt and (event.event_type or "").upper() == "ABORT"
    failed = [
        _described(result, dataset, has_values)
        for dataset, result in results
        if _has_failed(result, needs_actual) and not was_skipped
    ]
    return {
        terms.TEST: True if results else None,
        terms.FAILED_TEST: [msgspec.to_builtins(each) for each in failed],
        terms.FAILED_ON: [each.dataset for each in failed],
    }


def failed_tests(run: Vertex) -> list[FailedTest]:
    found = []
    for value in run.attributes.get(terms.FAILED_TEST, ()):
        try:
            found.append(msgspec.json.decode(value_text(value), type=FailedTest))
        except msgspec.DecodeError:
            # Any provenance line can state this attribute, with any value.
            found.append(FailedTest(value_text(value)))
    return found


def _results(event: LineageEvent) -> Iterator[tuple[Dataset | None, Any]]:
    """Yield (dataset, result) for each test result in the event."""
    datasets = [*(event.inputs or ()), *(event.outputs or ())]
    asserted = [
        (dataset, result)
        for dataset in datasets
        for facets in (dataset.facets, dataset.input_facets, dataset.output_facets)
        for result in items_at(facets, "dataQualityAssertions", "assertions")
    ]
    yield from asserted
    # The run's `test` facet repeats any assertions without their datasets, so it is a fallback.
    for result in () if asserted else items_at(event.run and event.run.facets, "test", "tests"):
        tested: Sequence[Dataset | None] = event.inputs or (None,)
        yield from ((dataset, result) for dataset in tested)


def _has_failed(result: Any, needs_actual: bool) -> bool:
    """Return whether a test failed. A skipped test also reports no success, but is no failure."""
    if status := dig(result, "status"):
        return str(status).lower() in ("fail", "warn")
    return dig(result, "success") is False and (
        not needs_actual or dig(result, "actual") is not None
    )


def _described(result: Any, dataset: Dataset | None, has_values: bool) -> FailedTest:
    names = ("name", "column", "severity", *(("actual", "expected") if has_values else ()))
    parts = {name: str(result[name]) for name in names if result.get(name) is not None}
    test = result.get("assertion") or result.get("type") or result.get("name") or "a test"
    id = dataset_id(dataset.namespace, dataset.name) if dataset else None
    return FailedTest(str(test), id, **parts)
