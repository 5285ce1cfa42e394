"""Looks at Curator's table as an administrator would."""

from contextlib import closing

from curator.store.accumulo.client import AccumuloClient
from curator.store.accumulo.jvm import accumulo
from curator.store.locations import read_location


def client_of(url):
    return closing(AccumuloClient(read_location(url)))


def administer(url, work):
    """Returns what `work` does with Java's client and a function that finds Accumulo's classes."""
    with client_of(url) as client:
        return work(client.java, accumulo)
