"""Runs any program as a step, for `curator run`."""
