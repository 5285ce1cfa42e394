"""Every question that the query service answers. A new one is a line in one of these tables."""

from typing import Any

from curator.queries.questions import (
    checks,
    cursors,
    diff,
    drawing,
    export,
    impact,
    lineage,
    log_list,
    logs,
    runs,
    search,
    sequences,
    stats,
    system_map,
    vertices,
    why,
)
from curator.queries.request import Request

# Each of these is also `GET /api/v1/PATH`, with the request's fields as its parameters.
ROUTES: dict[str, type[Request[Any]]] = {
    "map": system_map.MapRequest,
    "history": system_map.HistoryRequest,
    "why": why.WhyRequest,
    "impact": impact.ImpactRequest,
    "diff": diff.DiffRequest,
    "check": checks.CheckRequest,
    "findings": checks.FindingsRequest,
    "shapes": checks.ShapesRequest,
    "verify": checks.VerifyRequest,
    "runs": runs.RunsRequest,
    "producers": runs.ProducersRequest,
    "stats": stats.StatsRequest,
    "vertices": vertices.FindRequest,
    "ancestors": lineage.AncestorsRequest,
    "descendants": lineage.DescendantsRequest,
    "connected": lineage.ConnectedRequest,
    "paths": lineage.PathsRequest,
    "events": logs.EventsRequest,
    "events/new": logs.NewEventsRequest,
    "patterns": logs.PatternsRequest,
    "sequences": sequences.SequencesRequest,
    "rejects": logs.RejectsRequest,
    "cursors": cursors.CursorsRequest,
}
# These have a route of another form, or serve only the command line and the explorer.
_OTHERS: list[type[Request[Any]]] = [
    checks.DismissRequest,
    export.ExportRequest,
    vertices.ShowRequest,
    vertices.EdgeRequest,
    logs.EventRequest,
    logs.LastEventRequest,
    log_list.RowsRequest,
    log_list.HistogramRequest,
    log_list.PositionRequest,
    drawing.DrawingRequest,
    search.SearchRequest,
    search.SuggestRequest,
    stats.OverviewRequest,
]
REQUESTS = {request.__name__: request for request in (*ROUTES.values(), *_OTHERS)}
