"""The lines of a Spark driver that are about Spark itself, and so are left out of comparisons.

Spark logs thousands of routine lines, whose kinds and numbers vary with the timing of its tasks.
They would be findings in a healthy run, and would hide a new line of the job's own.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

from curator.formats.openlineage.spark import SPARK
from curator.formats.openlineage.terms import INTEGRATION
from curator.model.event import LEVEL_NUMBERS, Event
from curator.model.prov.vertices import Vertex

# Each is how a line begins, with its logger's name, in a run that went well.
_HARMLESS = (
    # These come as Spark and Hive's client start.
    "NativeCodeLoader: Unable to load native-hadoop library",
    "Utils: Your hostname, ",
    "Utils: Set SPARK_LOCAL_IP ",
    "Utils: Service 'SparkUI' could not bind on port ",
    "HiveConf: HiveConf of name ",
    "SessionState: METASTORE_FILTER_HOOK ",
    "ObjectStore: Version information not found ",
    "ObjectStore: setMetaStoreSchemaVersion called ",
    "ObjectStore: Failed to get database default,",
    "ObjectStore: Failed to get database global_temp,",
    # These are Hive's bookkeeping, whose loggers are not named after classes.
    "audit: ugi=",
    "log: Updating table stats ",
    "log: Updating partition stats ",
    "log: Updated size ",
    # These are the listener's notes on plans that it cannot read.
    "SparkOpenLineageExtensionVisitorWrapper: ",
    "NoOpCircuitBreaker: OpenLineage callable failed",
    "ContextFactory: Query execution is null",
    "InputFieldsCollector: Could not extract dataset identifier",
    "RddDatasetInfoExtractor: Unknown RDD class",
)

# Java itself prints this, with no logger.
_OF_JAVA = "Using incubator modules"
# When a task fails, these say so again, without the cause that its `Lost task` line gives.
_is_echo = re.compile(
    r"Utils: Aborting task|FileFormatWriter: (?:Aborting job |Job.* aborted\.)"
    r"|TaskSetManager: Task \d+ in stage .* aborting job|Executor: Exception in task "
    r"|FileOutputCommitter: Could not delete .*/_temporary/"
).match
# Python's loggers are seldom named in mixed case, as classes are.
_is_jvm_class = re.compile(r"(?:[\w$]++\.)*+[A-Z][A-Z\d]*+[a-z][\w$]*+").fullmatch


def is_spark_run(step: Vertex) -> bool:
    return step.text(INTEGRATION) == SPARK


def is_about_spark(event: Event, step: Vertex) -> bool:
    if not is_spark_run(step):
        return False
    logger = event.service or ""
    if LEVEL_NUMBERS[event.level] < LEVEL_NUMBERS["WARNING"] and _is_jvm_class(logger):
        return True
    text = f"{logger.rpartition('.')[2]}: {event.message}"
    return text.startswith(_HARMLESS) or event.message.startswith(_OF_JAVA) or bool(_is_echo(text))


def without_sparks_own(events: Iterable[Event], steps: Mapping[str, Vertex]) -> Iterator[Event]:
    for event in events:
        if not ((step := steps.get(event.activity or "")) and is_about_spark(event, step)):
            yield event
