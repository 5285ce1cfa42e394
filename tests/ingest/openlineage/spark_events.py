"""Events and lines in the shapes that Spark gives them."""

import uuid
from pathlib import Path

from curator.model.times import SECOND, to_iso
from tests.ingest.openlineage.events import FIRST_MINUTE, add, dataset, event

INSERT = "execute_insert_into_hadoop_fs_relation_command"


def table(name, change=None, **output_facets):
    name, at, version = name.partition("@")
    link = {"namespace": "file:/warehouse", "name": f"default.{name}", "type": "TABLE"}
    facets = {"symlinks": {"identifiers": [link]}}
    facets |= {"lifecycleStateChange": {"lifecycleStateChange": change}} if change else {}
    named = dataset(f"/warehouse/{name}{at}{version}", "file", **facets)
    return named | {"outputFacets": output_facets}


def spark_event(kind, minute, id, name, job_type, reads=(), writes=(), sql=None, **more):
    job = {"jobType": {"integration": "SPARK", "jobType": job_type}, "sql": {"query": sql}}
    made = event(kind, minute, id, reads, writes, job=job, **more)
    made["job"]["name"] = name
    if "parent" in more:
        made["run"]["facets"]["parent"]["job"]["name"] = "shop"
    return made


def query(minute, id, writes, reads=(), node=INSERT, takes=1, parent="app", **more):
    name = f"shop.{node}.{writes['name'].rpartition('/')[2]}"
    return [
        spark_event(kind, at, id, name, "SQL_JOB", reads, [writes], parent=parent, **more)
        for kind, at in (("START", minute), ("COMPLETE", minute + takes))
    ]


def application(db, day, rows=1000):
    """Add a day's run, and return its id. It loads `t`, and makes `out` from that."""
    id, minute = str(uuid.uuid4()), day * 24 * 60
    details = {"spark_applicationDetails": {"applicationId": f"local-17000000{day}"}}
    counted = table("t", "OVERWRITE", outputStatistics={"rowCount": rows})
    add(
        db,
        spark_event("START", minute, id, "shop", "APPLICATION", **details),
        *query(minute + 1, f"load{day}", counted, parent=id, **details),
        *query(minute + 3, f"sum{day}", table("out", "OVERWRITE"), [table("t")], parent=id),
        spark_event("COMPLETE", minute + 5, id, "shop", "APPLICATION"),
    )
    return id


def driver_log(cli, day, name, *lines, second=30):
    time = to_iso(FIRST_MINUTE + (day * 24 * 3600 + second) * SECOND)[:19].replace("T", " ")
    headers = {"spark": time[2:].replace("-", "/"), "python": f"{time},000"}
    Path(name).write_text("".join(f"{line.format_map(headers)}\n" for line in lines))
    cli("ingest", name, "--timezone", "UTC")
