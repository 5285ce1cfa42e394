"""The Typer application: it registers the commands and turns their errors into messages."""

import gc
import io
import keyword
import os
import pkgutil
import re
import sys
from collections.abc import Iterable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from curator.cli.output.terminal import safe, say
from curator.model.errors import BadRequest, CuratorError


class _Commands(TyperGroup):
    """The command group, which reports an expected error as a message and exits with 1."""

    def invoke(self, ctx: Any) -> Any:
        try:
            result = super().invoke(ctx)
            # Flush now so that Typer handles a closed pipe. At exit it would be a traceback.
            sys.stdout.flush()
            return result
        except BrokenPipeError:
            raise
        except (CuratorError, OSError) as error:
            _report(error)
            raise typer.Exit(1) from None


class _Command(TyperCommand):
    """A command that reads the settings afresh, and reports a bad request as a usage error."""

    def invoke(self, ctx: Any) -> Any:
        # That module is slow to import, and `run` does not need it.
        if options := sys.modules.get("curator.cli.options"):
            options.settings.cache_clear()
        try:
            return super().invoke(ctx)
        except BadRequest as error:
            raise _as_usage(error, ctx) from None


def _as_usage(error: BadRequest, ctx: Any) -> typer.BadParameter:
    """Convert a bad request to a usage error, naming its parameters as the command line does."""

    def spelt(parameter: str) -> str:
        arguments = {"id": "ID", "where": "KEY=VALUE"}
        return arguments.get(parameter) or f"--{parameter.replace('_', '-')}"

    if error.parameter:
        return typer.BadParameter(safe(str(error)), ctx, param_hint=spelt(error.parameter))
    return typer.BadParameter(re.sub(r"`(\w+)`", lambda name: spelt(name[1]), str(error)), ctx)


def _report(error: CuratorError | OSError) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = ": ".join(map(str, filter(None, (error.filename, error.strerror)))) + "."
    try:
        sys.stdout.flush()
    except OSError as failure:
        message = f"Cannot write the output: {failure.strerror}."
        _discard(sys.stdout.fileno())
    say(f"Error: {message}", "red")


def _discard(descriptor: int) -> None:
    """Redirect a file descriptor to the null device."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata  # it is slow to import

        print(f"curator {metadata.version('curator-prov')}")
        raise typer.Exit


def _curator(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """What made this output, what did those steps log, and what else did they touch?

    Start with `curator demo`, or with `curator ingest` on your log files.
    """


# Each command with example arguments, in the order of the help page.
COMMANDS = {
    "demo": "--no-serve",
    "ingest": "/var/log/shop --timezone UTC",
    "serve": "--forward-port 24224",
    "import": "run.json",
    "run": "--db curator.db -- make daily",
    "map": "--since 24h",
    "history": "report.pdf --limit 10",
    "why": "report.pdf",
    "impact": "in/a.jpg --names | xargs make",
    "diff": "lisbon/report.pdf tucson/report.pdf",
    "check": "rules.toml --since 1d",
    "runs": "resize --status running",
    "producers": "--state silent",
    "verify": "--json",
    "logs": "report.pdf --upstream --level WARNING",
    "show": "report.pdf --at 2h",
    "find": "service=resizer status=failed",
    "ancestors": "report.pdf --depth 4",
    "descendants": "in/a.jpg",
    "connected": "report.pdf --limit 50",
    "paths": "report.pdf in/a.jpg",
    "export": "report.pdf > report.prov.json",
    "stats": "--json",
    "rejects": "--limit 20",
    "prune": "--before 30d --log access --dry-run",
    "archive": "--before 7d --to s3://logs/curator",
    "forget": "uploads/passport.jpg",
    "copy": "--to postgresql://curator@db.internal/provenance",
    "rebuild": "--graph valkey://cache.internal",
    "index": "--db postgresql://curator@db.internal/provenance",
}
_TRAVERSALS = "ancestors", "descendants", "connected", "paths"


def function_of(command: str) -> str:
    """Return the `module:function` that implements a command."""
    function = f"{command}_" if keyword.iskeyword(command) else command
    return f"curator.cli.commands.{'lineage' if command in _TRAVERSALS else function}:{function}"


def make_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        name="curator",
        cls=_Commands,
        no_args_is_help=True,
        add_completion=False,
        # Keep help and errors plain, because Rich would read users' text as markup.
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(epilog="Example: curator why report.pdf")(_curator)
    for name in names:
        example = COMMANDS[name]
        # In `run`, the options after the program's name belong to that program.
        settings = {"allow_interspersed_args": name != "run"}
        add = app.command(
            name,
            cls=_Command,
            epilog=f"Example: curator {name} {example}",
            context_settings=settings,
        )
        function = pkgutil.resolve_name(function_of(name))
        if "session" in function.__annotations__:
            from curator.cli.session import with_session  # imported late: only queries need it

            function = with_session(function)
        add(function)
    return app


def main() -> None:
    for descriptor, name in (1, "stdout"), (2, "stderr"):
        # If the stream is closed, the next file to be opened would take its descriptor.
        if getattr(sys, name) is None:
            _discard(descriptor)
            setattr(sys, name, open(descriptor, "w", closefd=False))  # noqa: SIM115
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Batches and graphs are many objects with no cycles, which the collector would keep rescanning.
    gc.set_threshold(200_000, 20, 100)
    # Only the command that is asked for is imported.
    asked = [name for name in sys.argv[1:2] if name in COMMANDS]
    try:
        make_app(asked or COMMANDS)(prog_name="curator")
    except OSError as error:  # printing the help page can fail
        _report(error)
        sys.exit(1)
    finally:
        gc.freeze()  # otherwise Python scans every imported object for cycles at exit
