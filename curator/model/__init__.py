"""PROV records, the graph, log events and the grammar of the provenance line."""
