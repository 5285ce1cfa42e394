"""Databases for the SQL integration's tests, and what the steps did to their tables."""

import json
from pathlib import Path

import sqlalchemy as sa

from tests.integrations.graphs import only

DRIVERS = {"postgresql": "postgresql+psycopg", "mariadb": "mariadb+pymysql"}


def engine_on(backend, servers):
    if backend == "sqlite":
        return sa.create_engine(f"sqlite:///{Path('shop.db').absolute()}")
    url = sa.make_url(servers[backend].new_url()).set(drivername=DRIVERS[backend])
    password = {"password": url.password.encode()} if backend == "mariadb" else {}
    return sa.create_engine(url, connect_args=password)


def run(connection, *statements):
    for statement in statements:
        result = connection.exec_driver_sql(statement)
        if result.returns_rows:
            result.all()


def written(graph, name):
    """Return the rows of each table that the step wrote, by the table's last name."""
    step = only(graph, name).id
    edges = (e for e in graph.edges.values() if e.relation == "wasGeneratedBy")
    versions = {graph.vertices[edge.source] for edge in edges if edge.target == step}
    rows = {v.label.rpartition(".")[2]: v.attributes.get("curator:rows", [None]) for v in versions}
    assert len(rows) == len(versions)
    return {table: count for table, (count,) in rows.items()}


def read(graph, name):
    """Return the rows that the step read from each table."""
    step = only(graph, name)
    counts = json.loads(step.text("sql.read") or "{}")
    ids = {e.target for e in graph.edges.values() if (e.relation, e.source) == ("used", step.id)}
    names = (graph.vertices[id].text("openlineage:name") for id in ids)
    return {each.rpartition(".")[2]: counts.get(each, {}).get("rows") for each in names}


def replaced(graph, name):
    ids = only(graph, name).attributes.get("openlineage:replaces", ())
    return {id.rpartition(".")[2] for id in ids}


def datasets(graph):
    return {id for id, v in graph.vertices.items() if "openlineage:namespace" in v.attributes}
