"""The vertices that `[[links]]` rules make from the ids in log lines.

They have a namespace of their own, and no edge leaves it. Their lines are unsigned, so they must
not add anything to a vertex that a provenance line stated.
"""

import re
from functools import lru_cache
from hashlib import blake2b

from curator.model.prov.values import Attributes
from curator.model.prov.vocabulary import END_TIME, LABEL, START_TIME

FROM_IDS = "curator:ids/"
STEP, REQUEST = f"{FROM_IDS}step/", f"{FROM_IDS}request/"
SERVICE_AGENT, ABOUT = f"{FROM_IDS}service/", f"{FROM_IDS}about/"

# A step's attributes. This one is a digest of its request's id, by which later lines find it.
REQUEST_KEY = "curator:request_key"
# The fields in which its lines had ids.
ID_FIELDS = "curator:id_fields"
# The time of the line whose route named it. A step that is named by its first line has none.
ROUTED_AT = "curator:routed_at"
# The activities that some of its lines were already linked to, and still are.
OTHER_LINKS = "curator:other_links"

_words = re.compile(r"[A-Z]{2,}s?(?![a-z])|[^\W_][^\W_A-Z]*").findall
_ID_WORDS = ("id", "ids", "uuid", "uuids")
_NO_TIME = ["~"]


def is_from_ids(id: str) -> bool:
    return id.startswith(FROM_IDS)


def is_id_step(id: str) -> bool:
    return id.startswith(STEP)


def request_of(step: str) -> str | None:
    """Return what the steps of one request have in common, or None for any other activity."""
    return step[len(STEP) :].partition("/")[0] if is_id_step(step) else None


def id_step_service(step: str) -> str | None:
    """Return the service in a step's id, or None for any other activity."""
    return step[len(STEP) :].partition("/")[2] if is_id_step(step) else None


def about_id(kind: str, value: str) -> str:
    return f"{ABOUT}{kind}/{value}"


def kind_and_value(id: str) -> tuple[str, str] | None:
    """Return the parts of an id that `about_id` made, or None for any other id."""
    kind, _, value = id[len(ABOUT) :].partition("/")
    return (kind, value) if id.startswith(ABOUT) else None


def words_of(field: str) -> list[str]:
    """Return the words of a field's name in lower case, however they are joined."""
    return [word.lower() for word in _words(field)]


@lru_cache(maxsize=1024)
def kind_of(field: str) -> str:
    """Return `order` for `order_id`, `orderId`, `order_ids`, `order.id` or `ctx.order_id`."""
    for part in reversed(field.split(".")):
        if kind := "_".join(word for word in words_of(part) if word not in _ID_WORDS):
            kind = kind if kind.endswith(("ss", "us", "is")) else kind.removesuffix("s") or kind
            return "request" if kind in ("req", "x_request") else kind
    return "id"


def request_key(field: str, value: str) -> str:
    """Return the key that the lines of one request share, in any service.

    Services call a request's id by many names, so the name counts only for a plain number.
    """
    return digest(kind_of(field) if value.isdecimal() else "", value)


def about_key(kind: str, values: list[str]) -> str:
    """Return the key that takes a request's place for lines that have no request id."""
    return digest(ABOUT, kind, *sorted(values))


def key_of(indexed_key: str) -> str:
    """Return the key in a value of `REQUEST_KEY`, which may also have a day."""
    return indexed_key.partition("/")[0]


def digest(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="backslashreplace"), digest_size=8).hexdigest()


def merged_step(merged: Attributes, one: Attributes, other: Attributes) -> Attributes:
    """Narrow the union of two statements of a step to one name, one start and one end.

    Each statement covers only some of the lines. Taking a minimum or a maximum keeps the result
    independent of how the lines were batched.
    """
    for name, choose in ((START_TIME, min), (END_TIME, max), (ROUTED_AT, min)):
        if name in merged:
            merged[name] = [choose(merged[name], key=str)]
    if named := [each for each in (one, other) if LABEL in each]:
        merged[LABEL] = min(named, key=_naming_order)[LABEL]
    return merged


def _naming_order(step: Attributes) -> tuple[str, ...]:
    """Return a sort key that puts the earliest route first, and then the earliest first line."""
    if ROUTED_AT in step:
        return "route", str(step[ROUTED_AT][0]), str(step[LABEL][0])
    return "text", str(step.get(START_TIME, _NO_TIME)[0]), str(step[LABEL][0])
