"""The answer to `map`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from curator.analysis.dataset_contents import volume_of
from curator.analysis.dataset_names import DatasetNames
from curator.analysis.descriptions import counted
from curator.analysis.explorer_links import link_of, time_in_link
from curator.analysis.reply import Reply, Row, row_time
from curator.analysis.reply_fields import Internal, Link, Time
from curator.analysis.runs.imported import imported
from curator.analysis.runs.liveness import PRESUMED_DEAD, RUNNING, UNFINISHED
from curator.analysis.runs.steps import duration_of, end_of, start_of, stated_start
from curator.analysis.system_map.alerts import Alerts
from curator.analysis.system_map.links import step_links
from curator.analysis.system_map.nodes import Alert, MapNode, State
from curator.analysis.system_map.outcomes import last_batch
from curator.analysis.system_map.steps import (
    MOST_STEPS,
    RecentSteps,
    Step,
    last_time,
    step_key,
    step_name,
)
from curator.model.errors import NotFound
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import PARENT, SERVICE
from curator.model.span_ids import is_span_activity
from curator.model.times import END_OF_TIME, SECOND, now
from curator.store import Database, Query
from curator.store.collector import collector_paused

_MOST_COUNTED = 1000
_STATES: dict[str, State] = {
    "ok": "ok",
    "failed": "failed",
    PRESUMED_DEAD: "failed",
    RUNNING: "running",
    UNFINISHED: "unfinished",
}


@dataclass
class SystemMap(Reply):
    cites = True
    columns = "service", "kind", "name", "state", "time", "runs", "seconds", "rows", "size"

    since: Time
    until: Time
    nodes: list[MapNode]
    # The likeliest causes come first, and the steps that are only overdue come last.
    alerts: list[Alert]
    # How many other steps last ran before `since`.
    older_steps: int
    # What the map could not see or compare.
    caveats: list[str]
    link: Link
    # Whether the latest runs were compared with earlier ones.
    is_compared: Internal[bool]
    headline: str = field(init=False)

    def __post_init__(self) -> None:
        self.headline = self._headline()

    def to_rows(self) -> list[Row]:
        """Return a row for each step and dataset."""
        return [
            {name: getattr(node, name) for name in self.columns}
            | {"time": row_time(node.time), "latest": node.latest.id}
            for node in self.nodes
        ]

    def remarks(self) -> list[str]:
        older = counted(self.older_steps, "other step")
        before = [f"{older} last ran before this range."] if self.older_steps else []
        return [self.headline, *before, *self.caveats]

    def of_service(self, service: str) -> "SystemMap":
        """Return the part that has a service's nodes, and the datasets that its steps read."""
        if not (own := [node for node in self.nodes if node.service == service]):
            known = ", ".join(sorted({node.service for node in self.nodes if node.service})[:20])
            raise NotFound(
                f"No step of {service!r} ran in this range. These did: {known or 'none'}."
            )
        read = {key for node in own for key in node.causes}
        others = [n for n in self.nodes if n.key in read and n.kind == "dataset"]
        kept = {node.key: node for node in (*own, *others)}
        nodes = [replace(n, causes=[k for k in n.causes if k in kept]) for n in kept.values()]
        alerts = [alert for alert in self.alerts if alert.nodes[0] in kept]
        return replace(self, nodes=nodes, alerts=alerts)

    def _headline(self) -> str:
        if not (steps := [node for node in self.nodes if node.kind == "step"]):
            return "No step ran in this range."
        troubled = len({alert.nodes[0] for alert in self.alerts})
        every = counted(len(steps), "step")
        if troubled:
            return f"{troubled:,} of {every} {'needs' if troubled == 1 else 'need'} attention."
        if not self.is_compared or all(node.runs == 1 for node in steps):
            return f"No latest run of the {every} failed. They were not compared with others."
        return f"Nothing unusual was found in the latest runs of the {every}."


@collector_paused()
def system_map(
    database: Database, since: int | None, until: int | None, compare: bool = True
) -> SystemMap:
    """Return the steps that ran in a range and their datasets, as they stood at its end."""
    # A host's clock may be ahead, and its runs are the latest all the same.
    end, last = (now(), END_OF_TIME) if until is None else (until, until)
    steps = RecentSteps(database, since, last)
    every = steps.by_key.values()
    names = DatasetNames(database.graph, ([own for _, own in step.touched] for step in every))
    latest = [step.latest for step in every]
    counts = database.graph.count_runs(latest, steps.since, last, _MOST_COUNTED + 1)
    history_until = time_in_link(until)
    nodes = {
        step.key: _step_node(step, steps, count, history_until)
        for step, count in zip(every, counts, strict=True)
    }
    _name_jobs(database.graph, nodes)
    nodes |= {node.key: node for node in _dataset_nodes(steps, nodes, names, history_until)}
    for effect, cause in sorted(step_links(database.graph, steps, names)):
        nodes[effect].causes.append(cause)
    alerts, caveats = _alerts(Alerts(database, steps, nodes, names, until), end, compare)
    for alert in alerts:
        for key in alert.nodes:
            nodes[key].worsen(alert.state)
    _mark_stale(steps, nodes, end)
    _drop_import_times(database, nodes)
    if steps.is_cut:
        caveats.insert(0, f"Only the {MOST_STEPS:,} steps that ran last were read.")
    in_order = sorted(
        nodes.values(), key=lambda n: (n.service or "", n.time or 0, n.kind != "step", n.key)
    )
    link = link_of(since=time_in_link(since), until=history_until)
    return SystemMap(
        Time(min(steps.since, end)),
        Time(end),
        in_order,
        alerts,
        steps.older,
        caveats,
        link,
        compare,
    )


