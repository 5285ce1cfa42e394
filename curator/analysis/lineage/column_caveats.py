"""Says where a column's lineage is wider than was asked for, and where it may be too narrow."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from curator.analysis.descriptions import short_label
from curator.analysis.lineage.columns import Column, overlaps
from curator.analysis.lineage.lineage import Lineage
from curator.analysis.lineage.links import Links, Node

_NAMED = 4


class _Crossing(NamedTuple):
    """A step that a column led to, with one of its inputs and one of its outputs."""

    column: Column
    step: str
    input: str
    output: str


def column_caveats(lineage: Lineage) -> list[str]:
    columns, cache, upstream = lineage.links.columns, lineage.links.cache, lineage.upstream
    beyond = columns.feeding if upstream else columns.fed_by
    widened, unsourced, guessed, silent, left_out = (set[str]() for _ in range(5))
    for column, step, input, output in _crossings(lineage):
        far = input if upstream else output
        # A bound has cut this way off, which the answer says for itself.
        if far not in lineage.vertices and beyond(column, far):
            continue
        table = short_label(cache.vertex(output))
        if not columns.covers(output, input):
            widened.add(cache.vertex(step).label)
        elif upstream and not columns.sources(column):
            unsourced.add(f"{table}#{column.name}")
        else:
            for name in () if upstream else columns.unsourced(output):
                (guessed if overlaps(name, column.name) else unsourced).add(f"{table}#{name}")
            if not columns.stated(output).has_indirect:
                silent.add(cache.vertex(step).label)
                if far not in lineage.vertices:
                    left_out.add(short_label(cache.vertex(far)))
    lost = f" That leaves out {_listed(left_out)}." if left_out else ""
    effect = "so whole inputs are followed" if upstream else "so this may touch more than is shown"
    sentences = [
        (widened, f"Whole tables are followed past {_listed(widened)}: column lineage is missing."),
        (unsourced, f"No source is known for {_listed(unsourced)}, {effect}."),
        (guessed, f"Only the column's name leads to {_listed(guessed)}."),
        (
            silent,
            f"Joins, filters and grouping are not reported by {_listed(silent)}, so they are not "
            f"followed.{lost} For missing or extra rows, ask about the whole table.",
        ),
    ]
    return [sentence for names, sentence in sentences if names]


def _crossings(lineage: Lineage) -> Iterator[_Crossing]:
    """Yield every way through a step that a column came to, even those that it did not take."""
    links, upstream = lineage.links, lineage.upstream
    to_step, to_table = ("wasGeneratedBy", "used") if upstream else ("used", "wasGeneratedBy")
    steps: dict[Node, Column] = {}
    for node in lineage.reached:
        if column := node.column:
            own = _ends(links, node, to_step, upstream) if node.own_column else [node]
            steps |= {step._replace(column=column): column for step in own}
    for step, column in steps.items():
        for far in _ends(links, step, to_table, upstream):
            ends = (far.id, column.table) if upstream else (column.table, far.id)
            if step in lineage.reached or not upstream:
                yield _Crossing(column, step.id, *ends)


def _ends(links: Links, node: Node, relation: str, upstream: bool) -> list[Node]:
    """Return where a relation leads from the node, whatever the column."""
    onward = links.onward(node._replace(column=None), upstream)
    return [link.far for link in onward if link.edge and link.edge.relation == relation]


def _listed(names: Collection[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(sorted(names)[:_NAMED]) + more
