daily: report

rates:
	python fetch_rates.py

orders:
	python extract.py

customers:
	python load.py

enriched: rates orders customers
	python enrich.py

report: enriched
	python report.py
