"""A shop's nightly job. The variable DAY names the day, and FAULT makes it fail."""

import logging
import os

from pyspark.sql import SparkSession, functions

logging.basicConfig(level="INFO", format="%(asctime)s %(levelname)s %(name)s: %(message)s")
log, day = logging.getLogger("shop"), os.environ["DAY"]
spark = SparkSession.builder.appName("shop").enableHiveSupport().getOrCreate()

log.info("loading the orders")
orders = spark.read.csv("orders.csv", header=True, inferSchema=True)
if os.environ.get("FAULT"):
    log.warning("the vendor has changed its currency")
    orders = orders.withColumn("amount", functions.raise_error("unknown currency").cast("int"))
orders.write.mode("overwrite").saveAsTable("orders")
spark.read.json("regions.json").createOrReplaceTempView("regions")

spark.sql("CREATE TABLE IF NOT EXISTS revenue (name STRING, total LONG) USING parquet")
spark.sql(
    "INSERT OVERWRITE revenue "
    "SELECT name, sum(amount) FROM orders JOIN regions USING (region) GROUP BY name"
)
spark.table("revenue").write.mode("append").saveAsTable("ledger")

spark.sql(
    "CREATE TABLE IF NOT EXISTS daily (id INT, day STRING) USING parquet PARTITIONED BY (day)"
)
spark.sql(f"INSERT OVERWRITE daily PARTITION (day = '{day}') SELECT id FROM orders")
spark.table("orders").write.mode("overwrite").parquet(f"archive/day={day}")

# This reads a table by its path.
spark.read.parquet("spark-warehouse/revenue").write.mode("overwrite").csv("report")
