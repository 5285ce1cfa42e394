import json
import logging
from pathlib import Path

logging.basicConfig(
    filename="etl.log", level="INFO", format="%(asctime)s %(levelname)s %(message)s"
)

feed = json.loads(Path("inbox/rates.json").read_text())
if feed["status"] != "ok":
    logging.info("the feed is not final, falling back to the provisional rates")
rates = feed["final" if feed["status"] == "ok" else "provisional"]
lines = [f"{currency},{rate:.4f}" for currency, rate in rates.items()]
Path("stage/rates.csv").write_text("\n".join(["currency,rate", *lines, ""]))
logging.info("fetched the rates")
