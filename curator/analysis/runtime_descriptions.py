"""The words for what a step ran, and for how that differs between two runs. None shows a digest."""

from collections.abc import Sequence

from curator.analysis.baseline.runtimes import ATTRIBUTES, Part, Runtime
from curator.analysis.descriptions import counted, first_line
from curator.model.prov.values import Attributes
from curator.model.prov.vertices import Vertex

SHARED_KEY_ADVICE = (
    "The runs digested their settings with different keys. "
    "Give them all the same secret in CURATOR_ENVIRONMENT_KEY."
)

_NAMES_IN_A_SUMMARY, _NAMES_IN_DETAILS = 3, 20
# If this many variables differ, the program was started in another way, such as by hand.
_MANY_VARIABLES = 8
_COMMIT_LENGTH = 7


def runtime_rows(vertex: Vertex) -> list[tuple[str, str]]:
    """Return a heading and a text for each thing that the vertex records of a runtime."""
    runtime = Runtime.of(vertex)
    packages = [f"{name} {version}" for name, version in runtime.packages.items()]
    environment = counted(len(runtime.environment), "variable") if runtime.environment else ""
    if environment and runtime.named:
        environment += f", of which the code names {_listed([*runtime.named], _NAMES_IN_DETAILS)}"
    dirty = ", with uncommitted changes" if runtime.is_dirty else ""
    rows = (
        ("code", _listed([*runtime.code], _NAMES_IN_DETAILS)),
        ("commit", f"{runtime.commit}{dirty}" if runtime.commit else ""),
        ("packages", _listed(packages, _NAMES_IN_DETAILS)),
        ("environment", environment),
    )
    return [(heading, text) for heading, text in rows if text]


def other_attributes(vertex: Vertex) -> Attributes:
    """Return the attributes that `runtime_rows` does not cover."""
    return {name: values for name, values in vertex.attributes.items() if name not in ATTRIBUTES}


def change_summary(part: Part, names: Sequence[str], old: Runtime, new: Runtime) -> str:
    """Say how these files, packages or variables have changed."""
    if part == "code":
        return f"ran changed code: {_listed(names)}{_commits(old, new)}"
    if part == "packages":
        versions = [f"{name} {new.packages[name]}, not {old.packages[name]}" for name in names]
        more = len(names) - _NAMES_IN_A_SUMMARY
        rest = [f"and other versions of {counted(more, 'more package')}"] if more > 0 else []
        return f"used {'; '.join([*versions[:_NAMES_IN_A_SUMMARY], *rest])}"
    if len(names) >= _MANY_VARIABLES:
        some = ", ".join(names[:_NAMES_IN_A_SUMMARY])
        return f"ran in another environment: {len(names):,} variables differ, such as {some}"
    return f"ran {', and '.join(_variable_changes(names, old, new))}"


def unnamed_summary(names: Sequence[str], old: Runtime, new: Runtime) -> str:
    """Say how variables have changed that the code does not name."""
    return f"{change_summary('environment', names, old, new)} (not named in its code)"


def _variable_changes(names: Sequence[str], old: Runtime, new: Runtime) -> list[str]:
    gone = [name for name in names if name not in new.environment]
    added = [name for name in names if name not in old.environment]
    changed = [name for name in names if name not in (*gone, *added)]
    values = "another value" if len(changed) == 1 else "other values"
    sentences = (
        (changed, f"with {values} of {_listed(changed)}"),
        (gone, f"without {_listed(gone)}, which its other runs have"),
        (added, f"with {_listed(added)}, which its other runs lack"),
    )
    return [sentence for own, sentence in sentences if own]


def _commits(old: Runtime, new: Runtime) -> str:
    said = []
    if new.commit:
        before = old.commit or new.commit
        was = f", not {before[:_COMMIT_LENGTH]}" if before != new.commit else ""
        said.append(f"commit {new.commit[:_COMMIT_LENGTH]}{was}")
    if new.is_dirty:
        said.append("with uncommitted changes")
    return f" ({'; '.join(said)})" if said else ""


def _listed(names: Sequence[str], most: int = _NAMES_IN_A_SUMMARY) -> str:
    shown = [first_line(name, 100) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
