"""Carries lineage over any message bus. The other integrations build on this."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, overload

from curator.emit.logger import ProvenanceLogger
from curator.emit.steps.context import current_activity
from curator.emit.steps.step import Step
from curator.model.prov.relations import WasAttributedTo
from curator.model.prov.vertices import Entity
from curator.model.prov.vocabulary import LABEL

__all__ = ["Interceptor"]

HEADER = "prov-message"
# A Java service that uses JMS sends the second name, because JMS allows no hyphen in one.
_HEADER_NAMES = (HEADER, "prov_message")

# Headers are a mapping, or pairs as in Kafka and ASGI. Names and values are text or bytes.
Headers = Mapping[Any, Any] | Iterable[tuple[Any, Any]]

# Anyone may send the header, so it can name a message and nothing else.
_is_uuid = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}").fullmatch


class Interceptor:
    """Logs each message as an entity. Of its headers, only those in `headers` are recorded."""

    def __init__(self, prov: ProvenanceLogger, *, headers: Collection[str] = ()) -> None:
        self._prov = prov
        self._listed = {name.lower() for name in ([headers] if type(headers) is str else headers)}

    @overload
    def sending(self, name: str, headers: Mapping[Any, Any] | None = None) -> dict[Any, Any]: ...

    @overload
    def sending(self, name: str, headers: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]: ...

    def sending(self, name: str, headers: Headers | None = None) -> Headers:
        """Log a message on its way out, and return its headers with its id among them."""
        others = [pair for pair in _pairs(headers) if not _is_id_header(pair[0])]
        id = self._send(name, others)
        if headers is None or isinstance(headers, Mapping):
            return dict(others) | {HEADER: id}
        return [*others, (HEADER, id.encode())]

    def handling(
        self,
        name: str,
        headers: Headers | None = None,
        *,
        attributes: Mapping[str, object] | None = None,
    ) -> Step:
        """Return the activity that handles a message, to run with `with`."""
        message = self._receive(headers) or self._describe(name, headers)
        return self._handle(name, message, attributes)

    def _send(
        self,
        name: str,
        headers: Headers | None,
        attributes: Mapping[str, object] | None = None,
        id: str | None = None,
    ) -> str:
        """Log a message as an output of the current activity or else the service. Return its id."""
        message = self._describe(name, headers, attributes, id)
        if step := current_activity():
            step._send(message)
        else:
            agent = self._prov._service.agent
            self._prov.log(message, agent, WasAttributedTo(message, agent))
        return message.id

    def _receive(self, headers: Headers | None) -> Entity | None:
        """Return the message that the header names, if any. Its sender has described it."""
        ids = [_text(value) for name, value in _pairs(headers) if _is_id_header(name)]
        if len(ids) != 1 or not _is_uuid(id := ids[0].strip().lower()):
            return None
        return Entity(id, dict(self._recorded(headers)))

    def _describe(
        self,
        name: str,
        headers: Headers | None,
        attributes: Mapping[str, object] | None = None,
        id: str | None = None,
    ) -> Entity:
        return Entity(id, {LABEL: name, **dict(self._recorded(headers)), **(attributes or {})})

    def _handle(
        self,
        name: str,
        message: Entity,
        attributes: Mapping[str, object] | None,
        id: str | None = None,
    ) -> Step:
        step = self._prov.activity(name, used=message, attributes=attributes, id=id)
        step._nest.message = message.id
        return step

    def _recorded(self, headers: Headers | None) -> Iterator[tuple[str, str]]:
        """Yield an attribute for each header that the application asked to record."""
        for given, value in _pairs(headers) if self._listed else ():
            if (name := _text(given).lower()) in self._listed and value is not None:
                yield f"header.{name}", _text(value)


def _is_id_header(name: object) -> bool:
    return _text(name).lower() in _HEADER_NAMES


def _pairs(headers: Headers | None) -> Iterable[tuple[Any, Any]]:
    return headers.items() if isinstance(headers, Mapping) else headers or ()


def _text(value: object) -> str:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