def _alerts(source: Alerts, time: int, compare: bool) -> tuple[list[Alert], list[str]]:
    found, caveats = list[Alert](), list[str]()
    for alerts, unseen in (source.of_jobs(), source.of_requests()) if compare else ():
        found += alerts
        caveats += unseen
    # `why` leaves out a failure that is usual, but a map must not.
    told = {(alert.nodes[0], alert.kind) for alert in found}
    found += [each for each in source.of_outcomes() if (each.nodes[0], each.kind) not in told]
    return [*found, *source.of_schedules(time)], list(dict.fromkeys(caveats))


def _step_node(step: Step, steps: RecentSteps, count: int, until: str | None) -> MapNode:
    run, took = step.latest, duration_of(step.latest)
    statuses = [steps.states[each.id] for each in step.runs if steps.is_in_range(each)]
    status = "failed" if steps.failures(step) else steps.states[run.id]
    if step.serves_requests:
        # One request of many does not make a service fail.
        status = max(sorted(set(statuses), reverse=True), key=statuses.count)
    volume = volume_of(each for maker, own in step.touched if maker is run for each in own.outputs)
    return MapNode(
        key=step.key,
        kind="step",
        name=step_name(run),
        service=run.text(SERVICE),
        state=_STATES.get(status, "unknown"),
        latest=run,
        time=Time(start_of(run)),
        runs=min(max(count, len(statuses)), _MOST_COUNTED),
        more_runs=count > _MOST_COUNTED,
        statuses=statuses,
        seconds=None if took is None else took / SECOND,
        rows=volume.rows,
        size=volume.size,
        link=link_of(view="history", id=run.id, until=until),
    )


def _mark_stale(steps: RecentSteps, nodes: dict[str, MapNode], time: int) -> None:
    """Mark the datasets that a step has not renewed, because it has failed or is overdue."""
    due = {}
    for key, step in steps.by_key.items():
        if nodes[key].state in ("failed", "overdue") and not step.serves_requests:
            due[key] = time if step.overdue(time) else start_of(last_batch(step.runs)[0])
    for node in (node for node in nodes.values() if node.kind == "dataset" and node.time):
        # Another of its writers may have taken over.
        if all(key in due and (node.time or 0) < due[key] for key in node.causes):
            node.worsen("stale")


def _drop_import_times(database: Database, nodes: dict[str, MapNode]) -> None:
    """Leave out the time of a run that has none but that of its document's import."""
    runs = [node.latest for node in nodes.values() if node.kind == "step"]
    undated = imported(
        database.logs, [run for run in runs if not (stated_start(run) or end_of(run))]
    )
    steps = {key for key, node in nodes.items() if node.latest.id in undated}
    for node in nodes.values():
        if node.key in steps or (node.kind == "dataset" and steps.intersection(node.causes)):
            node.time = None


def _name_jobs(graph: Query, steps: dict[str, MapNode]) -> None:
    """Give each step the name of the one around its latest run, and that one its own name."""
    parent_ids = {key: node.latest.text(PARENT) or "" for key, node in steps.items()}
    parents = graph.subgraph(set(parent_ids.values()), frozenset()).vertices
    for key, id in parent_ids.items():
        job = steps.get(step_key(parents[id])) if id in parents else None
        if job and not is_span_activity(id):
            steps[key].job = job.name
            job.job = job.job or job.name


def _dataset_nodes(
    steps: RecentSteps, nodes: dict[str, MapNode], names: DatasetNames, until: str | None
) -> Iterator[MapNode]:
    """Yield a node for each dataset, and add it to the causes of the steps that read it."""
    # By a dataset's name and whether it is written, the entities that each run touched.
    uses = defaultdict[tuple[str, bool], dict[Vertex, list[Vertex]]](dict)
    for step in steps.by_key.values():
        for run, touched in step.touched:
            for is_written, entities in enumerate(touched):
                for entity in entities:
                    if name := names.of(entity):
                        uses[name, bool(is_written)].setdefault(run, []).append(entity)
    for name in sorted({name for name, _ in uses}):
        key, written, read = f"dataset:{name}", uses[name, True], uses[name, False]
        for reader in sorted(set(filter(None, map(steps.key_of, read)))):
            nodes[reader].causes.append(key)
        run = max(written or read, key=last_time)
        entities = (written or read)[run]
        volume = volume_of(entities, None if written else run)
        yield MapNode(
            key=key,
            kind="dataset",
            name=name,
            service=run.text(SERVICE),
            job=nodes[steps.key_of(run) or ""].job,
            state="ok" if written and steps.states[run.id] == "ok" else "unknown",
            latest=entities[0],
            time=Time(last_time(run)) if written else None,
            causes=sorted(set(filter(None, map(steps.key_of, written)))),
            rows=volume.rows,
            size=volume.size,
            link=link_of(view="history", id=entities[0].id, until=until),
        )
