"""Guards against a marker or a link that appears only once the reader has changed a message."""

from curator.model.text.marker_escapes import defused

_OPENINGS = ("@prov:", "[prov=")


def without_new_markers(message: str, written: str) -> str:
    """Return the message, with its markers and links escaped if the written text had fewer.

    A logger escapes those in users' text, but it cannot escape one that is written in pieces.
    """
    if "prov" in message and any(message.count(each) > written.count(each) for each in _OPENINGS):
        return defused(message)
    return message
