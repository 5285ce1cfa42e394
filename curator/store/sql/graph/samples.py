"""Chooses a few of the many vertices that share a search term, without reading them all."""

from functools import partial
from typing import Any

from curator.store.graph_store import Sizes, spread, thinned
from curator.store.sql.graph.queries import FIRST_LISTED, LATEST_LISTED, RUNS_FROM, GraphQueries
from curator.store.sql.session import Session


def sample_keys(
    session: Session, queries: GraphQueries, attribute: int, text: str, size: int
) -> list[int]:
    """Return up to `size` keys spread over a term's vertices, at one index seek for each."""
    fetch = partial(session.fetch, attribute=attribute, term=text)
    latest = [key for (key,) in fetch(LATEST_LISTED, size=size + 1)]
    if len(latest) <= size:
        return latest[::-1]
    places = spread(range(fetch(FIRST_LISTED)[0][0], latest[0] + 1), size)
    spaced = fetch(queries.listed_from, keys=session.dialect.key_list(places))
    # Where vertices came in bursts, several places lead to the same one.
    return sorted(list(dict.fromkeys([*(key for (key,) in spaced), *latest]))[:size])


def keys_beside(
    session: Session, queries: GraphQueries, fetch: Any, key: int, earlier: bool, sizes: Sizes
) -> list[int]:
    """Return the keys of the nearest runs on one side of `key`, and a sample of those beyond.

    Each key costs one index seek, however many runs there are.
    """
    way, size = -1 if earlier else 1, sizes.near + sizes.far + 1
    found = [each for (each,) in fetch(RUNS_FROM[earlier], key=key + way, size=size)]
    if len(found) < size:
        return found
    [(last,)] = fetch(RUNS_FROM[not earlier], key=0 if earlier else 2**62, size=1)
    edge = found[sizes.near - 1]
    # This is the average distance between the keys of two runs.
    pace = max(abs(found[-1] - key) // size, 1)
    places = [edge + way * pace * n for n in thinned(abs(last - edge) // pace, sizes.far)]
    far = fetch(queries.run_from_each[earlier], keys=session.dialect.key_list(places))
    return [*found[: sizes.near], *(each for (each,) in far if each is not None)]
