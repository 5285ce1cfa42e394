"""What a bad input, run or agent touched."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from curator.analysis.column_names import with_columns
from curator.analysis.descriptions import counted, is_checkpoint
from curator.analysis.explorer_links import link_of
from curator.analysis.lineage.column_caveats import column_caveats
from curator.analysis.lineage.lineage import Lineage
from curator.analysis.lineage.links import Links, Node
from curator.analysis.lineage.walk import Bounds, ancestors, descendants, links_of
from curator.analysis.names import Asked, Choice, versions_of
from curator.analysis.namesakes import times_made
from curator.analysis.reply import Reply, Row, row_time
from curator.analysis.reply_fields import Link, Time
from curator.analysis.runs.liveness import states_of
from curator.analysis.runs.steps import end_of, start_of
from curator.analysis.trust.gaps import Gap, gaps_near, incompleteness
from curator.formats.openlineage.terms import JOB, is_append
from curator.model.id_vertices import REQUEST, is_id_step, kind_and_value
from curator.model.prov import vocabulary as term
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.model.span_ids import is_span_activity
from curator.model.times import EARLIEST, END_OF_TIME
from curator.store import Database, Query

_VERSIONS_COUNTED = 10
_HUB = 200
_ENDED_WELL = ("ok", "")


@dataclass
class Output:
    vertex: Vertex
    step: Vertex | None
    service: str | None
    time: Time


@dataclass
class ReachedStep:
    """A step that the subject reached."""

    step: Vertex
    service: str | None
    status: str
    # When it began.
    time: Time


@dataclass
class Stop(ReachedStep):
    """A step that the subject reached, and that failed or has not ended."""

    # All that it used, beginning with what the subject had touched.
    inputs: list[Vertex]


@dataclass
class Service:
    name: str | None
    outputs: int
    first_time: Time
    last_time: Time


@dataclass
class Version:
    """One of the things that have the name which was asked about."""

    vertex: Vertex
    time: Time
    # How many final outputs it reached.
    outputs: int
    # Whether this is the version that the answer is about.
    taken: bool


@dataclass
class Impact(Reply):
    cites = True
    columns = "label", "step", "service", "time"

    of: list[Vertex]
    steps: int
    # The final outputs, from which nothing more was made, by service and then time.
    outputs: list[Output]
    services: list[Service]
    stops: list[Stop]
    gaps: list[Gap]
    link: Link
    names: list[Choice]
    # Where a name has several versions, the newest ten and the one that was chosen.
    versions: list[Version]
    # The entities on the way to the final outputs, and the steps that are not in `stops`.
    between: list[Output]
    other_steps: list[ReachedStep]
    # Where a column could not be followed exactly, in sentences.
    caveats: list[str]

    def to_rows(self) -> list[Row]:
        """Return a row for each final output."""
        return [
            {
                "id": output.vertex.id,
                "label": output.vertex.label,
                "step": output.step.label if output.step else None,
                "service": output.service,
                "time": row_time(output.time),
            }
            for output in self.outputs
        ]

    def remarks(self) -> list[str]:
        stops = f"{counted(len(self.stops), 'step')} on the way did not end well, or not yet."
        caveats = *incompleteness(self.gaps), *self.caveats
        return [self.headline, *([stops] if self.stops else []), *caveats]

    @property
    def headline(self) -> str:
        if not (self.steps or self.outputs):
            return "Nothing is known to have come from it."
        if not self.outputs and self.services:
            steps = counted(self.steps, "step")
            return f"It was handled by {steps}. Ids do not show what they made from it."
        outputs = counted(len(self.outputs), "final output")
        return f"It touched {counted(self.steps, 'step')}, and reached {outputs}."


class _Window(NamedTuple):
    """The times between which the first steps of a walk must have begun."""

    since: int | None
    until: int | None

    @property
    def ends(self) -> tuple[int, int]:
        since, until = self
        return EARLIEST if since is None else since, END_OF_TIME if until is None else until

    def holds(self, step: Vertex) -> bool:
        since, until = self.ends
        return since <= start_of(step) <= until

    def descendants(self, links: Links, ids: list[str]) -> Lineage:
        if self == (None, None):
            return descendants(links, ids)
        bounds, store = Bounds(is_first=self.holds), links.cache.store
        if uses := self._uses_of_hubs(store, ids):
            narrow = links_of(store)
            for id, edges in uses.items():
                narrow.cache.narrow(id, edges)
            lineage = descendants(narrow, ids, bounds)
            # A walk that has come back to a hub goes on by all its uses.
            if not any(before and node.id in uses for node, before in lineage.reached.items()):
                return lineage
        return descendants(links, ids, bounds)

    def _uses_of_hubs(self, store: Query, ids: list[str]) -> dict[str, list[Edge]]:
        """Return, for each input or agent with many uses, the edges from around this time."""
        hubs = store.subgraph(store.hubs(ids, _HUB), frozenset()).vertices
        # The walk needs all that a step has made, and all that a checkpoint has started.
        makers = {edge.target for edge in store.some_arriving(hubs, "wasGeneratedBy", 1)}
        shared = (id for id, hub in hubs.items() if id not in makers and not is_checkpoint(hub))
        found = {id: store.arriving_between(id, *self.ends) for id in shared}
        return {id: edges for id, edges in found.items() if edges is not None}


def impact(
    database: Database, asked: Asked, since: int | None = None, until: int | None = None
) -> Impact:
    """Return what came from the vertices that were asked about.

    With `since` or `until`, follow only the steps that used them, or that the agent ran, and that
    began between those times.
    """
    links, window = links_of(database.graph), _Window(since, until)
    lineage = window.descendants(links, asked.ids)
    finals, given = _finals(lineage), lineage.subjects
    outputs, final_ids = _outputs(lineage, finals), {node.shown_id for node in finals}
    between = {node for node in _entities(lineage) if node.shown_id not in final_ids}
    states = states_of(database, lineage.steps.values())
    # A line with an id does not say whether its step read the entity or wrote it.
    about = [id for id in asked.ids if kind_and_value(id)]
    handlers = list(filter(window.holds, ancestors(links, about).steps.values())) if about else []
    runs = [
        ReachedStep(step, step.text(term.SERVICE), states.get(step.id, ""), Time(start_of(step)))
        for step in sorted([*lineage.steps.values(), *handlers], key=lambda s: (start_of(s), s.id))
    ]
    return Impact(
        given,
        len(runs),
        outputs,
        _services(outputs) + _handling_services(handlers),
        _stops(lineage, [run for run in runs if run.status not in _ENDED_WELL]),
        gaps_near(database.logs, lineage),
        link_of(view="impact", id=asked.ids),
        list(asked.choices),
        list(_versions(links, asked, given, window)),
        _outputs(lineage, between),
        [run for run in runs if run.status in _ENDED_WELL],
        column_caveats(lineage),
    )


def _stops(lineage: Lineage, runs: list[ReachedStep]) -> list[Stop]:
    cache = lineage.links.cache
    cache.load_edges((run.step.id for run in runs), upstream=True)
    cache.load_vertices(id for run in runs for id in cache.inputs(run.step.id))

    def inputs(step: Vertex) -> list[Vertex]:
        used = map(cache.vertex, cache.inputs(step.id))
        return sorted(used, key=lambda v: (v.id not in lineage.vertices, v.label, v.id))

    return [Stop(run.step, run.service, run.status, run.time, inputs(run.step)) for run in runs]


def _versions(
    links: Links, asked: Asked, given: list[Vertex], window: _Window
) -> Iterator[Version]:
    store = with_columns(links.cache.store)
    named = [(choice.taken, [choice.taken, *choice.others]) for choice in asked.choices]
    if not named and len(given) == 1:
        named = [(given[0], versions_of(store, given[0], _VERSIONS_COUNTED))]
    for taken, every in named:
        if len(every) < 2 or "activity" in taken.kinds:
            continue
        times = {id: max(made) for id, made in times_made(store, [taken, *every]).items()}
        every = sorted(every, key=lambda vertex: times[vertex.id], reverse=True)
        for vertex in dict.fromkeys([*every[:_VERSIONS_COUNTED], taken]):
            reached = {node.shown_id for node in _finals(window.descendants(links, [vertex.id]))}
            yield Version(vertex, Time(times[vertex.id]), len(reached), vertex.id == taken.id)


def _entities(lineage: Lineage) -> set[Node]:
    """Return the data that was reached: no start, step or agent, nor a link between steps."""
    starts = {node.id for node in lineage.starts}
    return {
        node
        for node in lineage.reached
        if not (node.id in lineage.steps or node.id in starts)
        and "agent" not in (vertex := lineage.vertices[node.id]).kinds
        and not (is_checkpoint(vertex) or is_span_activity(node.id) or node.id.startswith(REQUEST))
    }


def _finals(lineage: Lineage) -> set[Node]:
    """Return the entities that lead to no others, unless in a cycle or by being appended to."""
    import networkx  # slow to import

    entities = _entities(lineage)
    to_cause: networkx.DiGraph[Any] = networkx.DiGraph()
    to_cause.add_nodes_from(lineage.reached)
    to_cause.add_edges_from((link.far, node) for node, link in lineage.hops())
    parts = networkx.condensation(to_cause)
    part_of = parts.graph["mapping"]
    real_uses = {
        (part_of[link.far], part_of[node])
        for node, link in lineage.hops()
        if not (link.edge and is_append(link.edge))
    }
    finals, leading_on = set[Node](), set[int]()
    for part in networkx.topological_sort(parts):
        own = parts.nodes[part]["members"] & entities
        if part in leading_on:
            leading_on.update(parts[part])
        elif own:
            finals |= own
            leading_on.update(cause for cause in parts[part] if (part, cause) in real_uses)
    made = {node.id for node in entities if node.maker}
    kept = {node for node in finals if node.maker or node.id not in made}
    return kept - _passing(lineage, entities)


def _passing(lineage: Lineage, entities: set[Node]) -> set[Node]:
    """Return the versions that a later query of the same task wrote over, as after a DROP."""
    cache, writes = lineage.links.cache, defaultdict(list)
    cache.load_vertices(node.maker for node in entities if node.maker)
    for node in entities:
        maker = cache.vertex(node.maker or "")
        if JOB in maker.attributes and (task := maker.text(term.PARENT)):
            name = lineage.vertices[node.id].label, node.column and node.column.name
            writes[task, name].append((start_of(maker), node))
    return {node for same in writes.values() for _, node in sorted(same)[:-1]}


def _outputs(lineage: Lineage, nodes: set[Node]) -> list[Output]:
    cache, generations = lineage.links.cache, lineage.links.generations
    # An output's maker is outside the lineage if only a derivation led to the output.
    cache.load_vertices(node.maker for node in nodes if node.maker)
    outputs = []
    for node in nodes:
        vertex, step = lineage.links.vertex(node), cache.vertex(node.maker) if node.maker else None
        if kind_and_value(node.id):
            step = next((each for each in lineage.route(node.id) if is_id_step(each.id)), None)
        time = generations.time(node.id, node.maker) or vertex.first_seen or 0
        outputs.append(Output(vertex, step, step.text(term.SERVICE) if step else None, Time(time)))
    outputs.sort(key=lambda o: (o.time, o.step.id if o.step else ""))
    latest = {output.vertex.id: output for output in outputs}
    return sorted(latest.values(), key=lambda o: (o.service or "", o.time, o.vertex.id))


def _handling_services(steps: list[Vertex]) -> list[Service]:
    """Return the services of the steps that handled an entity. They have no known outputs."""
    times = defaultdict[str | None, list[int]](list)
    for step in sorted(steps, key=start_of):
        times[step.text(term.SERVICE)] += start_of(step), end_of(step) or 0
    return [Service(name, 0, Time(min(own)), Time(max(own))) for name, own in times.items()]


def _services(outputs: list[Output]) -> list[Service]:
    counts = Counter(output.service for output in outputs)
    firsts = {output.service: output.time for output in reversed(outputs)}
    lasts = {output.service: output.time for output in outputs}
    return [Service(name, count, firsts[name], lasts[name]) for name, count in counts.items()]
