"""The sources of events, and the one pipeline that they all feed."""
