"""PROV documents, conversions to other libraries' graphs, and the layouts of log lines."""

from curator.formats.convert import to_networkx, to_prov

__all__ = ["to_networkx", "to_prov"]
