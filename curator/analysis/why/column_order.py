"""When a column is asked about, tells the findings that bear on it from those that do not."""

from collections import defaultdict

from curator.analysis.lineage.columns import overlaps
from curator.analysis.lineage.lineage import Lineage
from curator.analysis.why.scores import Weighed
from curator.analysis.why.suspect import Suspect


def mark_other_columns(found: list[Weighed], own: Lineage, whole: Lineage) -> None:
    """Mark each finding that is about another column, or about a step that feeds only others.

    `own` is the column's lineage, and `whole` is its table's. Another column or table may still
    decide the rows, by a join that nobody reports. So its finding stays unmarked if an unusual
    number, such as a count of rows, follows it in `own`.
    """
    followed = defaultdict(list)
    for node in own.reached:
        followed[node.id].append(node.own_column)

    def is_about_it(suspect: Suspect) -> bool:
        if not suspect.column:
            return suspect.place in followed
        table = suspect.related[0].id if suspect.related else suspect.place
        # A test may have been run on a newer version than the one that is in the lineage.
        columns = followed.get(table if table in whole.vertices else suspect.place, [])
        return any(each is None or overlaps(each.name, suspect.column) for each in columns)

    bearing = [each for each in found if any(map(is_about_it, each.suspects))]
    numbers = (each for each in bearing if each.finding.kind == "number" and not each.first.column)
    effects = {each.first.place for each in numbers if not each.finding.usual}
    for each in (each for each in found if each not in bearing):
        after = whole.before(whole.nodes[suspect.place] for suspect in each.suspects)
        each.finding.other_columns = effects.isdisjoint(node.id for node in after)
