"""From a lineage in the store to a drawing of it."""
