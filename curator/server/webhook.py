"""Sends each new finding to the user's URL, and retries until it is accepted."""

import logging
import re
import urllib.request
from html import escape
from http.client import HTTPException
from typing import Any

import msgspec

from curator.analysis.checks.findings import NOTICE, OPEN, key_as
from curator.analysis.checks.reported import as_violations, read_reported
from curator.model.errors import CuratorError
from curator.model.times import SECOND, now
from curator.queries.public_json import to_json
from curator.store import Database
from curator.tokens import read_secret

WEBHOOK = "CURATOR_WEBHOOK"
_TIMEOUT_SECONDS = 10
# Once a server has begun to send a notice, no other sends it for this long.
_CLAIM = 60 * SECOND
_LONGEST_PAUSE = 600 * SECOND

_is_url = re.compile(r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?(?:[/?].*)?").fullmatch

log = logging.getLogger(__name__)


def webhook_url() -> str | None:
    """Return the webhook's URL, which is read as a secret since it often holds a token."""
    if (url := read_secret(WEBHOOK)) and not _is_url(url):
        raise CuratorError(f"{WEBHOOK} must be an http:// or https:// URL, with no user name.")
    return url


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Refuses redirects. urllib would follow one with a GET, and mistake that for a delivery."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Webhook:
    def __init__(self, database: Database, url: str, explorer: str) -> None:
        self._database, self._url, self._explorer = database, url, explorer
        self._opener = urllib.request.build_opener(_NoRedirects)

    def work(self) -> bool:
        """Send the notice that has waited longest. Return False if there is none, or it failed."""
        logs = self._database.logs
        if not (due := logs.due_states(NOTICE, now(), 1)):
            return False
        key = due[0]
        tries = logs.states(due).get(key)
        if (
            tries is None
            or due != logs.due_states(NOTICE, now(), 1)
            or not self._replace(key, tries, tries + 1, _CLAIM)
        ):
            return True
        failure = None
        if reported := read_reported(logs, [key_as(OPEN, key)]):
            [violation] = as_violations(self._database, reported)
            body = to_json(violation, self._explorer)
            # Chat tools show `text`, and read <...> in it as a mention or a link.
            said = f"{violation.rule}: {violation.item.label} {violation.summary}"
            body["text"] = f"{escape(said, quote=False)}\n{body['link']}"
            failure = self._post(body)
        if failure:
            log.warning("The webhook did not take a finding: %s. It will be sent again.", failure)
        pause = min(SECOND << min(tries, 20), _LONGEST_PAUSE)
        self._replace(key, tries + 1, tries + 1 if failure else None, pause)
        return not failure

    def _replace(self, key: str, old: int, new: int | None, wait: int) -> bool:
        """Set a notice's count of tries and its next attempt, or delete it if `new` is None.

        Return False, and change nothing, if another server or the checks have changed the count.
        """
        with self._database.logs.transaction() as transaction:
            is_ours = transaction.states([key]).get(key) == old
            if is_ours:
                transaction.set_state(key, new, now() + wait)
        return bool(is_ours)

    def _post(self, body: dict[str, Any]) -> str | None:
        """Post a finding. Return why that failed, or None if it worked."""
        headers = {"Content-Type": "application/json", "Idempotency-Key": body["id"]}
        request = urllib.request.Request(self._url, msgspec.json.encode(body), headers)
        try:
            self._opener.open(request, timeout=_TIMEOUT_SECONDS).close()
        except (OSError, HTTPException, ValueError) as error:
            return str(error)
        return None
