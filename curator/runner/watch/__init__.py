"""Finds out which programs a command ran, and what each read and wrote."""
