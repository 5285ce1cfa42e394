"""`check` and `verify`: did the items go their way, and can the graph be trusted?"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from curator.analysis.checks import reported
from curator.analysis.checks.reported import FindingState, as_violations
from curator.analysis.checks.rules import parse_rules
from curator.analysis.checks.shapes import Shapes, shapes
from curator.analysis.checks.standing import Standing, standing_of
from curator.analysis.checks.violations import Check, Violation, check
from curator.analysis.reply import Reply, Row
from curator.analysis.reply_fields import Internal
from curator.analysis.trust.verify import Verification, verify
from curator.model.errors import BadRequest, NotFound
from curator.queries.context import Context
from curator.queries.request import Between, Limit, Next, Paged, Request


class CheckRequest(Request[Check], Between):
    """Run the server's rules now, on the items first seen between two times."""

    limit: Limit = 0
    # The path and the text of a rules file, to run in place of the server's.
    rules: Internal[tuple[str, str] | None] = None

    def answer(self, context: Context) -> Check:
        rules, (since, until) = context.setup.rules, context.window()
        if self.rules:
            rules = parse_rules(Path(self.rules[0]), self.rules[1], context.setup.is_private)
        if not rules:
            raise NotFound("This server has no rules. Start it with --rules FILE.")
        return check(context.database, rules, since, until, self.limit)


@dataclass
class FindingsReply(Reply):
    cites = True
    columns = "opened", "state", "rule", "label", "summary", "id"

    findings: list[Violation]
    next: Next
    checks: Standing
    # How many findings all the pages hold.
    total: Internal[int]

    def to_rows(self) -> list[Row]:
        return [finding.to_row() for finding in self.findings]

    def remarks(self) -> list[str]:
        return [self.checks.headline, *self.checks.caveats]


class FindingsRequest(Request[FindingsReply], Paged):
    """List the violations that the server has found as records came, newest first."""

    state: Annotated[FindingState, Meta(description="By default, open and late.")] | None = None
    resolved: Annotated[bool, Meta(description="The same as `state=resolved`.")] = False

    def validate(self) -> None:
        if self.resolved and self.state not in (None, "resolved"):
            raise BadRequest("Give only one of `state` and `resolved`.", "state")

    def answer(self, context: Context) -> FindingsReply:
        holding = reported.all_reported(context.logs)
        if self.resolved or self.state == "resolved":
            every = reported.all_reported(context.logs, resolved=True)
        else:
            wanted = [self.state] if self.state else ["open", "late"]
            every = [each for each in holding if each.state in wanted]
        page, next = self.page(every, lambda each: each.position, tuple[int, str, str])
        standing = standing_of(context.logs, holding)
        return FindingsReply(as_violations(context.database, page), next, standing, len(every))


@dataclass
class DismissReply(Reply):
    cites = True

    findings: Annotated[list[Violation], Meta(description="Each has its new state.")]


class DismissRequest(Request[DismissReply]):
    """Dismiss findings, for everyone who uses the store. They no longer count as open or late."""

    id: Annotated[Sequence[str], Meta(min_length=1, description="A finding's `id`.")]
    undo: Annotated[bool, Meta(description="Take the dismissal back.")] = False

    def answer(self, context: Context) -> DismissReply:
        changed = reported.dismiss(context.logs, self.id, self.undo)
        return DismissReply(as_violations(context.database, changed))


class ShapesRequest(Request[Shapes], Between):
    """Group items by the shape of their lineage. With no `since`, it reads the whole graph."""

    # The id of an item whose shape must list all its items.
    like: Internal[str | None] = None

    def answer(self, context: Context) -> Shapes:
        return shapes(context.database, *context.window(), self.like)


class VerifyRequest(Request[Verification]):
    """List the lines that were lost, are in conflict, or were refused for their signature."""

    def answer(self, context: Context) -> Verification:
        return verify(context.database)
