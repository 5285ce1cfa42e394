"""`diff`: where does a bad run first part from a good one?"""

from typing import Annotated

from msgspec import Meta

from curator.analysis.diff.answer import Diff, are_same, diff
from curator.analysis.diff.versions import NothingToCompare
from curator.queries.context import Context
from curator.queries.request import NAME, At, Request


class DiffRequest(Request[Diff], At):
    """Show where two lineages first part. With no `good`, it takes an earlier run's output."""

    bad: Annotated[str, Meta(description=NAME)]
    good: Annotated[str, Meta(description=NAME)] | None = None
    good_at: Annotated[str, Meta(description="`good` means the version current then.")] | None = (
        None
    )

    def answer(self, context: Context) -> Diff:
        good = None
        if self.good or self.good_at:
            good = context.resolve([self.good or self.bad], "good_at" if self.good_at else "at")
        bad = context.resolve([self.bad])
        if good and are_same(context.graph, good, bad):
            raise NothingToCompare(context.graph, bad)
        return diff(context.database, good, bad)
