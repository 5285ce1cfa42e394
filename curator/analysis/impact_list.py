"""All that `impact` found, as one table for a spreadsheet."""

import csv
import io
from collections.abc import Iterator

from curator.analysis.descriptions import failure_of
from curator.analysis.impact import Impact, Output, ReachedStep
from curator.analysis.trust.gaps import incompleteness
from curator.model.prov.vertices import Vertex
from curator.model.times import to_iso

_HEADINGS = "role", "name", "status", "step", "service", "time", "note", "id", "step_id"
# A spreadsheet runs a cell that begins with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")

_Row = dict[str, str | None]


def impact_csv(answer: Impact) -> str:
    text = io.StringIO()
    # Every cell is quoted, since some spreadsheets also split a line at a semicolon or a tab.
    writer = csv.DictWriter(text, _HEADINGS, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows({key: _as_text(cell or "") for key, cell in r.items()} for r in _rows(answer))
    return text.getvalue()


def _rows(answer: Impact) -> Iterator[_Row]:
    yield from (_row("asked about", vertex) for vertex in answer.of)
    for caveat in (*incompleteness(answer.gaps), *answer.caveats):
        yield {"role": "caveat", "note": caveat}
    yield from (_output_row("final output", each) for each in answer.outputs)
    for stop in answer.stops:
        yield _step_row("stopped step", stop)
        yield from (_row("input of stopped step", each, stop.step) for each in stop.inputs)
    yield from (_output_row("in between", each) for each in answer.between)
    yield from (_step_row("step", each) for each in answer.other_steps)


def _row(role: str, vertex: Vertex, step: Vertex | None = None) -> _Row:
    row: _Row = {"role": role, "name": vertex.label, "id": vertex.id}
    return row | {"step": step.label, "step_id": step.id} if step else row


def _output_row(role: str, output: Output) -> _Row:
    row = _row(role, output.vertex, output.step)
    return row | {"service": output.service, "time": to_iso(output.time)}


def _step_row(role: str, run: ReachedStep) -> _Row:
    row = _row(role, run.step, run.step) | {"status": run.status, "note": failure_of(run.step)}
    return row | {"service": run.service, "time": to_iso(run.time)}


def _as_text(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would take for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell
