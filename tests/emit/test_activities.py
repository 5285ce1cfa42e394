import asyncio
import contextvars
import inspect
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from curator import Entity, WasDerivedFrom, bind, current_activity
from tests.support import graph_of, run_python


def named(service, label):
    return service.graph().find({"prov:label": label})


def test_a_line_on_entry_for_each_call_and_on_exit(service):
    with service.prov.activity("resize", used=[Entity("a")], attributes={"size": 256}) as step:
        assert (len(service.lines()), current_activity()) == (1, step)
        step.used("b", ["c"])
        step.generated(Entity("out"), derived_from="a")
    assert (len(service.lines()), current_activity()) == (4, None)
    graph = service.graph()
    assert set(graph.ancestors("out").vertices) == {*"abc", "out", step.id, "curator:service/app"}
    assert graph.edge(WasDerivedFrom("out", "a").id)
    activity = graph.vertex(step.id)
    assert (activity.label, activity.status, activity.attributes["size"]) == ("resize", "ok", [256])
    assert activity.text("prov:startTime") <= activity.text("prov:endTime")


@pytest.mark.parametrize(
    ("error", "status", "text"),
    [
        (ValueError("no\nway"), "failed", "no\nway"),
        (KeyboardInterrupt(), "failed", ""),
        (SystemExit(2), "failed", "2"),
        (SystemExit(0), "ok", None),
    ],
)
def test_an_exception_passes_through_and_gives_the_status(service, error, status, text):
    with pytest.raises(type(error)), service.prov.activity("a", id="a"):
        raise error
    activity = service.graph().vertex("a")
    assert (activity.status, activity.text("curator:exception_text")) == (status, text)
    assert activity.text("curator:exception_type") == (
        None if text is None else type(error).__name__
    )


def test_each_call_and_each_attempt_is_a_new_activity(service):
    @service.prov.activity("factorial")
    def factorial(n):
        """Recursive."""
        return n * factorial(n - 1) if n else 1

    assert (factorial(3), factorial.__doc__) == (6, "Recursive.")
    step = service.prov.activity("retried")
    for _ in range(2):
        with step:
            pass
    assert [len(named(service, label)) for label in ("factorial", "retried")] == [4, 2]
    with pytest.raises(TypeError, match="needs a name"):
        service.prov.activity(factorial)


def test_concurrent_tasks_never_mix(service):
    @service.prov.activity("task")
    async def task(n):
        current_activity().used(f"in{n}")
        await asyncio.sleep(0.001 * (n % 3))
        async with service.prov.activity("inner") as step:
            await asyncio.sleep(0)
            step.generated(f"out{n}")

    async def main():
        await asyncio.gather(*map(task, range(20)))

    assert inspect.iscoroutinefunction(task)
    asyncio.run(main())
    graph = service.graph()
    for n in range(20):
        assert {id for id in graph.ancestors(f"out{n}").vertices if id.startswith("in")} == {
            f"in{n}"
        }


def test_a_generators_activity_spans_it_and_does_not_leak(service):
    @service.prov.activity("rows")
    def rows():
        try:
            sent = yield current_activity().name
            yield sent
        except KeyError:
            return "caught"

    generator = rows()
    assert (next(generator), current_activity(), generator.send(5)) == ("rows", None, 5)
    assert named(service, "rows")[0].status is None
    with pytest.raises(StopIteration, match="caught"):
        generator.throw(KeyError())
    abandoned = rows()
    next(abandoned)
    abandoned.close()
    assert [vertex.status for vertex in named(service, "rows")] == ["ok", "ok"]


def test_an_async_generator(service):
    @service.prov.activity("stream")
    async def stream():
        yield current_activity().name
        raise KeyError

    async def main():
        async for name in stream():
            assert (name, current_activity()) == ("stream", None)

    with pytest.raises(KeyError):
        asyncio.run(main())
    assert named(service, "stream")[0].status == "failed"


@pytest.mark.parametrize("where", ["thread", "copied context"])
def test_a_step_can_end_in_another_context(service, where):
    with service.prov.activity("outer") as outer:
        step = service.prov.activity("a", id="a").start()
        if where == "thread":
            with ThreadPoolExecutor() as pool:
                pool.submit(step.end, OSError()).result()
        else:
            contextvars.copy_context().run(step.end, OSError())
        step.end()
        assert current_activity() is outer
    assert (current_activity(), service.graph().vertex("a").status) == (None, "failed")


def test_steps_can_end_out_of_order(service):
    first, second = (service.prov.activity(name).start() for name in "ab")
    first.end()
    assert current_activity() is second
    second.end()
    assert current_activity() is None


def test_bind_carries_the_activity_into_a_pool_and_leaves_nothing_there(service):
    async def later():
        return current_activity()

    with ThreadPoolExecutor(1) as pool, service.prov.activity("a") as step:
        assert pool.submit(bind(current_activity)).result() is step
        assert pool.submit(current_activity).result() is None
        bound = bind(later)
    assert asyncio.run(bound()) is step


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_bind_carries_the_activity_into_a_process(method):
    Path("job.py").write_text("""
import logging, multiprocessing, sys
from concurrent.futures import ProcessPoolExecutor
from curator import *
logging.basicConfig(filename="app.log")
prov = ProvenanceLogger(logging.getLogger("app"))

def work(n):
    with prov.activity("child", used=f"in{n}") as step:
        step.generated(f"out{n}")

def main(method):
    pool = ProcessPoolExecutor(2, multiprocessing.get_context(method))
    with pool, prov.activity("parent", used="in") as parent:
        list(pool.map(bind(work), range(2)))
        parent.generated("report")
""")
    assert (
        run_python(f"import job; job.main({method!r})", "-Wignore::DeprecationWarning").stderr == ""
    )
    graph = graph_of(Path("app.log").read_text().splitlines())
    inputs = {"in", "in0", "in1"}
    assert inputs & set(graph.ancestors("out0").vertices) == {"in", "in0"}
    assert inputs <= set(graph.ancestors("report").vertices)
