"""`curator run`: runs a program as a step."""

import os
import signal
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from curator.cli.output.terminal import say
from curator.cli.platform import require_unix
from curator.model.errors import CuratorError
from curator.tokens import read_secret

_FILES = "A file, or a folder of them. Can be repeated."


def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND")],
    used: Annotated[list[Path] | None, typer.Option(metavar="IN", help=_FILES)] = None,
    generated: Annotated[list[Path] | None, typer.Option(metavar="OUT", help=_FILES)] = None,
    watch: Annotated[
        bool | None,
        typer.Option(
            "--watch/--no-watch",
            help="Find out which programs run, and what they read and write. "
            "This is the default unless --used or --generated is given.",
            show_default=False,
        ),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The step's name. By default the program's or script's."),
    ] = None,
    service: Annotated[str, typer.Option(metavar="TEXT", envvar="CURATOR_SERVICE")] = "shell",
    log: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", envvar="CURATOR_LOG", help="Add the lines here, and not to stderr."
        ),
    ] = None,
    db: Annotated[
        str | None, typer.Option(metavar="URL", help="Also put the lines in this store at the end.")
    ] = None,
    graph: Annotated[
        str | None, typer.Option(metavar="URL", help="With --db, the graph's store.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write the lines as JSON.")] = False,
) -> None:
    """Run a command, and record its steps and their files. Its output and status pass through."""
    require_unix("run")
    # These need modules that only Unix has.
    from curator.runner.command import run as run_command
    from curator.runner.log import RunLog
    from curator.runner.named_files import NamedFiles
    from curator.runner.watch.python_programs import is_watched_already

    # A process can have only one tracer, and the outer one sees this command too.
    watches = (not (used or generated) if watch is None else watch) and not is_watched_already()
    with ExitStack() as opened:
        stderr = opened.enter_context(open(sys.stderr.fileno(), "wb", buffering=0, closefd=False))
        file = _open_log(log, opened) if log else None
        # No shipper reads a terminal, so the lines go to the store instead.
        is_interactive = watches and stderr.isatty() and not file
        logs: list[BinaryIO] = [file] if file else [] if is_interactive else [stderr]
        if (db or is_interactive) and not file:
            logs.append(_open_log(None, opened) or stderr)
        status, log_files = run_command(
            command,
            name,
            NamedFiles(used or (), generated or ()),
            RunLog(service, logs, None if stderr in logs else stderr, as_json),
            _signing_key(),
            watches,
        )
        if (db or is_interactive) and logs[-1] is not stderr:
            _store([str(logs[-1].name), *log_files], db, graph)
    if status < 0:
        # Die of the same signal, because a shell loop stops at Ctrl-C only if its program does.
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    raise typer.Exit(status if status >= 0 else 128 - status)


def _open_log(path: Path | None, opened: ExitStack) -> BinaryIO | None:
    """Open the log, or a temporary file. A failure only warns, so that the command still runs."""
    try:
        if path:
            return opened.enter_context(path.open("ab", buffering=0))
        return opened.enter_context(tempfile.NamedTemporaryFile(buffering=0))  # type: ignore[return-value]
    except OSError as error:
        say(f"Warning: cannot write {path or 'a temporary file'}: {error.strerror}.", "yellow")
        return None


def _signing_key() -> str | None:
    try:
        return read_secret("CURATOR_KEY")
    except (CuratorError, OSError) as error:
        say(f"Warning: the lines are not signed. {error}", "yellow")
        return None


def _store(logs: list[str], db: str | None, graph: str | None) -> None:
    """Ingest the log files. A failure only warns, so that the program's exit status is kept."""
    try:
        # These are slow to import, and the command should not wait for that.
        from curator.cli.destination import open_destination
        from curator.ingest.files.inputs import find_inputs, ingest

        with open_destination(db, graph) as destination:
            failures = ingest(destination, find_inputs(logs)).failures
    except Exception as error:
        failures = [str(error)]
    for failure in failures:
        say(f"Warning: the lines were not stored. {failure}", "yellow")
