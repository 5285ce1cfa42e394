"""The map of a system: its steps and datasets by name, and what is unusual in them now."""
