"""Runs at chosen times, written straight into a store."""

from curator import Activity, Entity, Graph, Used, WasGeneratedBy
from curator.model.times import DAY, SECOND, from_iso, to_iso

MONDAY = from_iso("2026-03-02T02:00:00Z")


def run_records(name, time, reads=(), writes=(), service="etl", took=10 * SECOND, **attributes):
    """`status` and `parent` stand for Curator's own attributes. Other attributes go as given."""
    own = {"status": "ok", "service": service, "parent": None}
    own |= {key: attributes.pop(key) for key in ("status", "parent") if key in attributes}
    named = {"prov:label": name} | {f"curator:{key}": value for key, value in own.items()}
    end = own["status"] and to_iso(time + took)
    run = Activity(f"{service}/{name}/{time}", to_iso(time), end, named | attributes)
    return [
        run,
        *reads,
        *writes,
        *(Used(run, each, to_iso(time)) for each in reads),
        *(WasGeneratedBy(each, run, to_iso(time + took)) for each in writes),
    ]


def add_runs(db, *runs):
    """Each run is the arguments of `run_records`, as a dict."""
    graph = Graph()
    for run in runs:
        graph.add(run_records(**run), run["time"])
    db.graph.add(graph)


def table(name, version, **attributes):
    entity = Entity.version(name, version)
    for key, value in attributes.items():
        entity.set_attribute(key, value)
    return entity


def add_daily(db, rows, **last):
    """A day for each count of rows. `last` has more arguments for the last day's load."""
    for day, count in enumerate(rows):
        time, orders = MONDAY + day * DAY, table("orders", day, rows=count)
        load = {"name": "load", "time": time, "writes": [orders]}
        report = {"name": "report", "time": time + 60 * SECOND, "reads": [orders], "service": "bi"}
        report["writes"] = [table(f"out/{to_iso(time)[:10]}/report.pdf", day)]
        add_runs(db, load | (last if day == len(rows) - 1 else {}), report)


def add_many_jobs(db, services=5, jobs=5, tasks=10):
    """Each task reads the table of the one before. Task 3 of job 2 in service 1 fails."""
    runs = []
    for service in range(services):
        for job in (f"job{service}_{number}" for number in range(jobs)):
            shared = {"service": f"service{service}", "time": MONDAY}
            runs.append({"name": job, **shared})
            for task in range(tasks):
                made = [table(f"{job}.table{number}", 1) for number in (task - 1, task)]
                runs.append(
                    {"name": f"{job}.task{task}", "parent": f"service{service}/{job}/{MONDAY}"}
                    | {"reads": made[:1] if task else [table("source", 1)], "writes": made[1:]}
                    | {"status": "failed" if (job, task) == ("job1_2", 3) else "ok", **shared}
                )
    add_runs(db, *runs)
