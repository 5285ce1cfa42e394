"""Entities, activities and agents."""

import os
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeAlias, TypedDict

from curator.model.file_versions import content_of
from curator.model.id_vertices import STEP, merged_step
from curator.model.ids import new_id
from curator.model.prov import vocabulary as term
from curator.model.prov.values import (
    Attributes,
    Literal,
    attributes_json,
    attributes_to_dict,
    merge_attributes,
    to_attributes,
    value_text,
)
from curator.model.times import from_iso, to_iso

# What a vertex was declared to be, and where: (kind, bundle), with "" for no bundle.
Declarations: TypeAlias = frozenset[tuple[str, str]]
UNDESCRIBED: Declarations = frozenset()
DECLARED_AS: dict[str, Declarations] = {kind: frozenset({(kind, "")}) for kind in term.KINDS}


class VertexJson(TypedDict):
    id: str
    kinds: list[str]
    label: str
    attributes: dict[str, list[Any]]
    status: str | None
    bundles: list[str]
    first_seen: str | None
    last_seen: str | None


class Vertex:
    """Everything known about one id. It has no kinds if only edges have named it."""

    __slots__ = ("attributes", "declarations", "exit", "first_seen", "id", "last_seen")

    def __init__(
        self,
        id: str,
        declarations: Declarations,
        attributes: Attributes,
        first_seen: int | None = None,
        last_seen: int | None = None,
        exit: tuple[int, str] | None = None,
    ) -> None:
        self.id = id
        self.declarations = declarations
        self.attributes = attributes
        self.first_seen = first_seen
        self.last_seen = last_seen
        # The latest (time, status). Merged attributes alone cannot say which status came last.
        self.exit = exit

    @property
    def kinds(self) -> frozenset[str]:
        return frozenset(kind for kind, _ in self.declarations)

    @property
    def label(self) -> str:
        return self.text(term.LABEL) or self.id

    @property
    def status(self) -> str | None:
        """The status of the latest exit, if there was one."""
        if term.FINAL_STATUS in self.attributes:
            return self.text(term.FINAL_STATUS)
        return self.exit[1] if self.exit else self.text(term.STATUS)

    def text(self, name: str) -> str | None:
        """Return the attribute's first value as text."""
        values = self.attributes.get(name)
        if not values:
            return None
        return first if type(first := values[0]) is str else value_text(first)

    def set_attribute(self, name: str, value: object) -> None:
        """Replace the attribute's values. A list gives several; None gives none."""
        self.attributes.pop(name, None)
        self.attributes.update(to_attributes({name: value}))

    def stated_at(self, time: int | None) -> "Vertex":
        """Return a copy of this statement, seen at `time` unless it has times of its own."""
        copy = Vertex(self.id, self.declarations, self.attributes.copy(), time, time, self.exit)
        if self.first_seen is not None and self.last_seen is not None:
            copy.first_seen, copy.last_seen = self.first_seen, self.last_seen
        if self.exit is None and term.STATUS in self.attributes:
            ends = [from_iso(end) for end in self.attributes.get(term.END_TIME, ())]
            ended = max((end for end in ends if end is not None), default=time or 0)
            copy.exit = (ended, max(map(value_text, self.attributes[term.STATUS])))
        return copy

    def see(self, time: int) -> None:
        """Extend `first_seen` and `last_seen` to include `time`."""
        if self.first_seen is None or time < self.first_seen:
            self.first_seen = time
        if self.last_seen is None or time > self.last_seen:
            self.last_seen = time

    def merge(self, other: "Vertex") -> None:
        """Merge in another statement of this id. Order and repetition make no difference."""
        if not self.declarations >= other.declarations:
            self.declarations = self.declarations | other.declarations
        merged = merge_attributes(self.attributes, other.attributes)
        if self.id.startswith(STEP):
            merged = merged_step(merged, self.attributes, other.attributes)
        self.attributes = merged
        if other.first_seen is not None and other.last_seen is not None:
            self.see(other.first_seen)
            self.see(other.last_seen)
        if other.exit and (self.exit is None or other.exit > self.exit):
            self.exit = other.exit

    def to_dict(self) -> VertexJson:
        return {
            "id": self.id,
            "kinds": sorted(self.kinds),
            "label": self.label,
            "attributes": attributes_to_dict(self.attributes),
            "status": self.status,
            "bundles": sorted({bundle for _, bundle in self.declarations if bundle}),
            "first_seen": None if self.first_seen is None else to_iso(self.first_seen),
            "last_seen": None if self.last_seen is None else to_iso(self.last_seen),
        }

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Vertex)
            and (self.id, self.declarations) == (other.id, other.declarations)
            and attributes_json(self.attributes) == attributes_json(other.attributes)
        )

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"<{'/'.join(sorted(self.kinds)) or 'vertex'} {self.id!r} {self.attributes}>"


