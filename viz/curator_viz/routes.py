"""The routes of the search box, and the downloads of answers."""

from flask import Blueprint, Response, request

from curator.queries.questions.export import ExportRequest
from curator.queries.questions.search import SearchRequest
from curator_viz.answers.impact import ids_download, list_download
from curator_viz.explorer import Explorer
from curator_viz.graph.lineage import drawing_request
from curator_viz.pages.search import lineage_address
from curator_viz.replies import asked_address, data_blueprint, download, json_reply


def answer_routes(explorer: Explorer) -> Blueprint:
    routes = data_blueprint("answers")

    @routes.get("/impact.txt")
    def impact_ids() -> Response:
        return ids_download(explorer, asked_address())

    @routes.get("/impact.csv")
    def impact_list() -> Response:
        return list_download(explorer, asked_address())

    @routes.get("/shortcut")
    def lineage_named() -> Response:
        found = explorer.ask(SearchRequest(text=request.args.get("q", ""), quick=True))
        address = lineage_address(found.only, found.direction) if found.only else None
        return json_reply({"query": address and address.query})

    @routes.get("/lineage.json")
    def lineage() -> Response:
        drawn = explorer.ask(drawing_request(asked_address())).graph
        document = explorer.ask(ExportRequest(id=list(drawn.vertices), exactly=True)).document
        return download(iter([document.encode()]), "lineage.json", "application/json")

    return routes
