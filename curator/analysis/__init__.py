"""The questions that people ask of the graph and the logs together."""
