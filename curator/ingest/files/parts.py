"""What a file's reader hands to its parser, which may be in this process or on a server."""

from dataclasses import dataclass, field
from typing import Protocol

from curator.formats.logs.times.time_caveats import TimeCaveats
from curator.ingest.files.identity import FileState


@dataclass(slots=True)
class Start:
    """Which file is being read, and the receipt from which reading resumes."""

    # The path as it is shown. Standard input has none.
    path: str | None
    # When the file was last written. It dates the lines that tell no time.
    written: int
    # The key of the file's receipts. A pipe needs none, unless a server parses it.
    source: str | None = None
    is_pipe: bool = False
    # The greatest serial among those receipts, and the source and serial of the one that fits.
    last_serial: int = 0
    receipt: tuple[str, int] | None = None
    # Whether that receipt ends its chain, so that the file begins with all that was read of its
    # log.
    goes_on: bool = False
    # The sender's name, if the file is on another machine. Two machines may use one path.
    machine: str = ""
    # A server has not yet seen a line that would tell whether the file was edited.
    may_be_edited: bool = False


@dataclass(slots=True)
class Place:
    """How far a file has been read."""

    offset: int = 0
    # This is a hash of all the bytes before the offset.
    digest: str = ""
    file: FileState | None = None
    # This is a hash of the bytes before `mark_offset`, by which the receipt is found.
    mark: str = ""


@dataclass(slots=True)
class FilePart:
    """The lines that have been read since the last part. They commit together."""

    # The lines of each read. A run of lines in one layout is parsed faster as a block.
    blocks: list[list[str]] = field(default_factory=list)
    # An export's lines are its records, which are not in the file's order. These are the numbers
    # of the file's lines on which they begin, and then that of `last_lines`.
    line_numbers: list[int] = field(default_factory=list)
    # Whether the file has extended a stored last line that had no line break. None if there was
    # none.
    last_line_goes_on: bool | None = None
    place: Place = field(default_factory=Place)
    # How many bytes before the place are not in any of the lines.
    rest_size: int = 0
    written: int = 0
    # The file is being followed, so the next receipt may replace this one.
    is_passing: bool = False
    # Nothing more is expected for now, so what is unfinished is stored too.
    is_end: bool = False
    # Used at the end: the lines after the last line feed, and whether the file has been renamed.
    last_lines: list[str] = field(default_factory=list)
    has_moved: bool = False


class FileSink(Protocol):
    """Parses and commits the parts of one file."""

    def write(self, part: FilePart) -> None:
        """Take the next part.

        Raise DuplicateReceipt, now or later, if another reader has committed these lines.
        """

    def flush(self) -> TimeCaveats:
        """Wait for every commit. Return the new caveats about the lines' times."""

    @property
    def is_timed(self) -> bool:
        """Return whether any of the file's lines has had a time."""
