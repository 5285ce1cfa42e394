"""The start page: the map of the system."""
