"""Runs the scripts of plugins/vectors.json with the Python logger, as VectorsTest does in Java.

After a deliberate change of the lines, `python -m tests.plugins.vectors` writes the new ones.
"""

import json
import logging
import re
import tempfile
from contextlib import chdir
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import curator
from curator import Activity, Agent, Entity, Literal, ProvenanceLogger, current_activity
from curator.emit.carrier import carrier_logger
from curator.emit.faults import StepFailure
from curator.emit.safe_records import safe_exception_text
from curator.integrations.messages import Interceptor
from curator.model.text.credentials import masked
from tests.support import ROOT

PATH = ROOT / "plugins/vectors.json"
VECTORS = json.loads(PATH.read_text())
UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")
TYPED = {
    "$time": datetime.fromisoformat,
    "$date": date.fromisoformat,
    "$decimal": Decimal,
    "$bytes": bytes.fromhex,
    "$double": float,
    "$name": Literal.name,
    "$literal": lambda parts: Literal(*parts),
    "$repeat": lambda parts: parts[0] * parts[1],
}


def lines_of(script):
    """Return the lines that a script writes. Its files go in the working folder."""
    lines = []
    log = carrier_logger("shop", lambda record: lines.append(record.getMessage()))
    log.setLevel(logging.INFO)
    prov = ProvenanceLogger(log, key=script.get("key"), runtime=False)
    _run(prov, script["do"])
    prov.close()
    return lines


def comparable(lines):
    """Replace what differs in each run. New ids are numbered in the order that they appear."""
    text, ids = "\n".join(lines), {}
    for pattern, replacement in VECTORS["varying"].items():
        text = re.sub(pattern, replacement, text)
    return UUID.sub(lambda id: ids.setdefault(id[0], f"ID{len(ids) + 1}"), text).split("\n")


def _run(prov, actions):
    for action in actions:
        step = current_activity()
        match action:
            case {"log": records}:
                prov.log(*map(_record, records), bundle=action.get("bundle"))
            case {"step": name}:
                used, id = _entities(action.get("used")), action.get("id")
                begun = prov.activity(name, used=used, attributes=_attributes(action), id=id)
                _inside(prov, begun, action)
            case {"handle": name}:
                headers = {"prov-message": action.get("header")}
                _inside(prov, Interceptor(prov).handling(name, headers), action)
            case {"send": name}:
                Interceptor(prov).sending(name)
            case {"use": inputs}:
                step.used(_entities(inputs))
            case {"generate": outputs}:
                step.generated(_entities(outputs), derived_from=_entities(action.get("from")))
            case {"progress": words}:
                step.progress(*words)
            case _:
                path = Path(action["write"])
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(action["text"], encoding="utf-8")


def _inside(prov, step, action):
    step.start()
    _run(prov, action.get("do", []))
    failure = action.get("fails")
    step.end(failure and StepFailure("java.io.IOException", _value(failure)))


def _entities(given):
    return [_record(each) for each in given or ()]


def _record(given):
    match given:
        case str():
            return Entity(given)
        case {"version": [name, version]}:
            record = Entity.version(name, version)
        case {"file": path}:
            record = Entity.file(path, name=path)
        case {"relation": name, "ends": ends}:
            relation = getattr(curator, name[0].upper() + name[1:])
            return relation(*ends, attributes=_attributes(given), identifier=given.get("id"))
        case {"activity": id}:
            record = Activity(id)
        case {"agent": id}:
            record = Agent(id)
        case _:
            record = Entity(given["entity"])
    for name, value in _attributes(given).items():
        record.set_attribute(name, value)
    return record


def _attributes(given):
    return {name: _value(value) for name, value in given.get("attributes", {}).items()}


def _value(given):
    if isinstance(given, list):
        return list(map(_value, given))
    if isinstance(given, dict) and (kind := next(iter(given))) in TYPED:
        return TYPED[kind](given[kind])
    return given


def _one_to_a_line(value, margin=""):
    """Format JSON with each short part on one line."""
    text, inner = json.dumps(value), margin + "  "
    if len(margin + text) <= 110 or not isinstance(value, dict | list):
        return text
    if isinstance(value, list):
        items = [inner + _one_to_a_line(each, inner) for each in value]
    else:
        items = [f"{inner}{json.dumps(k)}: {_one_to_a_line(v, inner)}" for k, v in value.items()]
    return text[0] + "\n" + ",\n".join(items) + f"\n{margin}{text[-1]}"


if __name__ == "__main__":
    VECTORS["masked"] = {text: masked(text) for text in VECTORS["masked"]}
    VECTORS["exceptions"] = {text: safe_exception_text(text) for text in VECTORS["exceptions"]}
    for each in VECTORS["scripts"].values():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            each["lines"] = comparable(lines_of(each))
    PATH.write_text(_one_to_a_line(VECTORS) + "\n")
