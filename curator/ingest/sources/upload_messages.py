"""What `curator ingest` and `curator import` exchange with a server that they send to."""

from dataclasses import dataclass, field

from curator.formats.logs.reading_rules import ReadingRules
from curator.formats.logs.times.time_caveats import TimeCaveats
from curator.ingest.files.parts import FilePart, Start
from curator.ingest.pipeline import Counts

POSITIONS_ROUTE = "/api/v1/positions"
UPLOAD_ROUTE = "/api/v1/upload"


@dataclass
class PositionsQuery:
    # For each source, the last serial that the sender knows.
    after: dict[str, int]
    path: str | None


@dataclass
class FileUpload:
    start: Start
    part: FilePart
    # The server tries the sender's rules before its own. Times with no zone are the sender's.
    rules: ReadingRules
    zone: str
    # The sender's settings redact, so a server that does not must refuse.
    redacts: bool


@dataclass
class DocumentUpload:
    origin: str
    data: bytes
    redacts: bool
    first_line: int = 1


@dataclass
class UploadReply:
    counts: Counts = field(default_factory=Counts)
    # Why the input was refused. Trying again will not help.
    failure: str | None = None
    notes: list[str] = field(default_factory=list)
    # Where a file's next part starts. It is None if another reader has committed these lines.
    start: Start | None = None
    is_timed: bool = False
    time_caveats: TimeCaveats = field(default_factory=TimeCaveats)
