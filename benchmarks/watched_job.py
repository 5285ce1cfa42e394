"""A job of about ten seconds, with `curator run` watching it and without."""

import os
import random
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.results import Result, median_micros

_ORDERS = 2_000_000
_STEPS = {
    "clean.py": """
import pandas
orders = pandas.read_csv("orders.csv").drop_duplicates("order_id")
orders.assign(price=orders.amount * 1.25).to_csv("clean.csv", index=False)
orders.to_parquet("orders.parquet")
""",
    "load.py": """
import csv, sqlite3
with sqlite3.connect("shop.db") as db, open("clean.csv") as file:
    db.execute("create table orders (id, customer, day, amount, coupon, price)")
    db.executemany("insert into orders values (?, ?, ?, ?, ?, ?)", csv.reader(file))
""",
    "report.py": """
import duckdb
duckdb.sql("copy (select day, sum(amount) from 'orders.parquet' group by 1) to 'report.csv'")
""",
    "Makefile": f"""
all:
\trm -f shop.db
\t{sys.executable} clean.py
\t{sys.executable} load.py
\t{sys.executable} report.py
\tcut -d, -f2,4 clean.csv | gzip -1 > customers.csv.gz
""",
}
_PEAK = """
import atexit, re
from curator.cli.app import main
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
main()
"""


def measure(folder: Path, _records: int) -> Iterator[Result]:
    (folder := folder / "watched").mkdir()
    for name, text in _STEPS.items():
        (folder / name).write_text(text)
    chance = random.Random(1)
    with (folder / "orders.csv").open("w") as orders:
        orders.write("order_id,customer,day,amount,coupon\n")
        for number in range(_ORDERS):
            customer, day, amount = chance.randrange(9999), number % 28 + 1, chance.uniform(1, 99)
            coupon = "" if number % 3 else f"K{number % 97}"
            orders.write(f"{number},c{customer},2026-02-{day:02},{amount:.2f},{coupon}\n")
    # An installed package has its bytecode.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    run = partial(subprocess.run, check=True, cwd=folder, env=environment, capture_output=True)
    words = "run", "--log=run.log", "--"
    jobs = [sys.executable, "-m", "curator", *words, "make"], ["make"]
    times = median_micros(*(partial(run, job) for job in jobs), repeats=1, rounds=7)
    if "report.csv" not in (folder / "run.log").read_text():
        raise RuntimeError("the job was not watched: is strace installed?")
    yield Result("A job under `curator run`, against alone", "s", *(t / 1e6 for t in times), 1.15)
    run(["sh", "-c", "for n in $(seq 14); do cat orders.csv; done > large.csv"])
    peaks = [
        int(run([sys.executable, "-c", _PEAK, *words, "cp", name, "copy.csv"]).stdout) / 1024
        for name in ("large.csv", "orders.csv")
    ]
    yield Result("Its memory with a file of 900 MB, against 65 MB", "MB", *peaks, at_most=1.1)
    for path in folder.glob("*.csv"):
        path.unlink()
