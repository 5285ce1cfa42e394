"""The stored form of a step that a `[[links]]` rule made, and the PROV records that it states.

It is kept as a document, so the graph can be rebuilt without the rule and without the lines.
"""

import msgspec

from curator.model import id_vertices as ids
from curator.model.notations.json_reader import Document
from curator.model.prov import vocabulary as term
from curator.model.prov.edges import Edge, Record
from curator.model.prov.values import Attributes, Literal, as_set
from curator.model.prov.vertices import DECLARED_AS, Vertex
from curator.model.times import to_iso

_SOFTWARE = Literal.name("prov:SoftwareAgent")


class KeptStep(msgspec.Struct, omit_defaults=True, gc=False):
    """What one batch of lines showed of a step. A field may be added but never changed."""

    # The key by which later lines find the request, and the request's own digest.
    key: str
    request: str
    service: str
    name: str
    start: int
    end: int
    routed_at: int | None = None
    request_id: str | None = None
    hosts: list[str] = []
    fields: list[str] = []
    # The kind and value of each entity, and the times of the first and last lines that named it.
    about: list[tuple[str, str, int, int]] = []
    other_links: list[str] = []

    @property
    def id(self) -> str:
        return f"{ids.STEP}{self.request}/{self.service}"


_decode = msgspec.json.Decoder(KeptStep).decode


def read(text: str) -> Document:
    return Document(records_of(_decode(text)))


def records_of(step: KeptStep) -> list[Record]:
    id, agent, seen = step.id, ids.SERVICE_AGENT + step.service, (step.start, step.end)
    of_agent: Attributes = {term.LABEL: [step.service], term.TYPE: [_SOFTWARE]}
    records: list[Record] = [
        Vertex(id, DECLARED_AS["activity"], _attributes(step), *seen),
        Vertex(agent, DECLARED_AS["agent"], of_agent, *seen),
        Edge("wasAssociatedWith", id, agent, {}),
    ]
    causes = [id]
    if step.request_id:
        # The request leads on to the steps of the services that logged only its id.
        causes.append(request := ids.REQUEST + step.request)
        records.append(_entity(request, "request", step.request_id, *seen))
        records.append(Edge("wasInfluencedBy", request, id, {}))
    for kind, value, first, last in step.about:
        records.append(_entity(entity := ids.about_id(kind, value), kind, value, first, last))
        records += [Edge("wasInfluencedBy", entity, cause, {}) for cause in causes]
    return records


def _entity(id: str, kind: str, value: str, first: int, last: int) -> Vertex:
    return Vertex(id, DECLARED_AS["entity"], {term.LABEL: [value], term.TYPE: [kind]}, first, last)


def _attributes(step: KeptStep) -> Attributes:
    attributes: Attributes = {
        term.LABEL: [step.name],
        term.SERVICE: [step.service],
        term.START_TIME: [to_iso(step.start)],
        term.END_TIME: [to_iso(step.end)],
        ids.REQUEST_KEY: [step.key],
    }
    if step.routed_at is not None:
        attributes[ids.ROUTED_AT] = [to_iso(step.routed_at)]
    sets = (
        (term.HOST, step.hosts),
        (ids.ID_FIELDS, step.fields),
        (ids.OTHER_LINKS, step.other_links),
    )
    return attributes | {name: as_set(values) for name, values in sets if values}
