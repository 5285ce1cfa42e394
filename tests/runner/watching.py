"""Runs a command under `curator run`, and reads back what was recorded."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from tests.support import CURATOR, graph_of


def watch(*command, options=(), status=0, env=None, **arguments):
    """Return the recording of the command. One word alone is a shell script."""
    command = ("sh", "-c", *command) if len(command) == 1 else command
    search = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    words = *CURATOR, "run", "--log=run.log", *options, "--", *command
    Path("run.log").unlink(missing_ok=True)
    arguments.setdefault("stdout", subprocess.PIPE)
    environment = os.environ | {"PATH": search} | (env or {})
    done = subprocess.run(words, stderr=subprocess.PIPE, env=environment, timeout=120, **arguments)
    assert done.returncode == status, done.stderr.decode()
    assert b"watching failed" not in done.stderr
    return Recording(done)


class Recording:
    def __init__(self, done):
        self.stdout, self.stderr = done.stdout, done.stderr.decode()
        self.text = Path("run.log").read_text()
        self.graph = graph_of(self.text.splitlines())
        steps = [vertex for vertex in self.graph.vertices.values() if "activity" in vertex.kinds]
        self.steps = sorted(steps, key=lambda step: step.text("prov:startTime"))

    def step(self, name):
        (found,) = (step for step in self.steps if step.label == name)
        return found

    def ends(self, step, relation, upstream):
        edges = [e for e in self.graph.edges_of([step.id], upstream) if e.relation == relation]
        return [self.graph.vertices[e.target if upstream else e.source] for e in edges]

    def inputs(self, step):
        return self.ends(step, "used", True)

    def outputs(self, step):
        return self.ends(step, "wasGeneratedBy", False)

    def files(self):
        """Return `INPUTS > STEP > OUTPUTS` for each step that has files, in order."""

        def names(entities):
            return " ".join(sorted(os.path.relpath(each.label) for each in entities))

        said = [(names(self.inputs(s)), s.label, names(self.outputs(s))) for s in self.steps]
        return [" > ".join(each).strip() for each in said if each[0] or each[2]]


def version(text):
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def write(**files):
    for name, text in files.items():
        Path(name.replace("_", ".")).write_text(text)
