import logging
from pathlib import Path

import pandas as pd

logging.basicConfig(level="INFO")

orders = pd.concat(pd.read_csv(path) for path in sorted(Path("inbox").glob("orders*.csv")))
orders.to_parquet("stage/orders.parquet")
logging.info("extracted the orders")
