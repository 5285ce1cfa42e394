"""The graph store on Apache Accumulo."""
