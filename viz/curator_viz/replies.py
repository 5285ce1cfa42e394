"""What the plain routes under `data/` share."""

from collections.abc import Iterator

import msgspec
from flask import Blueprint, Response, request

from curator.model.errors import BadRequest, CuratorError
from curator.store.errors import StoreError
from curator_viz.address import Address


def data_blueprint(name: str) -> Blueprint:
    routes = Blueprint(name, __name__, url_prefix="/data")

    @routes.errorhandler(CuratorError)
    def failure(error: CuratorError) -> Response:
        # Only a download gets an error status. Otherwise the page shows the cause, and the browser
        # should not log a mistyped filter as a failed request.
        is_download = "." in request.path.rpartition("/")[2]
        status = 200 if not is_download else 503 if isinstance(error, StoreError) else 422
        problem = {
            "problem": str(error),
            "parameter": error.parameter if isinstance(error, BadRequest) else None,
            "mayPass": isinstance(error, StoreError),
        }
        return json_reply(problem, status)

    return routes


def json_reply(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")


def download(parts: Iterator[bytes], name: str, media_type: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(parts, headers=headers, mimetype=media_type)


def asked_address() -> Address:
    return Address(tuple(pair for pair in request.args.items(multi=True) if pair[1]))
