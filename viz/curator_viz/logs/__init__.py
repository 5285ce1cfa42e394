"""The log list: its routes, and its components."""
