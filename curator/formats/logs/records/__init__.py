"""Reads a line that has named fields, as JSON loggers, logfmt and exports write it."""
