"""Curator's explorer: lineage and its logs on one screen."""

from curator_viz.app import create_app
from curator_viz.graph.component import lineage_graph

__all__ = ["create_app", "lineage_graph"]
