"""Reads the times that logs write, with their zones."""
