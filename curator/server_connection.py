"""A connection to a Curator server of this release, whose failures each read as one line."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata

import httpx
import msgspec

from curator.model.errors import BadRequest, CuratorError, NotFound, Unavailable

# Each side tells the other its version in this header.
VERSION_HEADER = "Curator-Version"
VERSION = metadata.version("curator-prov")
# A question about a large store may take long, so only connecting has a short limit.
_TIMEOUT = httpx.Timeout(3600, connect=10)


class Busy(Unavailable):
    """The server has answered that it is overloaded, or that its store is down."""


class _Failure(msgspec.Struct):
    detail: str
    parameter: str | None = None


def is_same_release(version: str) -> bool:
    """Return whether a version differs from this one in its last number at most."""
    return version.split(".")[:2] == VERSION.split(".")[:2]


class ServerConnection:
    def __init__(self, url: str, token_name: str, token: str | None) -> None:
        """`token_name` is the variable in which a user gives the token."""
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if not address.host or address.userinfo or address.query:
            raise CuratorError(
                f"A server's URL is like https://host:8642. Its token goes in {token_name}."
            )
        self.url, self._token_name, self._has_token = url.rstrip("/"), token_name, bool(token)
        headers = {VERSION_HEADER: VERSION, "Content-Type": "application/json"}
        if token and not (token.isascii() and token.isprintable()):
            raise CuratorError("A token must be one word of printable ASCII.")
        if token:
            headers["Authorization"] = f"Bearer {token}"
        self._http = httpx.Client(base_url=address, headers=headers, timeout=_TIMEOUT)

    def post(self, route: str, body: bytes, headers: dict[str, str] | None = None) -> bytes:
        with self.stream(route, body, headers) as response:
            return response.read()

    @contextmanager
    def stream(
        self, route: str, body: bytes, headers: dict[str, str] | None = None
    ) -> Iterator[httpx.Response]:
        """Post, and yield the response unread. Reading one that is cut short raises Unavailable."""
        try:
            with self._http.stream("POST", route, content=body, headers=headers) as response:
                self._check_version(response)
                if not response.is_success:
                    response.read()
                    raise self._error_of(response)
                yield response
        except httpx.HTTPError as error:
            reason = str(error).rstrip(".") or type(error).__name__
            raise Unavailable(f"{self.url} cannot be reached: {reason}.") from None

    def close(self) -> None:
        self._http.close()

    def _check_version(self, response: httpx.Response) -> None:
        version, status = response.headers.get(VERSION_HEADER), response.status_code
        if version is None and (response.is_server_error or response.is_redirect):
            to = (
                f", and points to {response.headers['location']}"
                if response.has_redirect_location
                else ""
            )
            raise Unavailable(f"{self.url} answered {status} {response.reason_phrase}{to}.")
        if version is None:
            raise CuratorError(
                f"{self.url} is not a server of Curator {VERSION}: it is older, or another "
                f"program (it answered {status})."
            )
        if not is_same_release(version):
            raise CuratorError(
                f"{self.url} runs Curator {version}, and this is {VERSION}. Use the same release."
            )

    def _error_of(self, response: httpx.Response) -> CuratorError:
        if response.status_code == httpx.codes.UNAUTHORIZED:
            if self._has_token:
                return CuratorError(f"{self.url} refused the token in {self._token_name}.")
            return CuratorError(f"{self.url} needs a token. Set {self._token_name}.")
        try:
            failure = msgspec.json.decode(response.content, type=_Failure)
        except msgspec.DecodeError:
            failure = _Failure(f"{self.url} answered {response.status_code}. See its log.")
        match response.status_code:
            case httpx.codes.UNPROCESSABLE_ENTITY if failure.parameter is not None:
                return BadRequest(failure.detail, failure.parameter or None)
            case httpx.codes.NOT_FOUND:
                return NotFound(failure.detail)
            case httpx.codes.SERVICE_UNAVAILABLE:
                return Busy(failure.detail)
        return CuratorError(failure.detail)
