"""The attributes and ids that stand for OpenLineage's runs and datasets."""

from curator.model.datasets.records import IDENTITY as IDENTITY
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import EXCEPTION_TYPE

# Each facet is an attribute, whose name is this and the facet's.
FACET = "openlineage:facet."
# Only OpenLineage's runs have JOB.
JOB = "openlineage:job"
# The tool that reported a run, in lower case.
INTEGRATION = "openlineage:integration"
# The facets of each of a run's reads, such as how many rows it read.
READ_FACETS = "openlineage:input"
# The outputs that a run has announced, and the time and the outputs of each COMPLETE event.
PLANNED = "openlineage:planned"
COMPLETED = "openlineage:completed"
# A write that one of Spark's commands reports, and that a query inside it may have reported too.
WRAPPED_WRITE = "openlineage:wrapped_write"
# A run's stated pairs of input and output.
PAIR = "openlineage:pair"
# The run belongs to a streaming job or a service, and keeps reading until it ends.
CONTINUOUS = "openlineage:continuous"
# The run's events are sent, and timed, only after its parent has ended.
REPORTED_LATE = "openlineage:reported_late"
# TEST marks a data test. The others hold its failed assertions as JSON, and their datasets.
TEST = "openlineage:test"
FAILED_TEST = "openlineage:failed_test"
FAILED_ON = "openlineage:failed_on"
# On a dataset: dbt inlines this model into those that read it, and reports no run of it.
EPHEMERAL = "openlineage:ephemeral"

# The reason that Curator inferred a derivation: one of the three values below.
BASIS = "openlineage:basis"
APPEND, SAME_VERSION, STATED_PAIR = "append", "same version", "stated pair"
# The derivation points at the dataset itself until an earlier version is known.
PLACEHOLDER = "openlineage:placeholder"


def is_append(edge: Edge) -> bool:
    return APPEND in edge.attributes.get(BASIS, ())


def is_within_table(edge: Edge) -> bool:
    """Return whether the edge joins two versions of one dataset that hold the same rows."""
    return is_append(edge) or SAME_VERSION in edge.attributes.get(BASIS, ())


def is_placeholder(edge: Edge) -> bool:
    return PLACEHOLDER in edge.attributes


def was_skipped(run: Vertex) -> bool:
    """Return whether dbt skipped this node, which its integration reports as aborted."""
    return (run.text(INTEGRATION), run.text(EXCEPTION_TYPE)) == ("dbt", "ABORT")
