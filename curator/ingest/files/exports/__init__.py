"""Exports: files that hold records in a container, such as a JSON array or a table."""
