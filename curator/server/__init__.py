"""`curator serve`: the HTTP API and the listeners."""
