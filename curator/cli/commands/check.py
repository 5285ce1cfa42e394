"""`curator check`: whether items went the way that the rules expect."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from curator.analysis.checks.reported import FindingState
from curator.analysis.checks.rules import rules_text
from curator.analysis.checks.shapes import Shapes
from curator.analysis.checks.violations import MATCHING_ADVICE, Violation
from curator.analysis.descriptions import counted
from curator.analysis.trust.gaps import incompleteness
from curator.cli.options import Shown, Since, Until, settings, shown_limit
from curator.cli.output.answer_display import AnswerDisplay, say_more
from curator.cli.output.terminal import paint, say
from curator.cli.session import QuerySession
from curator.queries.questions.checks import (
    CheckRequest,
    DismissRequest,
    FindingsRequest,
    ShapesRequest,
)

_ITEMS_SHOWN = 5


def check(
    session: QuerySession,
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="RULES", help="A TOML file. By default the setting `rules`, or a server's own."
        ),
    ] = None,
    shapes: Annotated[
        bool, typer.Option("--shapes", help="With no rules: find the items that went a rare way.")
    ] = False,
    kept: Annotated[
        bool,
        typer.Option("--findings", help="List the rules of `curator serve`, and what they found."),
    ] = False,
    state: Annotated[
        FindingState | None,
        typer.Option(help="List only these findings. By default open and late."),
    ] = None,
    dismiss: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Dismiss a finding. Can be repeated.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="With --dismiss: take it back.")] = False,
    since: Since = None,
    until: Until = None,
    limit: Shown = None,
) -> None:
    """Check that items went the way that the rules expect. It exits with 1 if one did not.

    --since and --until keep to the items that were first seen between those times.
    """
    kept = kept or bool(state)
    if sum(map(bool, (path, shapes, kept, dismiss))) > 1:
        raise typer.BadParameter("Give only one of RULES, --shapes, --findings and --dismiss.")
    if (kept or dismiss) and (since or until):
        raise typer.BadParameter("--findings and --dismiss take no times.")
    if undo and not dismiss:
        raise typer.BadParameter("--undo needs --dismiss ID.")
    if dismiss:
        _dismiss(session, DismissRequest(id=dismiss, undo=undo))
        return
    limit = shown_limit(limit, session.as_json)
    if shapes:
        is_ok = _shapes(session, ShapesRequest(since=since, until=until), limit)
    elif kept:
        is_ok = _findings(session, FindingsRequest(state=state, page_size=limit or None))
    elif (path := path or settings().rules_path) or session.is_remote:
        rules = (str(path), rules_text(path)) if path else None
        is_ok = _check(session, CheckRequest(rules=rules, since=since, until=until, limit=limit))
    else:
        raise typer.BadParameter("Give a file of rules, or --shapes, which needs none.")
    raise typer.Exit(0 if is_ok else 1)


def _check(session: QuerySession, request: CheckRequest) -> bool:
    answer = session.ask(request)
    if session.as_json:
        session.print_cited(answer)
    else:
        total = sum(tally.violations for tally in answer.rules)
        _print_violations(session.display(answer), answer.violations, total)
    for tally in answer.rules:
        line = f"{tally.rule}: {tally}."
        if not (tally.items or tally.violations):
            say(f"{line} {MATCHING_ADVICE}", "yellow")
        elif not session.as_json:
            print(paint(line, "red" if tally.violations else "green"))
    return answer.ok


def _findings(session: QuerySession, request: FindingsRequest) -> bool:
    # On a screen the open findings come first, so that newer late ones cannot crowd them out.
    is_split = not (session.as_json or request.state)
    answer = session.ask(replace(request, state="open") if is_split else request)
    checks = answer.checks
    if session.as_json:
        printed = {"ok": not checks.open, "violations": answer.findings, "checks": checks}
        session.print_cited(printed)
    else:
        _print_violations(session.display(answer), answer.findings, answer.total)
        if is_split and checks.late:
            late = session.ask(replace(request, state="late"))
            print(paint("These did arrive, but late:", "bold"), end="\n\n")
            _print_violations(session.display(late), late.findings, late.total)
        for rule in checks.rules:
            print(paint(f"{rule.rule}: {rule}.", "red" if rule.open else None))
        print(checks.headline)
    for caveat in checks.caveats:
        say(caveat, "yellow")
    return not checks.open


def _dismiss(session: QuerySession, request: DismissRequest) -> None:
    answer = session.ask(request)
    if session.as_json:
        session.print_cited(answer)
    else:
        _print_violations(session.display(answer), answer.findings, len(answer.findings))


def _shapes(session: QuerySession, request: ShapesRequest, limit: int) -> bool:
    answer = session.ask(request)
    session.print_answer(answer, partial(_print_shapes, limit=limit))
    return answer.ok


def _print_violations(display: AnswerDisplay, shown: list[Violation], total: int) -> None:
    for each in shown:
        style = "red" if each.state in (None, "open") else "yellow"
        print(f"{display.vertex(each.item)}\n  {paint(f'{each.rule}: {each.summary}', style)}")
        if each.step:
            print(f"  at {display.vertex(each.step)}")
        for event in each.events:
            print(f"    {display.cited(event)}")
        for warning in incompleteness(each.gaps):
            print(f"  {paint(warning, 'yellow')}")
        if each.id:
            print(paint(f"  {each.state} finding {each.id}", "dim"))
        print()
    say_more(total - len(shown))


def _print_shapes(display: AnswerDisplay, answer: Shapes, limit: int) -> None:
    print(paint(answer.headline, "green" if answer.ok and answer.items else None))
    for shape in answer.shapes[: limit or None]:
        kind = paint("rare", "yellow") if shape.rare else paint("common", "dim")
        print(f"\n{kind}, {counted(shape.count, 'item')}: {paint(' → '.join(shape.steps))}")
        for text in (*shape.differences, *incompleteness(shape.gaps)):
            print(f"  {paint(text, 'yellow')}")
        for item in shape.items[:_ITEMS_SHOWN] if shape.rare else ():
            print(f"  {display.vertex(item)}")
        if len(shape.items) > _ITEMS_SHOWN:
            print(paint(f"  and {shape.count - _ITEMS_SHOWN:,} more, which --json lists", "dim"))
    say_more(limit and len(answer.shapes) - limit)
