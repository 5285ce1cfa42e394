"""The records of a dataset, its versions, and their reads and writes.

A writer does not know which version it read. It states a read of the dataset, and
`ingest.openlineage` moves that edge to the version that was current.
"""

from collections.abc import Collection
from typing import NamedTuple

from curator.model.datasets.identities import dataset_id, identity_of, short_names, table_suffixes
from curator.model.prov.edges import Record
from curator.model.prov.relations import SpecializationOf, Used, WasGeneratedBy
from curator.model.prov.vertices import Entity
from curator.model.prov.vocabulary import INFERRED, LABEL
from curator.model.times import to_iso

# Only datasets have NAMESPACE, and their versions do not.
NAMESPACE = "openlineage:namespace"
# Datasets that share an IDENTITY are one dataset. SHORT_NAME holds the suffixes of its names.
IDENTITY = "openlineage:identity"
SHORT_NAME = "openlineage:short_name"
# The datasets whose earlier content a run replaces.
REPLACES = "openlineage:replaces"
# On a step: it logged its reads and commits as they happened. On a dataset: such a step used it.
OBSERVED = "openlineage:observed"


class Alias(NamedTuple):
    namespace: str
    name: str
    # A catalog's namespace may be a folder, so it does not show that the name is a table's.
    is_table: bool = False


def dataset_attributes(
    namespace: str, name: str, aliases: Collection[Alias] = ()
) -> dict[str, object]:
    """Return the attributes by which a dataset is found."""
    names = [(namespace, name), *((alias.namespace, alias.name) for alias in aliases)]
    tables = [short for alias in aliases if alias.is_table for short in table_suffixes(alias.name)]
    return {
        LABEL: dataset_id(namespace, name),
        NAMESPACE: namespace,
        "openlineage:name": name,
        IDENTITY: [identity_of(dataset_id(*each)) for each in names],
        SHORT_NAME: [short for each in names for short in short_names(*each)] + tables,
    }


def version_of(dataset: str, version: str) -> tuple[Entity, Record]:
    """Return the entity for a version of a dataset, and the edge that joins it to the dataset."""
    return (entity := Entity.version(dataset, version)), SpecializationOf(entity, dataset)


def generation(version: Entity, run: str, time: int) -> WasGeneratedBy:
    return WasGeneratedBy(version, run, to_iso(time))


def inferred_read(run: str, entity: str, time: int) -> Used:
    return Used(run, entity, to_iso(time), attributes={INFERRED: True})
