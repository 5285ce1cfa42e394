"""One command's use of the query service, whether the store is local or on a server."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, TypeVar

from curator.analysis.names import Choice
from curator.analysis.reply import Reply
from curator.cli.options import Db, GraphUrl, Json, settings
from curator.cli.output.answer_display import AnswerDisplay
from curator.cli.output.terminal import print_json, safe, say
from curator.model.id_vertices import kind_and_value
from curator.queries.public_json import to_json
from curator.queries.request import R, Request
from curator.queries.service import QueryService, open_service
from curator.settings import Settings, is_server_url

AnyRequest = TypeVar("AnyRequest", bound=Request[Any])


class QuerySession:
    def __init__(self, db: str | None, graph: str | None, as_json: bool) -> None:
        self._db, self._graph, self.as_json = db, graph, as_json
        self._is_open = False

    @cached_property
    def _settings(self) -> Settings:
        """Read the settings on first use, so that wrong usage is reported before a bad file."""
        return settings().with_store(self._db, self._graph)

    @property
    def is_remote(self) -> bool:
        return is_server_url(self._settings.db)

    @cached_property
    def service(self) -> QueryService:
        """Open the service on first use, so that wrong usage is reported before a missing store."""
        service, self._is_open = open_service(self._settings), True
        return service

    def prepared(self, request: AnyRequest) -> AnyRequest:
        """Return the request with its output mode set and its relative times and paths pinned."""
        return replace(request, for_display=not self.as_json).pinned(self._settings.zone)

    def ask(self, request: Request[R]) -> R:
        """Return the reply. Where a name had several meanings, say which one was taken."""
        return self.explained(self.service.ask(self.prepared(request)))

    def explained(self, reply: R) -> R:
        for choice in reply.choices:
            self._explain_choice(choice, self.display(reply))
        return reply

    def display(self, reply: Reply) -> AnswerDisplay:
        return AnswerDisplay(reply.namespaces, self._settings)

    def print_answer(self, answer: R, print_text: Callable[[AnswerDisplay, R], None]) -> None:
        """Print an answer as JSON if --json was given, and otherwise with `print_text`."""
        if self.as_json:
            self.print_cited(answer)
        else:
            print_text(self.display(answer), answer)

    def print_cited(self, *answers: object) -> None:
        """Print each answer as a line of JSON, with links to the explorer."""
        for answer in answers:
            print_json(to_json(answer, self._settings.explorer))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_open:
            self.service.close()

    def _explain_choice(self, choice: Choice, display: AnswerDisplay) -> None:
        name, id = choice.name, safe(choice.taken.id)
        if choice.is_by_part:
            say(f"{name} is taken as part of the id {id}", "dim")
        if choice.others:
            which = f"the one current at {choice.at}" if choice.at else "the latest"
            if any(kind_and_value(each.id) for each in (choice.taken, *choice.others)):
                which = "taken as"
            say(f"{name} is {which}: {id}", "dim")
            say(
                f"{choice.how_many} this name. "
                "Choose with --at TIME, or give more of the path or id:",
                "dim",
            )
        for other, time in choice.offered.items():
            say(f"  {display.time(time)}  {safe(other)}", "dim")


def with_session(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command --db, --graph and --json, and pass it their session as its first argument."""

    def run(*, db: Db = None, graph: GraphUrl = None, as_json: Json = False, **own: Any) -> None:
        with QuerySession(db, graph, as_json) as session:
            command(session, **own)

    # Typer reads the options from the signature and its annotations, and the help from `__doc__`.
    _session, *own = inspect.signature(command).parameters.values()
    *shared, _own = inspect.signature(run).parameters.values()
    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    run.__doc__ = command.__doc__
    return run
