"""Chooses what to compare an output with: the same output of the last run before it went wrong."""

from curator.analysis.baseline.values import role_of
from curator.analysis.descriptions import short_label
from curator.analysis.lineage.walk import links_of
from curator.analysis.names import Asked, UnknownName
from curator.analysis.runs.steps import end_of, start_of
from curator.analysis.upstream import Upstream
from curator.analysis.why.case import Case
from curator.analysis.why.order import ranked
from curator.model.prov.vertices import Vertex
from curator.store import Database


def earlier_output(database: Database, bad: Asked) -> Asked:
    upstream = Upstream(database.graph, bad.ids, bad.at, history=0)
    case, node = Case(database, upstream.steps, upstream, bad.at), upstream.lineage.starts[0]
    asked, maker = upstream.vertices[node.id], upstream.steps.get(node.maker or node.id)
    if maker:
        first = next((each.finding for each in ranked(case) if not each.finding.usual), None)
        began = min(first.since if first and first.since else start_of(maker), start_of(maker))
        # Only a sample of the older runs has been read.
        later = [run for run in case.baseline.of(maker).earlier if start_of(run) >= began]
        case.baseline.read_before([*later, maker][0])
        earlier = case.baseline.of(maker).earlier[::-1]
        runs = [r for r in earlier if (end_of(r) or start_of(r)) < began and r.status != "failed"]
        if runs and asked is maker:
            return Asked([runs[0].id])
        if found := _counterpart(database, asked, runs):
            columns = upstream.links.columns
            column = columns.with_id(bad.ids[0])
            return (
                found._replace(ids=[columns.named(found.ids[0], column.name).id])
                if column
                else found
            )
    raise UnknownName(
        f"No earlier run is known to have made the like of {short_label(asked)}. "
        "Name a right output to compare it with."
    )


def _counterpart(database: Database, asked: Vertex, runs: list[Vertex]) -> Asked | None:
    """Return the runs' output that corresponds to the one that was asked about.

    Prefer the same name, then a name that differs in a date, and then a run's only output.
    """
    links = links_of(database.graph)
    links.cache.load_edges((run.id for run in runs), upstream=False)
    made = {run.id: links.cache.outputs(run.id) for run in runs}
    links.cache.load_vertices(id for ids in made.values() for id in ids)
    outputs = [(run, links.cache.vertex(id)) for run, ids in made.items() for id in ids]
    for fitting in (
        [(run, output) for run, output in outputs if output.label == asked.label],
        [(run, output) for run, output in outputs if role_of(output) == role_of(asked)],
        [(run, output) for run, output in outputs if len(made[run]) == 1],
    ):
        for run, output in fitting[:1]:
            return Asked([output.id], links.generations.time(output.id, run))
    return None
