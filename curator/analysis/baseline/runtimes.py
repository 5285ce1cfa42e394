"""A run's runtime: the code, packages and environment that it ran with."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

from curator.model.prov import vocabulary as term
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.store import Query

Part: TypeAlias = Literal["code", "packages", "environment"]
PARTS: tuple[Part, ...] = ("code", "packages", "environment")
ATTRIBUTES = (
    *(term.CODE, term.COMMIT, term.DIRTY, term.PACKAGES),
    *(term.ENVIRONMENT, term.DIGESTED_WITH, term.NAMED_VARIABLES),
)


@dataclass(frozen=True, eq=False)
class Runtime:
    # These three give each file's digest, each package's version and each variable's digest.
    code: Mapping[str, str]
    packages: Mapping[str, str]
    environment: Mapping[str, str]
    # The id of the key that the environment's digests were made with, if there are any.
    key: str | None
    # The variables that the code names, each with the files that do.
    named: Mapping[str, list[str]]
    commit: str | None
    is_dirty: bool

    @classmethod
    def of(cls, vertex: Vertex) -> Self:
        environment, named = _versions(vertex, term.ENVIRONMENT), dict[str, list[str]]()
        for value in vertex.attributes.get(term.NAMED_VARIABLES, ()):
            variable, _, place = value_text(value).partition("@")
            named.setdefault(variable, []).append(place)
        return cls(
            _versions(vertex, term.CODE),
            _versions(vertex, term.PACKAGES),
            environment,
            vertex.text(term.DIGESTED_WITH) if environment else None,
            named,
            vertex.text(term.COMMIT),
            vertex.text(term.DIRTY) == "true",
        )

    def versions(self, part: Part) -> Mapping[str, str]:
        return {"code": self.code, "packages": self.packages, "environment": self.environment}[part]

    def differences(self, other: "Runtime", part: Part) -> list[str]:
        """Return the names that differ. A module that only one has loaded is no difference."""
        ours, theirs = self.versions(part), other.versions(part)
        if part != "environment":
            names = ours.keys() & theirs.keys()
        else:
            names = ours.keys() | theirs.keys() if self.key and self.key == other.key else set()
        return sorted(name for name in names if ours.get(name) != theirs.get(name))


def runtime_id(vertex: Vertex) -> str | None:
    """Return the id of the vertex that describes the process of a service's activity."""
    digest = vertex.text(term.RUNTIME)
    return f"{term.RUNTIME}/{digest}" if digest else None


def read_runtimes(graph: Query, runs: Iterable[Vertex]) -> dict[str, Runtime]:
    """Return the runtime of each run that has one. Runs with the same runtime share one object."""
    holders, shared = {}, {}
    for run in runs:
        if not run.attributes.keys().isdisjoint(ATTRIBUTES):
            holders[run.id] = run
        elif id := runtime_id(run):
            shared[run.id] = id
    known = graph.subgraph(set(shared.values()), frozenset()).vertices if shared else {}
    holders |= {run: known[id] for run, id in shared.items() if id in known}
    by_content: dict[object, Runtime] = {}
    by_holder = {}
    for holder in set(holders.values()):
        content = tuple(tuple(holder.attributes.get(name, ())) for name in ATTRIBUTES)
        if content not in by_content:
            by_content[content] = Runtime.of(holder)
        by_holder[holder.id] = by_content[content]
    return {run: by_holder[holder.id] for run, holder in holders.items()}


def named_further_in(
    steps: Mapping[str, Vertex], runtimes: Mapping[str, Runtime], named: Mapping[str, set[str]]
) -> dict[str, set[str]]:
    """Return, for each step, the variables that another program inside it names.

    A Makefile or a shell script only passes such a variable on. `named` has each step's own.
    """
    found: dict[str, set[str]] = {}
    for id, variables in named.items():
        for outer in _enclosing(steps, id) if variables else ():
            if runtimes.get(outer) is not runtimes[id]:
                found.setdefault(outer, set()).update(variables)
    return found


def _enclosing(steps: Mapping[str, Vertex], id: str) -> Collection[str]:
    found: set[str] = set()
    # Anyone can write `curator:parent`, so the parents may form a cycle.
    while (id := steps[id].text(term.PARENT) or "") in steps and id not in found:
        found.add(id)
    return found


def _versions(vertex: Vertex, attribute: str) -> dict[str, str]:
    """Read values of the form `NAME@VERSION`. Files of two repositories may have one name."""
    versions: dict[str, str] = {}
    for text in sorted(map(value_text, vertex.attributes.get(attribute, ()))):
        name, _, version = text.rpartition("@")
        if name:
            versions[name] = f"{versions[name]} and {version}" if name in versions else version
    return versions
