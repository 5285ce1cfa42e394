"""What the events of Spark's listener mean, where that is not what they say.

The listener makes a run of each query that Spark executes. It names the job `APP.NODE.TARGET`,
after the application, the root node of the query's plan, and the table or folder written.
"""

import re

from curator.formats.openlineage.events import LineageEvent, dig, items_at

SPARK = "spark"
# A query's root node changes when it gains a join or a grouping, and it is still the same step.
_WRITES = (
    "adaptive_spark_plan",
    "execute_insert_into_hadoop_fs_relation_command",
    "execute_insert_into_hive_table",
)
# These commands usually run the write as a query of its own, and then report that write again.
_WRAPPERS = (
    "atomic_create_table_as_select",
    "atomic_replace_table_as_select",
    "create_table_as_select",
    "execute_create_data_source_table_as_select_command",
    "execute_create_hive_table_as_select_command",
    "replace_table_as_select",
)
# These name a table and write no row, even if the table is there already.
_DEFINITIONS = (
    "create_table",
    "execute_create_data_source_table_command",
    "execute_create_table_command",
)
# These only stand for a command that has a run of its own.
_ECHOES = "command_result", "execute_save_as_v1_table_command"
_DYNAMIC_OVERWRITE, _OVERWRITE = "overwrite_partitions_dynamic", "overwrite_by_expression"
_SHORT_NAMES = (
    dict.fromkeys(_WRITES, "write")
    | dict.fromkeys(_WRAPPERS, "save_table")
    | dict.fromkeys(_DEFINITIONS, "create_table")
)
_NODES = *_SHORT_NAMES, *_ECHOES, _DYNAMIC_OVERWRITE, _OVERWRITE

_known_node = re.compile(rf"(?<=\.)(?:{'|'.join(_NODES)})(?=\.|$)").search
_is_sample = re.compile(r"\.(?:collect_limit|deserialize_to_object)$").search
_after_lost_task = re.compile(
    r"Job aborted due to stage failure: [^\n]{0,500}? executor [\w-]++\): (.+)",
    re.DOTALL,
).match
_package = re.compile(r"^(?:[\w$]++\.)++").sub
_python_error = re.compile(r"^[A-Za-z_][\w.]*+: (?!Traceback ).*+", re.MULTILINE).findall


def is_spark(event: LineageEvent) -> bool:
    return str(_job_type(event, "integration")).lower() == SPARK


def is_noise(event: LineageEvent) -> bool:
    """Return whether the event is about no work of the user's, or about a run that cannot end.

    The listener reports the start of an RDD job that writes nothing, and its end only if it fails.
    Spark runs such a job whenever it reads the schema of some files.
    """
    if not is_spark(event) or (event.event_type or "").upper() == "FAIL":
        return False
    is_rdd_job = _job_type(event, "jobType") == "RDD_JOB"
    return _node(event) in _ECHOES or (not event.outputs and (is_rdd_job or _samples_text(event)))


def _samples_text(event: LineageEvent) -> bool:
    """Return whether this is how Spark finds a CSV file's header and types.

    It reads the file as lines, so the listener states a column `value` that the file lacks.
    """
    schemas = (items_at(each.facets, "schema", "fields") for each in event.inputs or ())
    columns = [dig(field, "name") for fields in schemas for field in fields]
    name = event.job.name if event.job else ""
    return set(map(str, columns)) == {"value"} and bool(_is_sample(name))


def step_name(event: LineageEvent, job: str) -> str:
    """Return the job's name with a short word for its node, as in `shop.write.lake_orders`."""
    node = _known_node(job) if is_spark(event) else None
    # A query that has no target writes nothing.
    if not node or node.end() == len(job):
        return job
    return job[: node.start()] + _SHORT_NAMES.get(node[0], node[0]) + job[node.end() :]


def is_wrapper(event: LineageEvent) -> bool:
    return _node(event) in _WRAPPERS


def only_defines(event: LineageEvent) -> bool:
    return _node(event) in _DEFINITIONS


def may_state_old_version(event: LineageEvent) -> bool:
    """Return whether the outputs' versions may be those from before the write.

    They are when this query fills a table that is being replaced, which is committed afterwards.
    """
    return _node(event) == _OVERWRITE


def may_keep_rows(event: LineageEvent, change: object) -> bool:
    """Return whether Spark may have kept earlier rows, although it reports this change."""
    # An append to a database's table, and one with `saveAsTable`, are reported as CREATE.
    if change == "CREATE":
        return is_spark(event)
    properties = dig(event.run and event.run.facets, "spark_properties", "properties")
    mode = str(dig(properties, "spark.sql.sources.partitionOverwriteMode")).lower()
    node = _node(event)
    return change == "OVERWRITE" and (
        node == _DYNAMIC_OVERWRITE or (node in _WRITES and mode == "dynamic")
    )


def cause_in(message: object) -> object:
    """Return a job's error without the tasks and stages that Spark names before its cause."""
    if not (isinstance(message, str) and (found := _after_lost_task(message))):
        return message
    # Spark 3 wraps what goes wrong in a write, so the last cause is the one to tell.
    cause = _package("", found[1].rpartition("\nCaused by: ")[2]).partition("\n\tat ")[0]
    errors = _python_error(cause) if cause.startswith("PythonException") else []
    return errors[-1] if errors else cause


def _job_type(event: LineageEvent, name: str) -> object:
    return dig(event.job and event.job.facets, "jobType", name)


def _node(event: LineageEvent) -> str | None:
    found = _known_node(event.job.name) if event.job and is_spark(event) else None
    return found[0] if found else None
