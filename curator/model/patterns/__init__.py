"""Groups log lines into patterns, and tells which lines a pattern lists."""
