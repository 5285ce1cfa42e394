"""Another team's job, which runs before the pipeline."""

import csv
import sqlite3

with sqlite3.connect("crm.db") as crm, open("exports/customers.csv", "w", newline="") as out:
    rows = crm.execute("select customer_id, region, credit from customers")
    csv.writer(out).writerows([["customer_id", "region", "credit"], *rows])
