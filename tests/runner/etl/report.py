import duckdb

totals = "select region, sum(try_cast(price as double)) as revenue from 'stage/enriched.csv'"
duckdb.sql(f"copy ({totals} group by region order by region) to 'report.csv'")
