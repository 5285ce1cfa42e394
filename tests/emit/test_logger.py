import json
import logging
import threading
import warnings
from pathlib import Path

import pytest

from curator import Entity, Graph, ProvenanceLogger, Used
from curator.model.line import read_line
from tests.support import graph_of, run_python

SCRIPT = """
import logging, os, sys
from curator import *
logging.basicConfig(filename="app.log")
prov = ProvenanceLogger(logging.getLogger("app"))
"""


def numbers(lines):
    by_producer = {}
    for line in map(read_line, lines):
        by_producer.setdefault(line.src, []).append(line.seq)
    return sorted(map(sorted, by_producer.values()))


def test_records_share_a_line_of_the_child_logger(service):
    records = [Entity("100% sure", {"note": "%s %d"}), Used("job-17", "100% sure")]
    service.prov.log(*records)
    (line,) = service.lines()
    assert " INFO app.prov @prov: src=" in line
    assert service.graph() == Graph(records)


def test_records_are_spread_over_lines_that_fit_after_json_escaping(service):
    records = [Entity(f"dir/{n}", {"text": '"é"' * (n % 40)}) for n in range(300)]
    large = Entity("large", {"text": "x" * 5000})
    service.prov.log(*records[:150], large, *records[150:])
    sizes = sorted(len(json.dumps(message).replace("/", "\\/")) for message in service.messages())
    assert sizes[-2] <= 3500 < sizes[-1]
    assert len(sizes) < 50
    assert service.graph() == Graph([*records, large])


def test_a_bundle(service):
    service.prov.log(Entity("e"), Used("a", "e"), bundle=Entity("run 1"))
    graph = service.graph().to_dict()
    assert [graph["vertices"][1]["bundles"], graph["edges"][0]["bundles"]] == [["run 1"]] * 2


def test_threads_share_one_count(service):
    def work():
        for _ in range(100):
            service.prov.log(Entity())

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert numbers(service.messages()) == [list(range(1, 401))]


def test_close_writes_the_last_line_once_and_later_lines_are_a_new_producers(service):
    service.prov.log(Entity())
    service.prov.close()
    service.prov.close()
    service.prov.log(Entity())
    assert ["closed=true" in line for line in service.lines()] == [False, True, False]
    assert numbers(service.messages()) == [[1], [1, 2]]


def test_an_application_at_warning_keeps_its_provenance_and_exit_closes_it():
    assert run_python(SCRIPT + "prov.log(Entity('e'))").stderr == ""
    first, last = Path("app.log").read_text().splitlines()
    assert (first[:20], " seq=2 " in last) == ("INFO:app.prov:@prov:", True)
    assert " closed=true " in last


def test_a_fork_is_a_new_producer_with_new_ids_and_leaves_its_parents_step_alone():
    code = """
with prov.activity("parent", id="parent"):
    Entity()
    child = os.fork()
    prov.log(Entity())
    if not child:
        sys.exit(3)
    os.wait()
"""
    assert run_python(SCRIPT + code).stderr == ""
    lines = Path("app.log").read_text().splitlines()
    child, parent = numbers(lines)
    # The parent's runtime takes one line or more, depending on the environment.
    assert (child, parent) == ([1, 2], list(range(1, len(lines) - 1)))
    graph = graph_of(lines)
    assert sum("entity" in vertex.kinds for vertex in graph.vertices.values()) == 2
    assert graph.vertex("parent").attributes["curator:status"] == ["ok"]


def test_a_killed_process_leaves_its_inputs_behind():
    run_python(SCRIPT + "with prov.activity('a', id='a', used='in'): os.kill(os.getpid(), 9)")
    graph = graph_of(Path("app.log").read_text().splitlines())
    assert ("in" in graph.ancestors("a"), graph.vertex("a").status) == (True, None)


@pytest.mark.parametrize("cause", ["handler level", "no handler", "disabled"])
def test_it_warns_once_if_its_lines_are_dropped(service, cause):
    if cause == "handler level":
        service.log.handlers = [service.handler]
        service.handler.setLevel(logging.WARNING)
    elif cause == "no handler":
        service.log.handlers = [logging.NullHandler()]
    else:
        service.log.getChild("prov").disabled = True
    with pytest.warns(RuntimeWarning, match="provenance lines are dropped") as caught:  # noqa: PT031
        service.prov.log(Entity())
        service.prov.log(Entity())
    assert len(caught) == 1


def test_a_higher_level_gets_past_a_strict_handler(make_service):
    service = make_service(level="WARNING")
    service.handler.setLevel(logging.WARNING)
    service.prov.log(Entity("e"))
    assert "e" in service.graph()


def test_a_bad_record_costs_only_itself(service):
    with pytest.warns(RuntimeWarning, match="a provenance record was not logged"):
        service.prov.log(Entity("a"), Entity(""), "not a record", Entity("b"))
    assert set(service.graph().vertices) == {"a", "b"}


def test_a_broken_handler_does_not_raise_even_where_warnings_are_errors(service, capsys):
    service.log.handlers = [logging.Handler()]
    with warnings.catch_warnings(action="error"), service.prov.activity("a") as step:
        step.generated("e")
    assert capsys.readouterr().err.count("provenance was not logged: NotImplementedError") == 3


def test_redact_sees_every_attribute(make_service):
    def redact(name, value):
        if name == "broken":
            raise ValueError(value)
        return None if name == "token" else str(value).replace("hunter2", "***")

    service = make_service(redact=redact)
    entity = Entity("e", {"token": "hunter2", "broken": "hunter2", "url": ["a:hunter2", "b"]})
    with pytest.warns(RuntimeWarning, match="'broken' was left out: redact raised ValueError$"):
        service.prov.log(entity, Used("a", "e", attributes={"as": "hunter2"}))
    with pytest.raises(KeyError), service.prov.activity("hunter2", id="a"):
        raise KeyError("hunter2")
    with service.prov.activity("b") as step:
        step.progress(1, note="as hunter2")
    assert "hunter2" not in service.path.read_text()
    assert service.graph().vertex("e").attributes == {"url": ["a:***", "b"]}
    assert service.graph().vertex("a").text("curator:exception_text") == "'***'"
    assert entity.text("token") == "hunter2"


def test_a_logger_adapter_serves_as_the_logger(service):
    prov = ProvenanceLogger(logging.LoggerAdapter(service.log), service="shop")
    prov.activity("a", id="a").start().end()
    prov.close()
    assert service.graph().vertex("a").text("curator:service") == "shop"


def test_it_survives_a_later_dict_config():
    code = """
import logging.config
file = {"class": "logging.FileHandler", "filename": "new.log"}
app = {"level": "WARNING", "handlers": ["file"]}
logging.config.dictConfig({"version": 1, "handlers": {"file": file}, "loggers": {"app": app}})
prov.log(Entity("e"))
"""
    assert run_python(SCRIPT + code).stderr == ""
    assert "e" in graph_of(Path("new.log").read_text().splitlines())
