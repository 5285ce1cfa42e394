"""Lists what is public, one thing a line. In a signature, `=` marks what may be left out."""

import inspect
import pkgutil
import re
import sqlite3
from contextlib import closing
from importlib import import_module

import msgspec
import typer

import curator.integrations
from curator.analysis.checks.rules import _KEYS as RULE_KEYS
from curator.analysis.diff.answer import Diff
from curator.analysis.impact import Impact
from curator.analysis.why.answer import Why
from curator.cli.app import make_app
from curator.model.patterns.counting import Pattern
from curator.queries.questions.checks import FindingsReply
from curator.queries.questions.lineage import LineageReply
from curator.queries.questions.logs import EventsReply
from curator.queries.questions.runs import RunsReply
from curator.queries.questions.sequences import SequencesReply
from curator.settings import Settings
from curator.store import GraphStore
from curator.store.cursors import Cursor, Page
from tests.support import ROOT

_MEMBERS = re.compile(r"(?m)^\| `([A-Z]\w+)` \| [^|]+ \| (.+) \|$")
_REPLIES = Why, Diff, Impact, LineageReply, RunsReply, FindingsReply, EventsReply, SequencesReply
_MADE_BY_CURATOR = "Step", "Client", "Database", "Event", "PackedGraph", "LogFilter"
_VIEWS = """
SELECT view.name, each.name FROM sqlite_master view, pragma_table_info(view.name) each
WHERE view.type = 'view' ORDER BY view.name, each.cid
"""


def surface(server):
    yield from python_names()
    yield from commands()
    yield from keys("curator.toml", msgspec.inspect.type_info(Settings))
    yield from (f"rule {key}" for key in RULE_KEYS)
    yield from routes(server.get("openapi.json"))
    yield from re.findall(r"(?m)^# TYPE (curator_.*)", server.http.get("/metrics").text)
    with closing(sqlite3.connect(server.db)) as store:
        yield from map(" ".join, store.execute(_VIEWS))


def python_names():
    modules = ["curator", "curator.client", "curator.store", "curator.formats", "curator_viz"]
    found = pkgutil.iter_modules(curator.integrations.__path__, "curator.integrations.")
    classes = {each.__name__: each for each in (Cursor, Page, Pattern, *_REPLIES)}
    for module in map(import_module, [*modules, *(each.name for each in found)]):
        for name in getattr(module, "__all__", []):
            classes[name] = thing = getattr(module, name)
            is_made_by_users = name not in _MADE_BY_CURATOR
            yield f"{module.__name__}.{name}{_signature(thing) if is_made_by_users else ''}"
    for name, listed in _MEMBERS.findall((ROOT / "docs/api.md").read_text()):
        for member in re.findall(r"`(\w+)`", listed):
            yield f"{name}.{member}{_member(classes[name], member)}"
    for member in sorted(GraphStore.__abstractmethods__):
        yield f"a backend's {member}{_member(GraphStore, member)}"


def _member(owner, name):
    member = getattr(owner, name, None)
    if inspect.isroutine(member) and callable(member):  # a cached property is not callable
        return _signature(member)
    is_set = re.search(rf"(?m)self\.{name}\b|^    {name}:", inspect.getsource(owner))
    is_field = name in getattr(owner, "__dataclass_fields__", ())
    assert hasattr(owner, name) or is_set or is_field, f"{owner.__name__} has no {name}"
    return ""


def _signature(thing):
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return ""
    parameters = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in inspect.signature(thing).parameters.values()
        if each.name != "self" and not each.name.startswith("_")
    ]
    return str(inspect.Signature(parameters)).replace("=0", "=")


def commands():
    for name, command in typer.main.get_command(make_app()).commands.items():
        for each in command.params:
            is_option = each.param_type_name == "option"
            words = [*each.opts, *each.secondary_opts] if is_option else [each.name.upper()]
            yield " ".join(["curator", name, *words, *([f"${each.envvar}"] if each.envvar else [])])


def keys(place, kind):
    if isinstance(kind, msgspec.inspect.StructType):
        for field in kind.fields:
            yield f"{place} {field.encode_name}"
            yield from keys(f"{place} {field.encode_name}", field.type)
    for inner in getattr(kind, "types", None) or [
        getattr(kind, "item_type", getattr(kind, "value_type", None))
    ]:
        if inner:
            yield from keys(place, inner)


def routes(openapi):
    for path, methods in openapi["paths"].items():
        for method, route in methods.items():
            yield f"{method.upper()} {path}"
            yield from (f"{method.upper()} {path} {p['name']}" for p in route.get("parameters", []))
    for name, schema in openapi["components"]["schemas"].items():
        yield from (f"JSON {name} {key}" for key in schema.get("properties", []))
