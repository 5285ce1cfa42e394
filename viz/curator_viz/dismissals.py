"""The route by which the Checks page dismisses findings. assets/checks.js calls it."""

from flask import Blueprint, Response, request

from curator.model.errors import BadInput
from curator.queries.questions.checks import DismissRequest
from curator_viz.explorer import Explorer
from curator_viz.replies import data_blueprint, json_reply


def dismissal_routes(explorer: Explorer) -> Blueprint:
    routes = data_blueprint("dismissals")

    @routes.post("/dismiss")
    def dismiss() -> Response:
        # Flask takes only a body whose type is JSON, which a browser will not send for another
        # site. So the route is also safe in an app that lacks the guard of `curator serve`.
        if not isinstance(body := request.get_json(), dict):
            raise BadInput("The body must be a JSON object.")
        explorer.ask(DismissRequest(id=body.get("id", ()), undo=body.get("undo", False)))
        return json_reply({})

    return routes
