from concurrent.futures import ThreadPoolExecutor

from curator import bind


def inputs_of(service, id):
    return {name for name in service.graph().ancestors(id).vertices if name.startswith("in-")}


def child(service, name, *more):
    with service.prov.activity(name, used=[f"in-{name}", *more]) as step:
        step.generated(f"out-{name}")
    return step


def test_the_three_rules(service):
    with service.prov.activity("parent", used="in-early") as parent:
        first = child(service, "a")
        parent.used("in-late")
        with service.prov.activity("middle", used="in-middle"):
            child(service, "b")
        unfinished = service.prov.activity("c", used="in-c").start()
        parent.generated("report")
    unfinished.end()
    assert inputs_of(service, "out-a") == {"in-early", "in-a"}
    assert inputs_of(service, "out-b") == {"in-early", "in-late", "in-middle", "in-b"}
    assert inputs_of(service, "report") == {"in-early", "in-late", "in-middle", "in-a", "in-b"}
    assert service.graph().vertex(first.id).attributes["curator:parent"] == [parent.id]


def test_siblings_that_take_their_parents_outputs_do_not_taint_each_other(service):
    with service.prov.activity("top") as top:
        with service.prov.activity("split", used="in-whole") as split:
            split.generated("part-a", "part-b")
            child(service, "a", "part-a")
            child(service, "b", "part-b")
            split.generated("merged")
            child(service, "c", "out-a")
        top.generated("report")
    assert inputs_of(service, "out-a") == {"in-whole", "in-a"}
    assert inputs_of(service, "out-c") == {"in-whole", "in-a", "in-c"}
    assert inputs_of(service, "merged") == {"in-whole", "in-a", "in-b"}
    assert inputs_of(service, "report") == {"in-whole", "in-a", "in-b", "in-c"}


def test_children_on_threads_all_get_the_parents_inputs(service):
    with service.prov.activity("parent", used="in-shared"), ThreadPoolExecutor(8) as pool:
        list(pool.map(bind(lambda n: child(service, str(n))), range(16)))
    for n in range(16):
        assert inputs_of(service, f"out-{n}") == {"in-shared", f"in-{n}"}


def test_an_explicit_parent(service):
    with (
        service.prov.activity("first", used="in-first") as first,
        service.prov.activity("second", used="in-second"),
    ):
        for name, parent in (("step", first), ("none", None), ("id", "remote")):
            with service.prov.activity(name, parent=parent, id=name):
                pass
    assert [inputs_of(service, id) for id in ("step", "none", "id")] == [{"in-first"}, set(), set()]
    assert service.graph().vertex("id").text("curator:parent") == "remote"


def test_the_graph_grows_in_proportion(service):
    with service.prov.activity("parent") as parent:
        for n in range(200):
            parent.used(f"in-extra-{n}")
            parent.generated(f"part-{n}")
            child(service, str(n), f"part-{n}")
    assert len(service.graph().edges) < 200 * 15


def test_an_output_does_not_descend_from_children_that_worked_on_later_ones(service):
    with service.prov.activity("top") as top:
        with service.prov.activity("loop") as loop:
            for name in "abc":
                child(service, name)
                loop.generated(f"item-{name}")
        top.generated("report")
    assert inputs_of(service, "item-a") == {"in-a"}
    assert inputs_of(service, "item-c") == inputs_of(service, "report") == {"in-a", "in-b", "in-c"}


def test_an_output_that_is_declared_first_descends_from_the_children_after_it(service):
    with service.prov.activity("parent") as parent:
        parent.generated("table")
        child(service, "a")
        child(service, "b")
    assert inputs_of(service, "table") == {"in-a", "in-b"}
    assert inputs_of(service, "out-b") == {"in-b"}
