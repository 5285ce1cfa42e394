"""Finds lines that follow one another. docs/consuming.md defines a match."""
