"""The graph store and the log store on an SQL database."""
