import pytest

from curator import Entity
from curator.model.times import to_iso


@pytest.mark.slow
def test_impact_lists_the_final_outputs_of_an_input_a_run_and_an_agent(shop):
    shop.step("price", ["rates", "a"], "a.csv")
    between = to_iso(shop.time + 500_000)
    shop.wait(1)
    with shop.running("nightly") as nightly:
        shop.step("price", ["rates", "b"], "b.csv")
    shop.step("price", "c", "c.csv", service="other")
    shop.step("render", "a.csv", Entity.version("a.pdf", 1), service="press")
    shop.step("mail", "b.csv", error="no route")
    answer = shop.ask("impact", "rates")
    outputs = [(o["service"], o["vertex"]["id"], o["step"]["label"]) for o in answer["outputs"]]
    assert outputs == [("press", "a.pdf@1", "render"), ("shop", "b.csv", "price")]
    assert [(s["step"]["label"], s["status"]) for s in answer["stops"]] == [("mail", "failed")]
    assert shop.cli("impact", "rates", "--names").stdout == "a.pdf\nb.csv\n"
    assert shop.cli("impact", nightly.id).stdout == "b.csv\n"
    assert shop.cli("impact", "other").stdout == "c.csv\n"
    assert shop.cli("impact", "rates", "--since", between).stdout == "b.csv\n"
    assert shop.cli("impact", "shop", "--until", between).stdout == "a.pdf@1\n"
    assert "Nothing is known to have come" in shop.cli("impact", "c.csv").stderr


def run_item(shop, name, steps=("read", "scan", "write"), model=1, at=None, **odd):
    """The step `at` gets the options `odd`."""
    current = f"{name}.in"
    for step in steps:
        token = f"{abs(hash((name, step))):032x}"
        usual = {
            "says": [f"took {len(name) * 997:,} rows of {name} from /in/{name}.csv as {token}"],
            "attributes": {"request": token, "at": to_iso(shop.time), "file": name, "dpi": 300},
        }
        used = [current, *[Entity.version("model", model)] * (step == "scan")]
        current = f"{name}.out" if step == steps[-1] else f"{name}.{step}"
        shop.step(step, used, current, **usual | (odd if step == at else {}))


def differences(shop, bad):
    answer = shop.ask("diff", "good.out", f"{bad}.out")
    assert answer["first"] == next((d for d in answer["differences"] if not d["usual"]), None)
    return [(d["step"], d["kind"], d["summary"]) for d in answer["differences"] if not d["usual"]]


def test_ids_times_and_numbers_are_no_differences(shop):
    run_item(shop, "good")
    run_item(shop, "a-much-longer-name".replace("-", ""))
    assert shop.ask("diff", "good.out", "amuchlongername.out")["differences"] == []
    assert "They are alike in 3 steps" in shop.cli("diff", "good.out", "amuchlongername.out").stdout
    shop.cli("diff", "good.out", "good.out", status=2)


@pytest.mark.slow
def test_each_kind_of_difference(shop, monkeypatch):
    run_item(shop, "good")
    run_item(shop, "short", ("read", "write"))
    run_item(shop, "long", ("read", "fix", "scan", "write"), at="write", error="full")
    run_item(shop, "newer", model=2)
    run_item(shop, "slow", at="scan", takes=9)
    run_item(
        shop,
        "small",
        at="read",
        attributes={"dpi": 72, "file": "small", "at": to_iso(0), "request": "f" * 32},
    )
    run_item(shop, "noisy", at="scan", says="!gave up")
    monkeypatch.setitem(shop["shop"].prov._service.attributes, "curator:host", "spare")
    monkeypatch.setattr(shop["shop"].prov._service, "usual_lines", None)
    run_item(shop, "moved")
    assert differences(shop, "short") == [("scan", "missing", "ran only in the good one")]
    assert differences(shop, "long") == [
        ("fix", "added", "ran only in the bad one"),
        ("write", "status", "is failed (OSError: full), not ok"),
    ]
    assert differences(shop, "newer") == [("scan", "input", "used version 2 of model, not 1")]
    assert differences(shop, "slow") == [("scan", "duration", "took 9.0 s, not 1.0 s")]
    assert differences(shop, "small") == [("read", "attribute", "dpi is 72, not 300")]
    assert [said[:17] for _, _, said in differences(shop, "noisy")] == [
        "logged: gave up",
        "did not log: took",
    ]
    assert [kind for _, kind, _ in differences(shop, "moved")] == ["host"] * 3
    assert "They first part at fix, of 4 steps" in shop.cli("diff", "good.out", "long.out").stdout


def test_what_many_runs_have_does_not_hide_where_they_part(shop):
    for number in range(12):
        run_item(shop, f"item{number}", at="read", says=["!slow disk"][: number % 2])
    run_item(shop, "good", at="read", says=[])
    run_item(shop, "bad", model=2, at="read", says="!slow disk")
    assert differences(shop, "bad") == [("scan", "input", "used version 2 of model, not 1")]
    assert "As between any two runs:" in shop.cli("diff", "good.out", "bad.out").stdout


def test_two_versions_of_one_output(shop):
    for content in "12":
        shop.step("sum", "in", Entity.version("total", f"sha256:{content}"))
        shop.wait(10)
    answer = shop.ask("diff", "total", "total", "--good-at", to_iso(shop.time - 15_000_000))
    assert answer["first"]["summary"] == "made another version of total from the same inputs"


def test_a_long_value_shows_the_part_that_differs(shop):
    columns = ", ".join(f"column_{letter}" for letter in "abcdefghijklmnop")
    for name, join in (("good", "left"), ("bad", "inner")):
        sql = f"select {columns} from orders {join} join customers using (id) group by {columns}"
        shop.step("load", f"{name}.in", f"{name}.out", attributes={"sql": sql})
    [(_, _, said)] = differences(shop, "bad")
    assert "inner join" in said
    assert "left join" in said
    assert "column_c" not in said


def test_in_a_fan_in_every_step_that_differs_is_marked(shop):
    for name in ("good", "bad"):
        parts = [f"{name}.{region}" for region in ("north", "south", "west")]
        for part in parts:
            is_odd = name == "bad" and not part.endswith("west")
            region = part.partition(".")[2]
            shop.step("sum", region, part, says=["!no rates"] if is_odd else [])
        shop.step("merge", parts, f"{name}.out")
        shop.wait(3600)
    assert "stale" not in [each["kind"] for each in shop.ask("why", "bad.out")["findings"]]
    steps = shop.ask("diff", "good.out", "bad.out")["steps"]
    assert [pair["differs"] for pair in steps] == [True, True, False, False]


def test_they_differ_when_the_earlier_run_is_the_odd_one(shop):
    for day, rows in enumerate([1000, 1010, 990, 1005, 995, 1002, 400, 1003]):
        shop.step("load", made=Entity(f"orders-{day}", {"rows": rows}))
    assert "rows is 1003, not 400" in shop.ask("diff", "orders-6", "orders-7")["first"]["summary"]
