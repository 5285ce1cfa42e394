"""`why`: what was unusual upstream of something, or in an incident?"""

from typing import Annotated

from msgspec import Meta

from curator.analysis.reply_fields import Internal
from curator.analysis.why.answer import EARLIER_RUNS, Why, why, why_in_window
from curator.model.errors import BadRequest
from curator.queries.context import Context
from curator.queries.request import At, Between, History, Limit, Names, Request


class WhyRequest(Request[Why], At, Between):
    """List what was unusual upstream of something, or in an incident, likeliest cause first.

    With no `id`, `since` begins an incident.
    """

    id: Names | None = None
    service: Annotated[str, Meta(description="Of an incident, only this service's.")] | None = None
    limit: Limit = 0
    history: History = EARLIER_RUNS
    # So many of the first findings get a plot, if they are about a number.
    plots: Internal[int] = 0

    def validate(self) -> None:
        is_incident = self.id is None and self.since and not self.at
        is_output = self.id is not None and not (self.since or self.until or self.service)
        if not (is_incident or is_output):
            raise BadRequest(
                "Give an `id`, with `at` if need be. Or, for an incident, give `since` and no `id`."
            )

    def answer(self, context: Context) -> Why:
        if self.id is not None:
            return why(
                context.database, context.resolve(self.id), self.limit, self.history, self.plots
            )
        since, until = context.window()
        return why_in_window(
            context.database, since or 0, until, self.service, self.limit, self.plots
        )
