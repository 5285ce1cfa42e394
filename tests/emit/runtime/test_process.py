"""A real service describes its own process, so that `why` finds a deploy."""

import os
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from curator import capture
from curator.model.prov import vocabulary as term
from tests.projects import commit, pip_install, write
from tests.support import graph_of

START = """
import logging, os, sys
from curator import Entity, ProvenanceLogger
logging.basicConfig(filename="app.log", format="%(asctime)s %(levelname)s %(name)s %(message)s")
prov = ProvenanceLogger(logging.getLogger("shop"), key=os.environ.get("KEY"))
"""
SHOP = f"""{START}
import prices
for number in range(12):
    order = f"{{sys.argv[1]}}-{{number}}"
    with prov.activity("accept") as step:
        step.generated(f"order-{{order}}")
    with prov.activity("price", used=f"order-{{order}}") as step:
        step.generated(Entity(f"bill-{{order}}", {{"total": prices.total(100)}}))
"""
PRICES = "import os, rates\ndef total(n): return n * rates.EUR * float(os.environ['MARKUP'])\n"


def run(*arguments, **variables):
    path = os.pathsep.join(["vendor", *sys.path[1:]])
    environment = os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1", "MARKUP": "1.3"}
    command = [sys.executable, "-W", "error", "shop/main.py", *arguments]
    done = subprocess.run(command, env=environment | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def logged():
    return graph_of(Path("app.log").read_text().splitlines())


def runtimes(graph):
    return [vertex for id, vertex in graph.vertices.items() if id.startswith(term.RUNTIME)]


def now():
    return datetime.now(UTC).isoformat()


@pytest.mark.parametrize("fault", ["code", "package", "setting"])
@pytest.mark.slow
def test_a_deploy_is_found_from_an_output_and_from_a_time(cli, fault):
    write({"shop/main.py": SHOP, "shop/prices.py": PRICES})
    pip_install("vendor", "rates", "1.0", {"rates.py": "EUR = 1"})
    commit("shop")
    run("1")
    write({"shop/README": "A commit that changes no code."})
    old = commit("shop")
    run("2")
    since, variables = now(), {}
    if fault == "code":
        write({"shop/prices.py": PRICES.replace("n *", "n * 9 *")})
        summary = f"ran changed code: prices.py (commit {commit('shop')[:7]}, not {old[:7]})"
    elif fault == "package":
        pip_install("vendor", "rates", "2.0", {"rates.py": "EUR = 9"}, "--upgrade")
        summary = "used rates 2.0, not 1.0"
    else:
        variables, summary = {"MARKUP": "11.7"}, "ran with another value of MARKUP"
    run("3", **variables)
    cli("ingest", "app.log")
    cli("rebuild")
    assert not [f for f in cli.json("why", "bill-2-3")["findings"] if f["kind"] == "changed"]
    for question in (["bill-3-0"], ["bill-3-7"], ["--since", since]):
        first, *rest = cli.json("why", *question)["findings"]
        assert (first["step"]["label"], first["summary"]) == ("price", summary)
        assert "changed" not in [each["kind"] for each in rest]
    assert cli.json("diff", "bill-2-1", "bill-3-1")["first"]["summary"] == summary
    shown = cli("show", first["step"]["id"]).stdout
    assert "main.py and prices.py" in shown
    assert "of which the code names MARKUP" in shown


def test_it_is_stated_once_with_signed_lines_and_forked_workers_name_it(cli, monkeypatch):
    code = """
for _ in range(3):
    with prov.activity("serve"):
        pass
    if not os.fork():
        prov.activity("work").start().end()
        sys.exit()
    os.wait()
"""
    write({"shop/main.py": START + code, "curator.toml": 'signing.keys.shop = "KEY"'})
    monkeypatch.setenv("KEY", "a-signing-key")
    run()
    [runtime] = runtimes(graph := logged())
    digests = [v.text(term.RUNTIME) for v in graph.vertices.values() if "activity" in v.kinds]
    assert digests == [runtime.id.rpartition("/")[2]] * 6
    assert [each.partition("@")[0] for each in runtime.attributes[term.CODE]] == ["main.py"]
    assert Path("app.log").read_text().count("main.py@") == 1
    assert cli.json("ingest", "app.log")["rejected"] == 0


def test_a_file_replaced_before_the_first_activity_is_not_taken_for_the_running_code():
    code = """
import pathlib, prices, time
time.sleep(0.05)
pathlib.Path(prices.__file__).write_text("NEW = 1")
prov.activity("serve").start().end()
"""
    write({"shop/main.py": START + code, "shop/prices.py": ""})
    commit("shop")
    run()
    [runtime] = runtimes(logged())
    assert (len(runtime.attributes[term.CODE]), runtime.text(term.COMMIT)) == (1, None)


def test_it_is_left_out_on_request_under_curator_run_and_in_a_capture(make_service, monkeypatch):
    def has_runtime(service):
        service.prov.activity("a").start().end()
        return "runtime" in "".join(service.messages())

    assert not has_runtime(make_service("off", runtime=False))
    on = make_service("on", runtime=True)
    with capture():
        assert not has_runtime(on)
    assert has_runtime(on)
    monkeypatch.setenv("CURATOR_WATCH", "1")
    assert not has_runtime(make_service("watched", runtime=True))


def test_redact_sees_it_and_it_is_stated_again_after_a_day(make_service, monkeypatch):
    def redact(name, value):
        return None if name == term.ENVIRONMENT or "key" in name else value

    service, clock = make_service(runtime=True, redact=redact), time.monotonic
    for hours, times in ((0, 1), (23, 1), (25, 2)):
        monkeypatch.setattr(time, "monotonic", lambda hours=hours: clock() + hours * 3600)
        service.prov.activity("a").start().end()
        assert service.path.read_text().count("runtime of app") == times
    [runtime] = runtimes(service.graph())
    assert term.PACKAGES in runtime.attributes
    assert term.ENVIRONMENT not in runtime.attributes


def test_prune_keeps_it_while_an_activity_names_it(make_service, cli, db):
    service = make_service(runtime=True)
    service.prov.activity("old").start().end()
    [runtime] = runtimes(service.graph())
    time.sleep(0.01)
    between = now()
    time.sleep(0.01)
    service.prov.activity("new").start().end()
    cli("ingest", "app.log")
    cli("prune", "--graph-before", between)
    cli("rebuild")
    assert (db.graph.find({term.LABEL: "old"}), db.graph.vertex(runtime.id)) == ([], runtime)
    cli("prune", "--graph-before", now())
    assert db.graph.vertex(runtime.id) is None
