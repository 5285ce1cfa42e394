import os
import tomllib

import money
import pandas as pd
import sqlalchemy

with open("settings.toml", "rb") as file:
    settings = tomllib.load(file)
warehouse = sqlalchemy.create_engine("sqlite:///warehouse.db")
customers = pd.read_sql("select customer_id, region from customers", warehouse)
orders = pd.read_parquet("stage/orders.parquet").merge(customers, on="customer_id")
orders = orders.merge(pd.read_csv("stage/rates.csv"), on="currency")
orders = orders[~(orders.amount < settings["smallest_order"])]
orders["price"] = (orders.amount * orders.rate * float(os.environ["MARKUP"])).map(money.rounded)
orders.to_csv("stage/enriched.tmp", index=False)
os.replace("stage/enriched.tmp", "stage/enriched.csv")
