import csv
import sqlite3

with open("exports/customers.csv", newline="") as file, sqlite3.connect("warehouse.db") as db:
    db.execute("create table if not exists customers (customer_id text, region text, credit real)")
    db.execute("delete from customers")
    db.executemany("insert into customers values (?, ?, ?)", list(csv.reader(file))[1:])
