"""Where `ingest` and `import` put what they read: a store that is open here, or a server."""

from abc import abstractmethod
from contextlib import AbstractContextManager
from datetime import tzinfo
from functools import cached_property
from io import BufferedIOBase

from curator.formats.logs.reading_rules import NO_RULES, ReadingRules
from curator.ingest.files.known_receipts import KnownPositions, KnownReceipts, known_positions
from curator.ingest.files.parser import FileParser
from curator.ingest.files.parts import FileSink, Start
from curator.ingest.ids.rule_ages import last_unread
from curator.ingest.ids.suggestions import IdSurvey
from curator.ingest.named_logs import NamedLogs
from curator.ingest.pipeline import Counts, Pipeline
from curator.ingest.worker import Worker
from curator.model.signatures import Keys
from curator.store import Database


class Destination(AbstractContextManager["Destination"]):
    # What has been committed so far.
    counts: Counts
    rules: ReadingRules
    # The ids that the files' first lines hold.
    survey: IdSurvey

    @cached_property
    def receipts(self) -> KnownReceipts:
        return KnownReceipts(self.known_positions)

    @abstractmethod
    def known_positions(self, after: dict[str, int], path: str | None) -> KnownPositions:
        """Return each source's receipts after the serial given, for the file at this path."""

    @abstractmethod
    def open_file(self, start: Start) -> FileSink: ...

    @abstractmethod
    def import_file(self, file: BufferedIOBase, origin: str, first_line: int = 1) -> list[str]:
        """Import a document, or a file of events or requests. Return notes for the user.

        If the file is a piece of a larger one, `first_line` is the number of its first line.
        """

    def has_lines_older_than_rules(self) -> bool:
        """Return whether it is known to hold lines that the `[[links]]` rules have not read."""
        return False


class StoreDestination(Destination):
    def __init__(
        self,
        database: Database,
        rules: ReadingRules = NO_RULES,
        zone: tzinfo | None = None,
        keys: Keys | None = None,
        logs: NamedLogs | None = None,
        worker: Worker | None = None,
    ) -> None:
        self.survey, self.rules, self._zone = IdSurvey(rules.links), rules, zone
        self._pipeline = Pipeline(
            database, keys, logs, lambda batch: self.survey.add(batch.events), worker
        )
        self.counts = self._pipeline.counts

    def known_positions(self, after: dict[str, int], path: str | None) -> KnownPositions:
        return known_positions(self._pipeline.database.logs, self._pipeline.redactor, after, path)

    def open_file(self, start: Start) -> FileSink:
        return FileParser(self._pipeline, start, self.rules, self._zone)

    def import_file(self, file: BufferedIOBase, origin: str, first_line: int = 1) -> list[str]:
        # The readers of documents are slow to import, and most logs need none.
        from curator.ingest.sources.documents import import_file

        return import_file(self._pipeline, file, origin, first_line)

    def has_lines_older_than_rules(self) -> bool:
        return bool(
            self.rules.links and last_unread(self._pipeline.database.logs, self.rules.links)
        )

    def __exit__(self, *_: object) -> None:
        self._pipeline.close()
