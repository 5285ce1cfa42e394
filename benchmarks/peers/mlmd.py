"""Runs in ml-metadata's own environment. Each line of input names a function and its arguments."""

import json
import sys
import time

from ml_metadata import MetadataStore
from ml_metadata.proto import metadata_store_pb2 as pb

BATCH_STEPS = 2400
_stores = {}


def _clocks():
    return time.perf_counter(), time.process_time()


def _since(started, repeats=1):
    return [(now - then) / repeats for now, then in zip(_clocks(), started, strict=True)]


def _open(path):
    config = pb.ConnectionConfig()
    config.sqlite.filename_uri, config.sqlite.connection_mode = path, 3
    store = _stores[path] = MetadataStore(config)
    properties = {"filename": pb.STRING, "size": pb.INT, "owner": pb.STRING}
    return store, (
        store.put_artifact_type(pb.ArtifactType(name="file", properties=properties)),
        store.put_execution_type(pb.ExecutionType(name="step")),
        store.put_context_type(pb.ContextType(name="agent")),
    )


def fill(path, steps_file):
    """Store the steps, and return the wall and CPU seconds, and the last output's artifact id.

    A step is its id, its inputs and its output. Each of those files is an id and attributes.
    """
    with open(steps_file) as file:
        steps = json.load(file)
    started = _clocks()
    store, (file_type, step_type, agent_type) = _open(path)
    agent, known = pb.Context(type_id=agent_type, name="resizer"), {}
    for first in range(0, len(steps), BATCH_STEPS):
        executions, artifacts, events, places = [], [], [], {}
        for at, (id, inputs, output) in enumerate(steps[first : first + BATCH_STEPS]):
            executions.append(pb.Execution(type_id=step_type, name=id))
            for kind, files in ((pb.Event.INPUT, inputs), (pb.Event.OUTPUT, [output])):
                for name, attributes in files:
                    if name in known:
                        events.append((at, None, pb.Event(type=kind, artifact_id=known[name])))
                        continue
                    if name not in places:
                        places[name] = len(artifacts)
                        artifacts.append(_artifact(file_type, name, attributes))
                    events.append((at, places[name], pb.Event(type=kind)))
        _, ids, _ = store.put_lineage_subgraph(
            executions, artifacts, [agent], events, reuse_context_if_already_exist=True
        )
        known.update(zip(places, ids, strict=True))
    return _since(started), known[steps[-1][2][0]]


def _artifact(type_id, name, attributes):
    artifact = pb.Artifact(type_id=type_id, name=name)
    artifact.properties["filename"].string_value = attributes["filename"]
    artifact.properties["size"].int_value = attributes["size"]
    artifact.properties["owner"].string_value = attributes["owner"]
    return artifact


def ancestors(path, id, repeats):
    """Return the wall and CPU seconds that one query takes, and how many vertices it finds."""
    options = pb.LineageSubgraphQueryOptions(max_num_hops=100)
    options.starting_artifacts.filter_query = f"id = {id}"
    options.direction = options.UPSTREAM
    started = _clocks()
    for _ in range(repeats):
        found = _stores[path].get_lineage_subgraph(options, ["artifacts", "executions", "events"])
    return _since(started, repeats), len(found.artifacts) + len(found.executions)


if __name__ == "__main__":
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        print(json.dumps({"fill": fill, "ancestors": ancestors}[name](*arguments)), flush=True)
