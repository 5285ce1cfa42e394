"""Writes a step's usual lines straight as PROV-JSON, without making their records first.

That takes half the time. Each document is the one that the records would have given, byte for
byte. A method returns False, having written nothing, where a line needs more care: a possible
credential, a value that is not simple, or a document too long for one line. The activity's id
is not searched for credentials: its step has done that.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from json.encoder import encode_basestring_ascii as json_string

from curator.model.notations.names import NameWriter
from curator.model.prov import vocabulary as term
from curator.model.prov.values import Attributes, to_attributes, value_json
from curator.model.prov.vertices import DECLARED_AS, Vertex
from curator.model.text.credentials import masked, may_hold_credentials

_MOST_ENTITIES = 16
_ENTITY = DECLARED_AS["entity"]
_ENTRY_NAMES = frozenset({term.LABEL, term.START_TIME, term.RUNTIME, term.SERVICE, term.HOST})
# An entry's first records are its activity, its agent, and the edge between them.
_ENTRY_RECORDS = 3


class UsualLines:
    def __init__(self, service: str, host: str, write: Callable[[str], bool]) -> None:
        """`write` writes a document, or returns False if it does not fit in a line."""
        self._write = write
        self._names = names = NameWriter()
        self._opening = f'{{"prefix":{{{names.declared}}}'
        self._place = self._members({term.SERVICE: [masked(service)], term.HOST: [masked(host)]})
        self._agent = names[masked(f"{term.SERVICE}/{service}")]
        self._agent_section = (
            f',"agent":{{{self._agent}:{{"prov:label":{_masked_json(service)},'
            '"prov:type":{"$":"prov:SoftwareAgent","type":"xsd:QName"}}}'
        )
        self._runtime_name, self._status_name = names[term.RUNTIME], names[term.STATUS]

    def entry(
        self,
        id: str,
        name: str,
        time: str,
        runtime: object,
        attributes: Mapping[str, object],
        inputs: Sequence[Vertex],
    ) -> bool:
        """Write the start of an activity that has these further attributes, and uses `inputs`."""
        try:
            step, own = self._names[id], ""
            if attributes:
                if not _ENTRY_NAMES.isdisjoint(map(str, attributes)):
                    return False
                own = self._members(to_attributes(attributes))
            entities = self._entity_section(inputs)
        except Exception:
            return False
        if may_hold_credentials(own + entities):
            return False
        edges = self._edge_section("used", step, inputs, "", _ENTRY_RECORDS)
        digest = f',{self._runtime_name}:"{runtime}"' if runtime else ""
        return self._write(
            f'{self._opening},"activity":{{{step}:{{"prov:label":{_masked_json(name)},'
            f'"prov:startTime":"{time}"{digest}{self._place}{own}}}}}{self._agent_section},'
            f'"wasAssociatedWith":{{"_:3":{{"prov:activity":{step},"prov:agent":{self._agent}}}}}'
            f"{entities}{edges}}}"
        )

    def entities(self, relation: str, id: str, time: str, entities: Sequence[Vertex]) -> bool:
        """Write entities, and that the activity `used` each, or that each `wasGeneratedBy` it."""
        try:
            step, section = self._names[id], self._entity_section(entities)
        except Exception:
            return False
        if not entities or may_hold_credentials(section):
            return False
        edges = self._edge_section(relation, step, entities, f',"prov:time":"{time}"', 0)
        return self._write(f"{self._opening}{section}{edges}}}")

    def exit(self, id: str, time: str) -> bool:
        """Write that an activity has ended well."""
        return self._write(
            f'{self._opening},"activity":{{{self._names[id]}:{{"prov:endTime":"{time}",'
            f'{self._status_name}:"ok"}}}}}}'
        )

    def _entity_section(self, entities: Sequence[Vertex]) -> str:
        """Return the section that states these. Raise ValueError unless they are plain entities."""
        count, text = len(entities), ""
        if count > 1 and (count > _MOST_ENTITIES or len({each.id for each in entities}) < count):
            raise ValueError("the entities are many, or one is repeated")
        for entity in entities:
            if entity.declarations is not _ENTITY or entity.exit:
                raise ValueError("a vertex is not a plain entity")
            members = self._members(entity.attributes)[1:] if entity.attributes else ""
            text += f",{self._names[entity.id]}:{{{members}}}"
        return text and f',"entity":{{{text[1:]}}}'

    def _edge_section(
        self, relation: str, step: str, entities: Sequence[Vertex], more: str, before: int
    ) -> str:
        """Return an edge for each entity. An edge's key is its place among the line's records."""
        number, text = before + len(entities), ""
        for entity in entities:
            number, name = number + 1, self._names[entity.id]
            if relation == "used":
                text += f',"_:{number}":{{"prov:activity":{step},"prov:entity":{name}{more}}}'
            else:
                text += f',"_:{number}":{{"prov:entity":{name},"prov:activity":{step}{more}}}'
        return text and f',"{relation}":{{{text[1:]}}}'

    def _members(self, attributes: Attributes) -> str:
        """Return JSON members, each after a comma. Raise ValueError unless each is one value."""
        names, text = self._names, ""
        for name, (value,) in attributes.items():
            if name in term.ARGUMENTS:
                raise ValueError(f"{name} is one of PROV's arguments")
            text += f",{names[name]}:{value_json(value, names.__getitem__)}"
        return text


@lru_cache(maxsize=256)
def _masked_json(text: str) -> str:
    return json_string(masked(text))
