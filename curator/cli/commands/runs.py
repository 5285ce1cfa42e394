"""`curator runs`: activities, most recently seen first."""

from dataclasses import replace
from typing import Annotated

import typer

from curator.analysis.descriptions import first_line, length_of_time
from curator.analysis.runs.activities import Run, Status
from curator.cli.names import given_name
from curator.cli.options import Service, Shown, Since, Until, shown_limit
from curator.cli.output.display import STATUS_STYLES, Display
from curator.cli.output.terminal import paint, print_listing, say
from curator.cli.session import QuerySession
from curator.model.times import SECOND
from curator.queries.questions.runs import RunsRequest

_HEADINGS = "STARTED NAME STATUS TOOK SERVICE HOST PARENT PROGRESS LINES ID"


def runs(
    session: QuerySession,
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Only those of this name.")
    ] = None,
    service: Service = None,
    host: Annotated[str | None, typer.Option(metavar="NAME", help="Only this host's.")] = None,
    partial: Annotated[
        bool,
        typer.Option("--partial", help="Match any part of a name, service or host, in any case."),
    ] = False,
    status: Annotated[
        Status | None,
        typer.Option(help="dead is presumed dead. unfinished is any that has not ended."),
    ] = None,
    since: Since = None,
    until: Until = None,
    under: Annotated[
        str | None, typer.Option(metavar="ID", help="This activity, and those nested in it.")
    ] = None,
    limit: Shown = None,
) -> None:
    """List activities, the one last seen first. `curator logs ID` shows what one has logged."""
    request = RunsRequest(
        name=name,
        service=service,
        host=host,
        partial=partial,
        status=status,
        since=since,
        until=until,
        under=given_name(under) if under else None,
        as_timeline=not session.as_json,
        page_size=shown_limit(limit, session.as_json) or None,
    )
    reply = session.ask(request)
    if session.as_json:
        session.print_cited(*reply.runs)
    else:
        # A program gets just what it asked for, but a person may have typed only part of a name.
        if not (reply.runs or partial) and (name or service or host):
            reply = session.service.ask(session.prepared(replace(request, partial=True)))
            if reply.runs:
                say("No activity matches exactly. These match in part, as with --partial.", "dim")
        display = session.display(reply)
        rows = [_run_row(run, display) for run in reply.runs]
        print_listing(_HEADINGS.split(), rows, bool(reply.next), "No activity matches.")


def _run_row(run: Run, display: Display) -> tuple[str, ...]:
    return (
        paint("-" if run.is_undated else display.time(run.started)[:19], "dim"),
        paint(first_line(display.name(run.name), 100), "cyan"),
        paint(run.status or "", STATUS_STYLES.get(run.status or "")),
        "" if run.seconds is None else length_of_time(run.seconds * SECOND),
        paint(run.service or "", "magenta"),
        paint(run.host or ""),
        paint(first_line(run.parent.label, 40) if run.parent else ""),
        paint(first_line(str(run.progress or ""), 60)),
        paint(run.logged, "yellow" if "(" in run.logged else None),
        paint(display.short_id(run.id), "dim"),
    )
