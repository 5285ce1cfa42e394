"""Totals of ranges of the log, by which counting it does not mean reading it."""
