"""The words for a map's nodes, on a terminal or a page."""

import re
from collections import Counter
from collections.abc import Collection

from curator.analysis.descriptions import Describer, counted, length_of_time
from curator.analysis.system_map.nodes import MapNode
from curator.analysis.titles import distinct_titles
from curator.formats.sizes import size_text
from curator.model.prov.vertices import Entity
from curator.model.times import SECOND

# The name of a series is shown from the folder before its `*`.
_end_of_series = re.compile(r"(?:[^/\\*]+[/\\])(?:[^/\\]*\*[^/\\]*[/\\][^/\\]*|\*[^/\\]*)$").search


def short_names(nodes: Collection[MapNode], words: Describer) -> dict[str, str]:
    """Return each node's name by its key. A dataset's has only the folders that say something."""
    titles = distinct_titles((Entity(n.name) for n in nodes if n.kind == "dataset"), words)
    counts = Counter(title for title, _ in titles.values())

    def name(node: MapNode) -> str:
        if node.kind == "step":
            return words.name(node.name)
        title, folders = titles[node.name]
        if counts[title] > 1:
            return folders + title
        series = _end_of_series(node.name[-300:])
        return series[0] if series else title

    return {node.key: name(node) for node in nodes}


def volume_text(node: MapNode) -> str:
    """Say how often a step ran and how long it last took, or how large a dataset is."""
    if node.runs is not None:
        runs = f"over {node.runs:,} runs" if node.more_runs else counted(node.runs, "run")
        parts = [runs, None if node.seconds is None else length_of_time(node.seconds * SECOND)]
    else:
        rows = None if node.rows is None else counted(node.rows, "row")
        parts = [rows, None if node.size is None else size_text(node.size)]
    return ", ".join(filter(None, parts))
