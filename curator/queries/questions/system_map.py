"""`map` and `history`: what does the system look like, and how has a part of it fared?"""

from dataclasses import replace
from typing import Annotated

from msgspec import Meta

from curator.analysis.history.answer import History, history
from curator.analysis.lineage.traversals import whole_tables
from curator.analysis.names import Choice
from curator.analysis.reply_fields import Internal
from curator.analysis.runs.steps import StepName
from curator.analysis.system_map.answer import SystemMap, system_map
from curator.model.errors import NotFound
from curator.queries.context import Context
from curator.queries.request import NAME, Between, Request

ENTRIES, MOST_ENTRIES = 60, 1000


class MapRequest(Request[SystemMap], Between):
    """Show the steps and datasets of a time range by name, and what is unusual at its end.

    With no `since`, the range is the week up to the latest run.
    """

    service: Annotated[str, Meta(description="Only this service's part.")] | None = None
    # Comparing runs is the slow part, so the explorer first draws the map without it.
    compare: Internal[bool] = True

    def answer(self, context: Context) -> SystemMap:
        whole = system_map(context.database, *context.window(), self.compare)
        return whole.of_service(self.service) if self.service else whole


class HistoryRequest(Request[History], Between):
    """List a step's runs or a dataset's versions, with their usual ranges and what changed."""

    id: Annotated[str, Meta(description=NAME)]
    limit: Annotated[int, Meta(ge=1, le=MOST_ENTRIES, description="Only the last.")] = ENTRIES

    def answer(self, context: Context) -> History:
        since, until = context.window()
        asked = context.resolve([self.id], at=None)
        # Every version of the name is in the answer, so none was chosen over the others.
        choices = map(_only_namesakes, context.choices)
        context.choices = [choice for choice in choices if choice.others or choice.is_by_part]
        if not (vertex := context.graph.vertex(whole_tables(context.graph, asked.ids)[0][0])):
            raise NotFound(f"Nothing is named {self.id!r}.")
        return history(context.database, vertex, since, until, self.limit)


def _only_namesakes(choice: Choice) -> Choice:
    """Keep one of each other thing that the name means, such as a step of another service."""
    others = {StepName.of(other)[:2]: other for other in reversed(choice.others)}
    others.pop(StepName.of(choice.taken)[:2], None)
    offered = {
        id: time for id, time in choice.offered.items() if id in (v.id for v in others.values())
    }
    return replace(choice, others=[*others.values()], more=0, uncounted=False, offered=offered)
