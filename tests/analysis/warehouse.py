"""A daily pipeline of real files, logged with their statistics and nothing else."""

import csv
import random
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pyarrow
import pyarrow.parquet

from benchmarks.daily.world import World
from curator import Entity
from tests.support import ingest

REGIONS = ("north", "south", "east", "west")


def run_days(db, faults, seed=1, day=None):
    """`faults` has each day's, or "" for none. Return the id of each day's report."""
    world, reports = World(Path.cwd(), random.Random(seed), is_noisy=False), []
    with world.running():
        for number, fault in enumerate(faults):
            world.begin(number, fault)
            reports.append(Entity.file((day or _day)(world)).id)
    ingest(db, "etl.log")
    return reports


@contextmanager
def step(world, name, inputs, outputs):
    with world.prov.activity(name, used=[Entity.file(p, statistics=True) for p in inputs]) as run:
        yield
        run.generated([Entity.file(path, statistics=True) for path in outputs])


def write(path, rows, names=None):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, names or list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def read(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file, restval=""))


def _deliver(world):
    chance, fault = world.chance, world.fault
    orders = [
        {
            "order_id": world.day * 10_000 + number,
            "customer": chance.randrange(200),
            "region": chance.choice(REGIONS),
            "coupon": "" if chance.random() < 0.8 else "SAVE",
            "amount": f"{chance.uniform(10, 99):.2f}",
        }
        for number in range(world.volume())
    ]
    for order in orders:
        if fault == "other type":
            order["amount"] = f"${order['amount']}"
        elif fault == "column missing":
            del order["region"]
        elif fault == "null at the source":
            order["amount"] = ""
    path = Path("inbox/orders.csv")
    shutil.rmtree("inbox", ignore_errors=True)
    path.parent.mkdir()
    write(path, {"only a header": [], "doubled": orders * 2}.get(fault, orders), list(orders[0]))
    data = path.read_bytes()
    half = data.index(b"\n", len(data) // 2) + 1
    cuts = {"no bytes": 0, "cut": half + 8, "cut at a line": half, "cut in the last field": -4}
    path.write_bytes(data[: cuts.get(fault)])
    if fault == "copied":
        shutil.copy(path, "inbox/orders (1).csv")
    if fault != "old rates":
        write("rates.csv", [{"region": each, "rate": chance.random()} for each in REGIONS])
    customers = [{"customer": number, "tier": number % 3} for number in range(200)]
    write("customers.csv", [] if fault == "no customers" else customers, list(customers[0]))


def _day(world):
    _deliver(world)
    fault, inbox = world.fault, sorted(Path("inbox").iterdir())
    with step(world, "clean", inbox, ["clean.parquet"]):
        rows = [row for path in inbox for row in read(path)]
        is_lost = fault == "turns null"
        amounts = [None if is_lost else _number(row["amount"]) for row in rows]
        names = [name for name in ("order_id", "customer", "region") if rows and name in rows[0]]
        columns = {name: [row[name] for row in rows] for name in names}
        columns["amount"] = pyarrow.array(amounts, pyarrow.float64())
        pyarrow.parquet.write_table(pyarrow.table(columns), "clean.parquet")
    with step(world, "join", ["clean.parquet", "customers.csv", "rates.csv"], ["joined.csv"]):
        known = {row["customer"] for row in read("customers.csv")[:: 2 if fault == "join" else 1]}
        table = pyarrow.parquet.read_table("clean.parquet")
        joined = [row for row in table.to_pylist() if row["customer"] in known]
        write("joined.csv", joined, table.column_names)
    before = ["warehouse.db"] if world.day else []
    with step(world, "load", ["joined.csv", *before], ["warehouse.db"]):
        rows = [(row["order_id"], _number(row["amount"])) for row in read("joined.csv")]
        rows = {"half": rows[::2], "twice": rows * 2, "none": []}.get(fault, rows)
        with closing(sqlite3.connect("warehouse.db")) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS orders (id, amount)")
            database.execute("CREATE TABLE IF NOT EXISTS loads (day)")
            database.executemany("INSERT INTO orders VALUES (?, ?)", rows)
            database.execute("INSERT INTO loads VALUES (?)", [world.date])
    with step(world, "report", ["warehouse.db"], ["report.csv"]):
        with closing(sqlite3.connect("warehouse.db")) as database:
            [(total,)] = database.execute("SELECT total(amount) FROM orders")
        write("report.csv", [{"day": world.date, "total": round(total)}])
    return "report.csv"


def _number(text):
    return float(text) if text.replace(".", "").isdigit() else None
