"""Datasets as OpenLineage names them, for its events and for the logger's SQL integration."""
