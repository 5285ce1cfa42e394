"""What an event says of how a run's outputs were written."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from curator.formats.openlineage import spark
from curator.formats.openlineage.events import Dataset, LineageEvent, dig, items_at

_REPLACING_CHANGES = ("CREATE", "OVERWRITE", "TRUNCATE", "DROP")
# dbt builds these anew at each run. An incremental model or a snapshot keeps its earlier rows.
_REBUILT_BY_DBT = ("table", "view", "materialized_view", "dynamic_table", "seed", "test")

_comments_and_text = re.compile(r"--[^\n]*+|/\*.*?(?:\*/|$)|'[^']*+(?:'|$)", re.DOTALL)
_TABLE = r"(?P<table>[\w.\"`\[\]$-]++)"
_replacing_statements = [
    re.compile(rf"\s*+{pattern}", re.IGNORECASE | re.DOTALL).fullmatch
    for pattern in (
        rf"drop\s++(?:table|view)\s++(?:if\s++exists\s++)?{_TABLE}\s*+(?:cascade|restrict)?\s*+",
        rf"(?:truncate\s++(?:table\s++)?|delete\s++from\s++){_TABLE}\s*+",
        rf"create\s++(?:or\s++replace\s++)?(?:table|view)\s++(?!if\s){_TABLE}.*",
        rf"insert\s++overwrite\s++(?:table\s++|into\s++)?{_TABLE}(?!\s*+partition\b).*",
    )
]
_overwrites_partition = re.compile(
    rf"\binsert\s++overwrite\s++(?:table\s++|into\s++)?{_TABLE}\s*+partition\b", re.IGNORECASE
).finditer


class Write(msgspec.Struct):
    """One version that a run wrote, with the attributes of its entity."""

    dataset: str
    version: str
    time: int
    attributes: dict[str, Any]


def is_replaced(output: Dataset, event: LineageEvent) -> bool:
    """Return whether nothing of the dataset's earlier content is left after this write."""
    change = dig(output.facets, "lifecycleStateChange", "lifecycleStateChange")
    job_facets, run_facets = event.job and event.job.facets, event.run and event.run.facets
    query = dig(job_facets, "sql", "query")
    if _is_partial(output, query) or spark.may_keep_rows(event, change):
        return False
    if change:
        return change in _REPLACING_CHANGES or bool(_former_name(output))
    if materialized := dig(output.facets, "dbt_model", "config", "materialized"):
        is_refresh = materialized == "incremental" and dig(run_facets, "dbt_run", "full_refresh")
        return materialized in _REBUILT_BY_DBT or is_refresh is True
    name = f".{output.name.lower()}"
    return any(name.endswith(f".{table}") for table in _emptied(query))


def stated_pairs(event: LineageEvent) -> Iterator[tuple[Dataset, Dataset]]:
    """Yield each (output, input) pair that a `lineage` facet or a rename states."""
    for entry in items_at(event.job and event.job.facets, "lineage", "entries"):
        if output := _dataset(entry):
            yield from ((output, source) for source in _sources(entry))
    for output in event.outputs or ():
        yield from ((output, source) for source in _sources(dig(output.facets, "lineage")))
        if former := _former_name(output):
            yield output, former


def _emptied(query: object) -> Iterator[str]:
    """Yield the tables that the SQL drops, empties or makes anew, in lower case."""
    for statement in _code(query).split(";"):
        for replaces in _replacing_statements:
            if match := replaces(statement):
                yield _unquoted(match["table"])


def _is_partial(output: Dataset, query: object) -> bool:
    """Return whether the write is to some of the dataset's partitions, and leaves the others."""
    if dig(output.output_facets, "subset", "outputCondition"):
        return True
    links = items_at(output.facets, "symlinks", "identifiers")
    names = [f".{name}".lower() for name in (output.name, *(dig(each, "name") for each in links))]
    # Only the last part is compared, since the statement may also name a catalog.
    tables = (_unquoted(m["table"]).rpartition(".")[2] for m in _overwrites_partition(_code(query)))
    return any(name.endswith(f".{table}") for table in tables for name in names)


def _code(query: object) -> str:
    return _comments_and_text.sub(" ", query if isinstance(query, str) else "")


def _unquoted(table: str) -> str:
    return re.sub(r'["`\[\]]', "", table).lower()


def _former_name(output: Dataset) -> Dataset | None:
    """Return the dataset that this output was renamed from, if it was."""
    change = dig(output.facets, "lifecycleStateChange")
    is_renamed = dig(change, "lifecycleStateChange") == "RENAME"
    return _dataset(dig(change, "previousIdentifier")) if is_renamed else None


def _sources(entry: Any) -> Iterator[Dataset]:
    """Yield the input datasets of a lineage entry and of its fields."""
    fields = dig(entry, "fields")
    for holder in (entry, *(fields.values() if isinstance(fields, dict) else ())):
        yield from filter(None, map(_dataset, items_at(holder, "inputs")))


def _dataset(named: Any) -> Dataset | None:
    match named:
        case {"namespace": str(namespace), "name": str(name)} if name:
            return None if named.get("type") == "JOB" else Dataset(namespace, name)
    return None
