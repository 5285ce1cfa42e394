"""The tables as they are today. migrations/ leads to them; docs/architecture.md explains them.

Ids, and other text that repeats, are kept once in `names`; the other tables hold its integer
key, or 0 for none. Times are microseconds since 1970.
"""

from curator.store.sql.schema.base import *  # noqa: F403
from curator.store.sql.schema.graph import *  # noqa: F403
from curator.store.sql.schema.logs import *  # noqa: F403
from curator.store.sql.schema.summaries import *  # noqa: F403

REVISION = "0006"
VERSION_TABLE = "curator_version"
