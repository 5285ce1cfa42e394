"""Two weeks of an unmodified pipeline under `curator run`, and then a day with one silent fault."""

import json
import shutil
import subprocess

import pytest

from tests.runner.shop import Shop
from tests.support import CURATOR, needs

DAYS = 14


def halve_the_join(shop):
    shop.in_crm("update customers set customer_id = upper(customer_id) where rowid % 2")


def send_twice(shop):
    shop.write("inbox/orders (1).csv", shop.read("inbox/orders.csv"))


def repeat_yesterday(shop):
    shutil.copy(shop.folder.with_name("saved") / "inbox/orders.csv", shop.folder / "inbox")


def blank_the_amounts(rows):
    return [",".join([*row.split(",")[:3], "", row.split(",")[4]]) for row in rows]


# Each fault, with the step and the words that the first finding must have.
FAULTS = {
    "join": (halve_the_join, "enrich.py", "enriched.csv rows"),
    "code": (lambda s: s.edit("enrich.py", "* orders.rate", "/ orders.rate"), "enrich.py", "code"),
    "library": (lambda s: s.install_money("2.0.0", digits=0), "enrich.py", "money 2.0.0 1.4.0"),
    "config": (lambda s: s.edit("settings.toml", "1.0", "60.0"), "enrich.py", "settings.toml"),
    "variable": (lambda s: setattr(s, "markup", "12.5"), "enrich.py", "MARKUP"),
    "empty": (lambda s: s.edit_orders(lambda rows: []), "extract.py", "orders.csv"),
    "truncated": (lambda s: s.edit_orders(lambda rows: rows[:400]), "extract.py", "orders.csv 400"),
    "doubled": (lambda s: s.edit_orders(lambda rows: rows * 2), "extract.py", "orders.csv rows"),
    "twice": (send_twice, "extract.py", "orders"),
    "no job": (lambda s: setattr(s, "exports", False), "load.py", "same customers.csv"),
    "yesterday's": (repeat_yesterday, "extract.py", "same orders.csv"),
    "null": (lambda s: s.edit_orders(blank_the_amounts), "extract.py", "amount null"),
    "fallback": (lambda s: s.edit("inbox/rates.json", '"ok"', '"on"'), "fetch_rates.py", "falling"),
}


def why(shop):
    for words in ("ingest", "runs.log", "etl.log"), ("why", "report.csv", "--json"):
        done = subprocess.run([*CURATOR, *words], cwd=shop.folder, capture_output=True, check=True)
    return json.loads(done.stdout)


def first_findings(folder, seed=0, keeps_days=True):
    """Yield each fault's name and `why`'s answer. The days with no fault have numbers for names."""
    Shop(folder, seed, keeps_days).set_up()
    for day in range(DAYS):
        (shop := Shop(folder, seed, keeps_days)).deliver(day)
        shop.run(day)
        if day >= DAYS - 3:
            yield day, why(shop)
    shutil.copytree(folder, saved := folder.with_name("saved"))
    for name, (fault, _, _) in FAULTS.items():
        shutil.rmtree(folder)
        shutil.copytree(saved, folder)
        (shop := Shop(folder, seed, keeps_days)).deliver(DAYS)
        fault(shop)
        shop.run(DAYS)
        yield name, why(shop)


@pytest.mark.slow
@needs("strace", "make", "git", "faketime")
def test_why_names_each_silent_fault_first_and_other_days_are_clean(tmp_path):
    wrong = {}
    for name, answer in first_findings(tmp_path / "shop"):
        said = [(f["step"]["label"], f["summary"]) for f in answer["findings"] if not f["usual"]]
        if name not in FAULTS:
            is_right = answer["clean"] and answer["steps"] >= 7
        else:
            _, step, words = FAULTS[name]
            is_right = said and said[0][0] == step and all(w in said[0][1] for w in words.split())
        if not is_right:
            wrong[name] = said
    assert wrong == {}
