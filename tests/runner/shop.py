"""The world around the pipeline in etl/, which knows nothing of Curator: its inputs, day by day."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from tests.support import CURATOR

_MONDAY = date(2026, 3, 2)


class Shop:
    def __init__(self, folder, seed=0, keeps_days=True):
        self.folder, self._seed, self._keeps_days = folder, seed, keeps_days
        self.markup, self.exports = "1.25", True

    def set_up(self):
        shutil.copytree(Path(__file__).parent / "etl", self.folder)
        for name in ("inbox", "stage", "exports"):
            (self.folder / name).mkdir()
        self.install_money("1.4.0", digits=2)
        who = "-c", "user.name=shop", "-c", "user.email=shop@example.com"
        for words in ("init", "-q"), ("add", "*.py", "Makefile"), (*who, "commit", "-qm", "Begin"):
            subprocess.run(["git", *words], cwd=self.folder, check=True)

    def install_money(self, version, digits):
        """Lay out a library as `pip install --target` does."""
        shutil.rmtree(site := self.folder / "libraries", ignore_errors=True)
        (about := site / f"money-{version}.dist-info").mkdir(parents=True)
        (site / "money.py").write_text(f"def rounded(x):\n    return round(x, {digits})\n")
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: money\nVersion: {version}\n")
        (about / "RECORD").write_text("money.py,,\n")

    def deliver(self, day):
        """Overwrite the inputs with this day's."""
        chance = random.Random(f"{self._seed} {day}")
        is_weekend = self._keeps_days and day % 7 >= 5
        count = round(chance.gauss(1000 + 3 * day, 25) * (0.8 if is_weekend else 1))
        lines = ["order_id,customer_id,currency,amount,coupon"]
        for number in range(count):
            coupon = f"K{chance.randrange(100)}" if chance.random() < 0.3 else ""
            customer, currency = chance.randrange(200), chance.choice(("EUR", "GBP", "USD"))
            amount = chance.uniform(5, 200)
            lines.append(f"{day + 10}{number:04},c{customer},{currency},{amount:.2f},{coupon}")
        self.write("inbox/orders.csv", "\n".join([*lines, ""]))
        rates = [
            {name: round(chance.gauss(1.1, 0.02), 4) for name in ("EUR", "GBP", "USD")}
            for _ in "ab"
        ]
        feed = {"status": "ok", "final": rates[0], "provisional": rates[1]}
        self.write("inbox/rates.json", json.dumps(feed))
        regions = "north", "south", "east", "west"
        customers = [(f"c{n}", regions[n % 4], chance.randrange(9999)) for n in range(200 + day)]
        self.in_crm("create table if not exists customers (customer_id, region, credit)")
        self.in_crm("delete from customers")
        self.in_crm("insert into customers values (?, ?, ?)", customers)

    def run(self, day):
        search = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        libraries = os.pathsep.join(filter(None, ["libraries", os.environ.get("PYTHONPATH")]))
        environment = os.environ | {"PATH": search, "PYTHONPATH": libraries, "MARKUP": self.markup}
        jobs = [("02:00", ["python", "export_customers.py"])] if self.exports else []
        for time, command in *jobs, ("03:00", ["make", "daily"]):
            clock = ["faketime", f"{_MONDAY + timedelta(day)} {time}"] if self._keeps_days else []
            words = *clock, *CURATOR, "run", "--log", "runs.log", "--", *command
            done = subprocess.run(words, cwd=self.folder, env=environment, capture_output=True)
            assert done.returncode == 0, done.stderr.decode()
            assert b"curator:" not in done.stderr, done.stderr.decode()

    def in_crm(self, statement, rows=((),)):
        with closing(sqlite3.connect(self.folder / "crm.db")) as crm, crm:
            crm.executemany(statement, rows) if "?" in statement else crm.execute(statement)

    def read(self, name):
        return (self.folder / name).read_text()

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def edit_orders(self, change):
        header, *rows = self.read("inbox/orders.csv").splitlines()
        self.write("inbox/orders.csv", "\n".join([header, *change(rows), ""]))
