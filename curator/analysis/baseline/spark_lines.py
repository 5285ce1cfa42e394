"""The lines of a Spark driver that are about Spark itself, and so are left out of comparisons.

Spark logs thousands of routine lines, whose kinds and numbers vary with the timing of its tasks.
They would be findings in a healthy run, and would hide a new line of the job's own.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice

from curator.formats.openlineage.spark import SPARK
from curator.formats.openlineage.terms import INTEGRATION
from curator.model.event import LEVEL_NUMBERS, Event
from curator.model.prov.vertices import Vertex
from curator.store import LogFilter
from curator.store.log_store import MOST_LINE_STARTS, EventReader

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
    "ContextFactory: Query execution is null",
    "InputFieldsCollector: Could not extract dataset identifier",
    "RddDatasetInfoExtractor: Unknown RDD class",
)

# Java itself prints this, with no logger.
_OF_JAVA = "Using incubator modules"
# When a task fails, these say so again, without the cause that its other lines give.
_is_echo = re.compile(
    r"Utils: Aborting task|FileFormatWriter: (?:Aborting job |Job.* aborted\.)"
    r"|TaskSetManager: Task \d+ in stage .* aborting job"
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


def lines_about_spark(logs: EventReader, steps: Collection[Vertex]) -> set[int | None]:
    """Return the ids of these steps' lines that are about Spark itself.

    Each step's first line is kept, to show that the step has a log.
    """
    found = set[int | None]()
    for step in filter(is_spark_run, steps):
        events = islice(logs.events(LogFilter(activities=[step.id])), 1, MOST_LINE_STARTS)
        found.update(event.id for event in events if is_about_spark(event, step))
    return found