class _Declared(Vertex):
    __slots__ = ()
    _declared_as: Declarations

    def __init__(self, id: str | None = None, attributes: Mapping[str, object] | None = None):
        self.id = new_id() if id is None else str(id)
        self.declarations = self._declared_as
        self.attributes = to_attributes(attributes) if attributes else {}
        self.first_seen = self.last_seen = self.exit = None


class Entity(_Declared):
    """A thing that does not change: one version of a file, a table, a message."""

    __slots__ = ()
    _declared_as = DECLARED_AS["entity"]

    @classmethod
    def version(cls, name: str, version: object) -> "Entity":
        """Return one version of something that changes, with the id `name@version`."""
        return cls(f"{name}@{version}", {term.LABEL: str(name), term.VERSION: str(version)})

    @classmethod
    def file(
        cls,
        path: str | os.PathLike[str],
        name: str | None = None,
        version: object = None,
        *,
        statistics: bool = False,
    ) -> "Entity":
        """Return an entity for the file or folder as it is now.

        By default its name is the absolute path, and its version is a hash of the content. With
        `statistics`, it also has a table's rows, and its columns with their types and nulls.
        """
        try:
            absolute = os.path.abspath(os.fsdecode(path))
        except (OSError, TypeError, ValueError) as error:
            return Entity(name or str(path), _unreadable(name or str(path), error))
        if version is None:
            return FileEntity.read(absolute, name or absolute, statistics)
        entity = Entity.version(name or absolute, version)
        if statistics:
            entity.attributes |= _statistics_of(absolute, entity.label)
        return entity

    @classmethod
    def frame(cls, name: str, frame: object, version: object = None) -> "Entity":
        """Return an entity with the statistics of a pandas or Polars frame, or an Arrow table.

        By default each call gives a new version, since the frame's values are not hashed.
        """
        from curator.model.statistics.frames import frame_table
        from curator.model.statistics.tables import table_attributes

        entity = Entity.version(name, new_id() if version is None else version)
        try:
            entity.attributes |= to_attributes(table_attributes(frame_table(frame)))
        except Exception as error:
            # A library's error may quote the frame's values.
            reason = f"No statistics of this {type(frame).__name__} ({type(error).__name__})"
            entity.set_attribute(term.UNREADABLE, reason)
        return entity


class FileEntity(Entity):
    """An entity that remembers its path, so that a step can hash it again when it ends."""

    __slots__ = ("has_statistics", "name", "path")
    name: str
    path: str
    has_statistics: bool

    @classmethod
    def read(cls, path: str, name: str, statistics: bool = False) -> "FileEntity":
        try:
            digest, size = content_of(path)
            attributes = {term.LABEL: str(name), term.VERSION: f"sha256:{digest}", term.SIZE: size}
            entity = cls(f"{name}@sha256:{digest}", attributes)
        except (OSError, ValueError) as error:
            entity = cls(name, _unreadable(name, error))
        if statistics:
            entity.attributes |= _statistics_of(path, name)
        entity.path, entity.name, entity.has_statistics = path, name, statistics
        return entity


class Activity(_Declared):
    """Something that happened over time: one attempt at one step."""

    __slots__ = ()
    _declared_as = DECLARED_AS["activity"]

    def __init__(
        self,
        id: str | None = None,
        start_time: datetime | str | None = None,
        end_time: datetime | str | None = None,
        attributes: Mapping[str, object] | None = None,
    ) -> None:
        _Declared.__init__(self, id, attributes)
        if start_time or end_time:
            self.attributes |= to_attributes({term.START_TIME: start_time, term.END_TIME: end_time})


class Agent(_Declared):
    """Who or what is responsible: a service, a person, an organisation."""

    __slots__ = ()
    _declared_as = DECLARED_AS["agent"]


def service_agent(name: str) -> Agent:
    attributes = {term.LABEL: name, term.TYPE: Literal.name("prov:SoftwareAgent")}
    return Agent(f"{term.SERVICE}/{name}", attributes)


def _statistics_of(path: str, name: str) -> Attributes:
    # Most programs never ask for statistics, and should not wait for their modules to load.
    from curator.model.statistics.files import statistics_of

    # The suffix that tells the format may be the path's or, for a temporary file, the name's.
    return to_attributes(statistics_of(path) or statistics_of(path, str(name)))


def _unreadable(name: str, error: Exception) -> dict[str, str]:
    return {term.LABEL: name, term.UNREADABLE: getattr(error, "strerror", None) or str(error)}
